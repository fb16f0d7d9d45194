"""The submitted entry's out-of-fold predictions, beside the truth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leadline.core import layout
from leadline.report.drawing.formats import counted
from leadline.report.handover import MOST_TARGETS
from leadline.report.sampling import sample_positions
from leadline.store.evaluation import read_oof_answers
from leadline.store.predictions import read_prediction
from leadline.task.folds import Folds
from leadline.task.formulas import Weights
from leadline.task.goal import Goal
from leadline.task.target import by_class
from leadline.task.task import Task

MOST_CELLS = 1_000_000


@dataclass
class Scored:
    goal: Goal
    rows: np.ndarray  # Positions in train.
    truth: np.ndarray
    prediction: np.ndarray  # (rows, width), on the working scale.
    answers: np.ndarray
    weights: Weights

    @cached_property
    def labels(self) -> np.ndarray:
        """The class answered or, where the metric takes none, the likeliest."""
        if self.goal.takes == "label":
            return self.answers
        return by_class(self.prediction).argmax(axis=1)


def read_scored(task: Task, folds: Folds) -> tuple[list[Scored], str]:
    """By target, with a sentence on which rows they are. Each row counts once."""
    first = int((folds.assignment[0] >= 0).sum())
    chosen = sample_positions(first, MOST_CELLS // max(goal.target.width for goal in task.goals))
    rows, prediction = (
        folds.oof_rows[chosen],
        read_prediction(layout.EVALUATION, "oof", task)[chosen],
    )
    scored = [
        Scored(
            goal,
            rows,
            task.labels[rows, index],
            prediction[:, span],
            read_oof_answers(index)[chosen],
            task.weights_of(rows),
        )
        for index, (goal, span) in enumerate(list(task.spans())[:MOST_TARGETS])
    ]
    note = "Held-out predictions of "
    note += f"a random {len(rows):,} of " * (len(rows) < first) + counted(first, "row")
    note += f", in the first of {len(folds.assignment)} repeats" * (len(folds.assignment) > 1)
    return scored, note + ", weighted" * (task.weights is not None) + "."
