"""Learning which rows are alike, by the likelihood of a Gaussian process."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg

from leadline.models.preprocessing import PiecewiseLinear, RobustScaler

JITTER = 1e-4


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = first @ (-2 * second.T)
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def matern(apart: np.ndarray) -> np.ndarray:
    return (1 + apart) * np.exp(-apart)


class Shape(NamedTuple):
    """What is learned, or a derivative or setting for each part of it."""

    log_scales: np.ndarray  # By feature, so that a category's flags share one.
    stretches: np.ndarray  # By ramp.
    directions: np.ndarray  # (columns, directions)
    log_variances: np.ndarray  # The signal's and the noise's.


# The deviations of the priors, which keep a small table from being shaped by chance.
FREEDOM = (2**0.5, 0.5, 0.02, 2**0.5)
PACES = (1, 1 / 3, 1 / 15, 1)


@dataclass
class FeatureMap:
    """Places rows so that near ones have like labels.

    Each column is stretched where its ramps say and then scaled. A few weighted sums of the columns
    stand beside them, for a label that follows many columns a little.
    """

    squash: RobustScaler
    ramps: PiecewiseLinear
    features: np.ndarray  # The feature that each column encodes.
    shape: Shape

    @classmethod
    def start(
        cls,
        x: np.ndarray,
        widths: list[int],
        pieces: int,
        directions: int,
        random: np.random.Generator,
    ) -> Self:
        squash, ramps = RobustScaler.fit(x), PiecewiseLinear.fit(x, pieces)
        shape = Shape(
            np.full(len(widths), -np.log(squash(x).var(axis=0).sum(dtype=float) + 1e-9) / 2),
            np.zeros(len(ramps.columns)),
            random.normal(0, 0.01, (x.shape[1], directions)),
            np.array([0, -1.5]),
        )
        return cls(squash, ramps, np.repeat(np.arange(len(widths)), widths), shape)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.places(self.stretched(self.squash(x), self.ramps(x) - 0.5))

    def stretched(self, squashed: np.ndarray, ramps: np.ndarray) -> np.ndarray:
        columns, starts = np.unique(self.ramps.columns, return_index=True)
        stretched = squashed.astype(float)
        stretched[:, columns] += np.add.reduceat(ramps * self.shape.stretches, starts, axis=1)
        return stretched

    @property
    def scales(self) -> np.ndarray:
        return np.exp(self.shape.log_scales[self.features])

    def places(self, stretched: np.ndarray) -> np.ndarray:
        return np.hstack([stretched * self.scales, stretched @ self.shape.directions])

    def slopes(self, squashed: np.ndarray, ramps: np.ndarray, ideal: np.ndarray) -> Shape:
        """The derivatives of these rows' log likelihood."""
        stretched = self.stretched(squashed, ramps)
        by_place, by_variance = likelihood_slopes(
            self.places(stretched), ideal, *np.exp(self.shape.log_variances)
        )
        own, summed = np.hsplit(by_place, [len(self.features)])
        by_column = own * self.scales + summed @ self.shape.directions.T
        return Shape(
            np.bincount(self.features, (own * stretched).sum(axis=0) * self.scales),
            (by_column[:, self.ramps.columns] * ramps).sum(axis=0),
            stretched.T @ summed,
            by_variance,
        )

    def learn(
        self, x: np.ndarray, ideal: np.ndarray, batches: list[np.ndarray], rate: float
    ) -> None:
        """Adam, a step a batch of rows, slowing down over the second half."""
        squashed = self.squash(x)
        ideal = (ideal - ideal.mean(axis=0)) / np.sqrt(ideal.var(axis=0).mean())
        priors = self.shape._replace(directions=0 * self.shape.directions)
        priors = Shape(*map(np.copy, priors))
        means, squares = ([np.zeros_like(part) for part in priors] for _ in range(2))
        for step, batch in enumerate(batches, 1):
            slopes = self.slopes(squashed[batch], self.ramps(x[batch]) - 0.5, ideal[batch])
            stride = rate * min(1, 2 * (1 - (step - 1) / len(batches)))
            for i, part in enumerate(self.shape):
                slope = slopes[i] - (part - priors[i]) / FREEDOM[i] ** 2 * len(batch) / len(x)
                means[i], squares[i] = (
                    0.7 * means[i] + 0.3 * slope,
                    0.9 * squares[i] + 0.1 * slope**2,
                )
                size = np.sqrt(squares[i] / (1 - 0.9**step)) + 0.1
                part += stride * PACES[i] * means[i] / (1 - 0.7**step) / size


def likelihood_slopes(
    places: np.ndarray, ideal: np.ndarray, signal: float, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """The log likelihood's derivatives by each place, and by the logs of signal and noise."""
    apart = distances(places, places)
    decay = signal * np.exp(-apart)
    covariance = (1 + apart) * decay
    root = linalg.cholesky(covariance + (noise + JITTER * signal) * np.eye(len(places)), lower=True)
    inverse = linalg.lapack.dpotri(root, lower=True)[0]
    inverse += np.tril(inverse, -1).T
    solved = inverse @ ideal
    # The derivative by each cell of the covariance.
    by_cell = (solved @ solved.T - ideal.shape[1] * inverse) / 2
    pull = by_cell * decay
    by_place = 2 * (pull @ places - pull.sum(axis=1)[:, None] * places)
    return by_place, np.array([np.vdot(by_cell, covariance), noise * by_cell.trace()])
