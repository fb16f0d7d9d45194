"""What is submitted: for each target, a mix of models and the rule that turns it into answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from leadline.metrics.losses import inverse_link, link
from leadline.metrics.scorer import Rule, Scorer
from leadline.metrics.target import log_odds, softmax
from leadline.metrics.task import Task

BLEND = "blend"


def ranks(prediction: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Each value's rank among the out-of-fold predictions, so that a row's needs no other row."""
    levels = np.linspace(0, 1, len(quantiles))
    columns = zip(prediction.T, quantiles.T, strict=True)
    return np.column_stack([np.interp(values, knots, levels) for values, knots in columns])


@dataclass
class Mix:
    weights: dict[str, float]
    # Set in a rank average: each member's out-of-fold quantiles, (levels, width).
    quantiles: dict[str, list[list[float]]] = field(default_factory=dict)
    # Set in a stack, which adds up the log-odds of classes and the logarithms of counts.
    intercept: list[float] | None = None
    # The slope of the log-odds, then the intercepts.
    calibration: list[float] | None = None

    def apply(self, scorer: Scorer, members: Mapping[str, np.ndarray]) -> np.ndarray:
        # Only a stack adds up on the scale of the objective's link.
        objective = "squared" if self.intercept is None else scorer.objective
        mixed = np.asarray(self.intercept or 0.0)
        for name, weight in self.weights.items():
            values = (
                ranks(members[name], np.array(self.quantiles[name]))
                if self.quantiles
                else members[name]
            )
            mixed = mixed + weight * link(objective, values)
        mixed = inverse_link(objective, mixed)
        if self.calibration:
            mixed = softmax(self.calibration[0] * log_odds(mixed) + self.calibration[1:])
        return mixed


@dataclass
class Ensemble:
    name: str
    mixes: list[Mix]
    rules: list[Rule]

    @property
    def is_stack(self) -> bool:
        return self.mixes[0].intercept is not None

    @property
    def shares(self) -> dict[str, float]:
        """Each member's share of all the targets' weights, the heaviest first."""
        names = dict.fromkeys(name for mix in self.mixes for name in mix.weights)
        sums = {name: sum(mix.weights.get(name, 0) for mix in self.mixes) for name in names}
        total = sum(sums.values()) or 1.0
        return {name: sums[name] / total for name in sorted(sums, key=lambda name: -sums[name])}

    def predict(self, task: Task, members: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.hstack(
            [
                mix.apply(scorer, {name: members[name][:, span] for name in mix.weights})
                for mix, (scorer, span) in zip(self.mixes, task.spans(), strict=True)
            ]
        )

    def answers(self, task: Task, prediction: np.ndarray) -> list[np.ndarray]:
        return task.answers(prediction, self.rules)
