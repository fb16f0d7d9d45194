"""Every target of a competition, with train's labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leadline.metrics.formulas import Weights
from leadline.metrics.scorer import Scorer


@dataclass
class Task:
    """Several targets are modelled one by one, and the score is the mean of theirs.

    A task's prediction holds its goals' predictions side by side.
    """

    scorers: list[Scorer]
    labels: np.ndarray  # (rows, targets)
    weights: Weights = None

    @property
    def sign(self) -> int:
        return self.scorers[0].sign

    @property
    def metric_name(self) -> str:
        return self.scorers[0].metric_name

    @property
    def prediction_columns(self) -> list[str]:
        return [column for scorer in self.scorers for column in scorer.target.prediction_columns]

    def spans(self) -> Iterator[tuple[Scorer, slice]]:
        """Each goal, with its columns in the task's prediction."""
        start = 0
        for scorer in self.scorers:
            yield scorer, slice(start, start + scorer.target.width)
            start += scorer.target.width

    def weights_of(self, rows: np.ndarray) -> Weights:
        return None if self.weights is None else self.weights[rows]

    def plain_score(self, rows: np.ndarray, prediction: np.ndarray) -> float:
        scores = [
            scorer.plain_score(self.labels[rows, index], prediction[:, span], self.weights_of(rows))
            for index, (scorer, span) in enumerate(self.spans())
        ]
        return float(np.mean(scores))
