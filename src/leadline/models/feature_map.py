"""Learning a kernel's feature map, by gradient ascent on a likelihood."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from leadline.models.preprocessing import PiecewiseLinear, RobustScaler


class Batch(NamedTuple):
    rows: np.ndarray
    # From those rows' points and the likelihood's own parameters, its derivatives by both.
    gradient: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
    share: float  # Of the training labels, that the likelihood is of.


class Parameters(NamedTuple):
    """What is learned, or its gradient."""

    log_scales: np.ndarray  # By feature, so that a category's one-hot columns share one.
    stretches: np.ndarray  # By piece of the piecewise-linear encoding.
    directions: np.ndarray  # (columns, directions)
    likelihood: np.ndarray  # Its own, such as the noise's variance.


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
        likelihood: np.ndarray,
        random: np.random.Generator,
    ) -> Self:
        scaler, piecewise = RobustScaler.fit(x), PiecewiseLinear.fit(x, pieces)
        parameters = Parameters(
            np.full(len(widths), -np.log(scaler(x).var(axis=0).sum(dtype=float) + 1e-9) / 2),
            np.zeros(len(piecewise.columns)),
            random.normal(0, 0.01, (x.shape[1], directions)),
            likelihood,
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

    def gradient(self, scaled: np.ndarray, pieces: np.ndarray, batch: Batch) -> Parameters:
        stretched = self.stretched(scaled, pieces)
        by_point, by_likelihood = batch.gradient(self.points(stretched), self.parameters.likelihood)
        own, summed = np.hsplit(by_point, [len(self.features)])
        by_column = own * self.scales + summed @ self.parameters.directions.T
        return Parameters(
            np.bincount(self.features, (own * stretched).sum(axis=0) * self.scales),
            (by_column[:, self.piecewise.columns] * pieces).sum(axis=0),
            stretched.T @ summed,
            by_likelihood,
        )

    def learn(self, x: np.ndarray, batches: Iterable[Batch], steps: int, rate: float) -> None:
        """Adam, a step a batch of rows, slowing down over the second half."""
        scaled = self.scaler(x)
        priors = self.parameters._replace(directions=0 * self.parameters.directions)
        priors = Parameters(*map(np.copy, priors))
        means, squares = ([np.zeros_like(prior) for prior in priors] for _ in range(2))
        for step, batch in enumerate(batches, 1):
            gradients = self.gradient(
                scaled[batch.rows], self.piecewise(x[batch.rows]) - 0.5, batch
            )
            stride = rate * min(1, 2 * (1 - (step - 1) / steps))
            for i, values in enumerate(self.parameters):
                penalty = (values - priors[i]) / PRIOR_DEVIATIONS[i] ** 2 * batch.share
                gradient = gradients[i] - penalty
                means[i] = 0.7 * means[i] + 0.3 * gradient
                squares[i] = 0.9 * squares[i] + 0.1 * gradient**2
                size = np.sqrt(squares[i] / (1 - 0.9**step)) + 0.1
                values += stride * RELATIVE_RATES[i] * means[i] / (1 - 0.7**step) / size
