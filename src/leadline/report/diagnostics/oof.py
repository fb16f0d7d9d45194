"""The submitted model's out-of-fold predictions, beside the truth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leadline.artifacts.predictions import read_prediction
from leadline.core import layout
from leadline.core.text import counted
from leadline.ensemble.evaluation import read_oof_answers
from leadline.metrics.formulas import Weights
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import by_class
from leadline.metrics.task import Task
from leadline.report.handover import MAX_TARGETS
from leadline.report.sampling import sample_positions
from leadline.validation.folds import Folds

MAX_CELLS = 1_000_000


@dataclass
class OofSample:
    scorer: Scorer
    rows: np.ndarray  # Positions in train.
    truth: np.ndarray
    prediction: np.ndarray  # (rows, width), on the working scale.
    answers: np.ndarray
    weights: Weights
    scales: np.ndarray | None  # Of the rows' series, under a scaled error.

    @cached_property
    def values(self) -> np.ndarray:
        """A regression's predictions in the target's own units. A risk is their negative."""
        return -self.answers if self.scorer.metric.is_risk else self.answers

    @cached_property
    def labels(self) -> np.ndarray:
        """The class answered or, where the metric takes none, the likeliest."""
        if self.scorer.takes == "label":
            return self.answers
        return by_class(self.prediction).argmax(axis=1)


def read_oof_samples(task: Task, folds: Folds) -> tuple[list[OofSample], str]:
    """By target, with a sentence on which rows they are. Each row counts once."""
    first = int((folds.assignment[0] >= 0).sum())
    chosen = sample_positions(
        first, MAX_CELLS // max(scorer.target.width for scorer in task.scorers)
    )
    rows = folds.oof_rows[chosen]
    prediction = read_prediction(layout.EVALUATION, "oof", task)[chosen]
    samples = [
        OofSample(
            scorer,
            rows,
            task.labels[rows, index],
            prediction[:, span],
            read_oof_answers(index)[chosen],
            task.weights_of(rows),
            task.truth(index, rows, folds.training_rows(None)).scales,
        )
        for index, (scorer, span) in enumerate(list(task.spans())[:MAX_TARGETS])
    ]
    sampled = f"a random {len(rows):,} of " if len(rows) < first else ""
    note = f"Out-of-fold predictions of {sampled}{counted(first, 'row')}"
    if len(folds.assignment) > 1:
        note += f", in the first of {len(folds.assignment)} repeats"
    return samples, f"{note}." if task.weights is None else f"{note}, weighted."
