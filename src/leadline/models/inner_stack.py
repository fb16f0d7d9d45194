"""Weighing and calibrating a kind's own scores, on rows that they were not fitted to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from leadline.metrics.losses import indicators, losses_and_gradients
from leadline.metrics.target import softmax
from leadline.models.learner import Encoded, LearnerConfig
from leadline.validation.folds import Folds


def inner_splits(
    rows: Encoded, config: LearnerConfig, count: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Positions to fit on and to hold out. Rows too close in time are split at random."""
    arguments = np.arange(len(rows.y)), count, config.seed, rows.y if config.classes else None
    untied = Folds.single(len(rows.y))
    folds = rows.folds or untied
    return list(folds.inner_splits(*arguments)) or list(untied.inner_splits(*arguments))


def as_margins(by_class: np.ndarray) -> np.ndarray:
    """Scores with a last axis of classes, in the form of log-odds: one column for two classes."""
    if by_class.shape[-1] == 2:
        return by_class[..., 1:] - by_class[..., :1]
    return by_class - by_class.mean(axis=-1, keepdims=True)


@dataclass
class InnerStack:
    """A weight for each score, of either sign, and an intercept.

    The classes share the weights, so that a few rows of each are enough.
    """

    weights: np.ndarray
    intercept: np.ndarray
    classifies: bool

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        rows: Encoded,
        held_out: np.ndarray,
        config: LearnerConfig,
        pull: float,
    ) -> Self:
        """`scores` is (held-out rows, scores, width). With no evidence the first alone counts.

        `pull` is the precision of that prior, with the others brought to deviation 1.
        """
        count, width = scores.shape[1:]
        spreads = np.append(1, np.sqrt((scores[:, 1:] ** 2).mean(axis=(0, 2))) + 1e-3)
        inputs = (scores / spreads[:, None]).swapaxes(0, 1).reshape(count, -1).astype(float)
        ideal = indicators(rows.y[held_out], width)
        mass = np.ones(len(rows.y)) if rows.weights is None else rows.weights / rows.weights.mean()
        mass, start = mass[held_out], np.append(1, np.zeros(count - 1 + width))
        # The more classes, the fewer rows each intercept has to go by.
        pulls = np.append(np.full(count, pull), np.full(width, width))

        def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
            output = (point[:count] @ inputs).reshape(-1, width) + point[count:]
            losses, errors = losses_and_gradients(config.objective, output, ideal)
            errors, away = errors * mass[:, None], (point - start) * pulls
            gradient = np.append(inputs @ errors.ravel(), errors.sum(axis=0)) + away
            return losses @ mass + away @ (point - start) / 2, gradient

        point = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
        return cls(point[:count] / spreads, point[count:], bool(config.classes))

    def predict(self, scores: np.ndarray) -> np.ndarray:
        output = self.weights @ scores + self.intercept
        return softmax(output) if self.classifies else output
