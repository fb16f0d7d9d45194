"""Every target of a competition, with train's labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leadline.task.formulas import Weights
from leadline.task.goal import Goal


@dataclass
class Task:
    """Several targets are modelled one by one, and the score is the mean of theirs.

    A task's prediction holds its goals' predictions side by side.
    """

    goals: list[Goal]
    labels: np.ndarray  # (rows, targets)
    weights: Weights = None

    @property
    def sign(self) -> int:
        return self.goals[0].sign

    @property
    def metric_name(self) -> str:
        return self.goals[0].metric_name

    @property
    def prediction_columns(self) -> list[str]:
        return [column for goal in self.goals for column in goal.target.prediction_columns]

    def spans(self) -> Iterator[tuple[Goal, slice]]:
        """Each goal, with its columns in the task's prediction."""
        start = 0
        for goal in self.goals:
            yield goal, slice(start, start + goal.target.width)
            start += goal.target.width

    def weights_of(self, rows: np.ndarray) -> Weights:
        return None if self.weights is None else self.weights[rows]

    def plain_score(self, rows: np.ndarray, prediction: np.ndarray) -> float:
        scores = [
            goal.plain_score(self.labels[rows, index], prediction[:, span], self.weights_of(rows))
            for index, (goal, span) in enumerate(self.spans())
        ]
        return float(np.mean(scores))
