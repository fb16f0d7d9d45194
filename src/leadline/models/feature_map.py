"""Learning a kernel's feature map, by the likelihood of a Gaussian process."""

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


def matern(distance: np.ndarray) -> np.ndarray:
    return (1 + distance) * np.exp(-distance)


class Parameters(NamedTuple):
    """What is learned, or its gradient."""

    log_scales: np.ndarray  # By feature, so that a category's one-hot columns share one.
    stretches: np.ndarray  # By piece of the piecewise-linear encoding.
    directions: np.ndarray  # (columns, directions)
    log_variances: np.ndarray  # The signal's and the noise's.


# For each of the parameters. The priors keep a small table from being shaped by chance.
PRIOR_DEVIATIONS = (2**0.5, 0.5, 0.02, 2**0.5)
RELATIVE_RATES = (1, 1 / 3, 1 / 15, 1)


@dataclass
class FeatureMap:
    """Maps rows to points, so that near ones have like labels.

    Each column is stretched piece by piece and then scaled. A few weighted sums of the columns
    stand beside them, for a label that follows many columns a little.
    """

    scaler: RobustScaler
    piecewise: PiecewiseLinear
    features: np.ndarray  # The feature that each column encodes.
    parameters: Parameters

    @classmethod
    def start(
        cls,
        x: np.ndarray,
        widths: list[int],
        pieces: int,
        directions: int,
        random: np.random.Generator,
    ) -> Self:
        scaler, piecewise = RobustScaler.fit(x), PiecewiseLinear.fit(x, pieces)
        parameters = Parameters(
            np.full(len(widths), -np.log(scaler(x).var(axis=0).sum(dtype=float) + 1e-9) / 2),
            np.zeros(len(piecewise.columns)),
            random.normal(0, 0.01, (x.shape[1], directions)),
            np.array([0, -1.5]),
        )
        return cls(scaler, piecewise, np.repeat(np.arange(len(widths)), widths), parameters)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.points(self.stretched(self.scaler(x), self.piecewise(x) - 0.5))

    def stretched(self, scaled: np.ndarray, pieces: np.ndarray) -> np.ndarray:
        columns, starts = np.unique(self.piecewise.columns, return_index=True)
        stretched = scaled.astype(float)
        stretched[:, columns] += np.add.reduceat(pieces * self.parameters.stretches, starts, axis=1)
        return stretched

    @property
    def scales(self) -> np.ndarray:
        return np.exp(self.parameters.log_scales[self.features])

    def points(self, stretched: np.ndarray) -> np.ndarray:
        return np.hstack([stretched * self.scales, stretched @ self.parameters.directions])

    def gradient(self, scaled: np.ndarray, pieces: np.ndarray, targets: np.ndarray) -> Parameters:
        """Of these rows' log likelihood."""
        stretched = self.stretched(scaled, pieces)
        by_point, by_variance = likelihood_gradient(
            self.points(stretched), targets, *np.exp(self.parameters.log_variances)
        )
        own, summed = np.hsplit(by_point, [len(self.features)])
        by_column = own * self.scales + summed @ self.parameters.directions.T
        return Parameters(
            np.bincount(self.features, (own * stretched).sum(axis=0) * self.scales),
            (by_column[:, self.piecewise.columns] * pieces).sum(axis=0),
            stretched.T @ summed,
            by_variance,
        )

    def learn(
        self, x: np.ndarray, targets: np.ndarray, batches: list[np.ndarray], rate: float
    ) -> None:
        """Adam, a step a batch of rows, slowing down over the second half."""
        scaled = self.scaler(x)
        targets = (targets - targets.mean(axis=0)) / np.sqrt(targets.var(axis=0).mean())
        priors = self.parameters._replace(directions=0 * self.parameters.directions)
        priors = Parameters(*map(np.copy, priors))
        means, squares = ([np.zeros_like(prior) for prior in priors] for _ in range(2))
        for step, batch in enumerate(batches, 1):
            gradients = self.gradient(scaled[batch], self.piecewise(x[batch]) - 0.5, targets[batch])
            stride = rate * min(1, 2 * (1 - (step - 1) / len(batches)))
            for i, values in enumerate(self.parameters):
                penalty = (values - priors[i]) / PRIOR_DEVIATIONS[i] ** 2 * len(batch) / len(x)
                gradient = gradients[i] - penalty
                means[i] = 0.7 * means[i] + 0.3 * gradient
                squares[i] = 0.9 * squares[i] + 0.1 * gradient**2
                size = np.sqrt(squares[i] / (1 - 0.9**step)) + 0.1
                values += stride * RELATIVE_RATES[i] * means[i] / (1 - 0.7**step) / size


def likelihood_gradient(
    points: np.ndarray, targets: np.ndarray, signal: float, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """The log likelihood's derivatives by each point, and by the logs of signal and noise."""
    distance = distances(points, points)
    decay = signal * np.exp(-distance)
    covariance = (1 + distance) * decay
    root = linalg.cholesky(covariance + (noise + JITTER * signal) * np.eye(len(points)), lower=True)
    inverse = linalg.lapack.dpotri(root, lower=True)[0]
    inverse += np.tril(inverse, -1).T
    solved = inverse @ targets
    # The derivative by each cell of the covariance.
    by_cell = (solved @ solved.T - targets.shape[1] * inverse) / 2
    pull = by_cell * decay
    by_point = 2 * (pull @ points - pull.sum(axis=1)[:, None] * points)
    return by_point, np.array([np.vdot(by_cell, covariance), noise * by_cell.trace()])
