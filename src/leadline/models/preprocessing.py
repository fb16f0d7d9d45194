"""Numbers made fit for non-tree models, which an outlier or a long tail would otherwise rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leadline.features.ranks import knots_and_ranks

MAX_ROWS = 20_000
LEVELS = np.linspace(0, 1, 21)


def thinned(x: np.ndarray) -> np.ndarray:
    """Enough evenly spaced rows to measure a distribution."""
    return x[:: max(len(x) // MAX_ROWS, 1)]


@dataclass
class RobustScaler:
    """Each column as the mean of two views: its robust z-score with the tails bent in, and its
    rank, which spreads out a crowded end as a logarithm would. Binary columns are only centred.
    """

    centres: np.ndarray
    spreads: np.ndarray
    ranks: dict[int, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def fit(cls, x: np.ndarray) -> "RobustScaler":
        x = thinned(x).astype(float)
        quantiles = np.quantile(x, LEVELS, axis=0, method="nearest")
        least, low, middle, high, most = quantiles[[0, 2, 10, -3, -1]]
        spreads = np.where(high > low, (high - low) / 2.56, np.maximum(x.std(axis=0), 1e-12))
        is_binary = ((x == least) | (x == most)).all(axis=0)
        binary_spreads = np.where(most > least, (most - least) / 1.5, np.inf)
        ranks = {}
        for column in np.flatnonzero(~is_binary).tolist():
            knots, levels = knots_and_ranks(quantiles[:, column])
            ranks[column] = knots, (levels - 0.5) * 12**0.5
        centres = np.where(is_binary, x.mean(axis=0), middle)
        return cls(centres, np.where(is_binary, binary_spreads, spreads), ranks)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        result = np.empty(x.shape, np.float32, order="F")
        for column, values in enumerate(x.T):
            scaled = (values - self.centres[column]) / self.spreads[column]
            if column in self.ranks:
                bent = scaled / np.sqrt(1 + (scaled / 4) ** 2)
                scaled = (bent + np.interp(values, *self.ranks[column])) / 2
            result[:, column] = scaled
        return result


@dataclass
class PiecewiseLinear:
    """Piecewise-linear encoding: each span between a column's quantiles rises from 0 to 1."""

    columns: np.ndarray
    starts: np.ndarray
    widths: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, pieces: int) -> "PiecewiseLinear":
        quantiles = np.quantile(thinned(x), np.linspace(0, 1, pieces + 1), axis=0, method="nearest")
        knots = [np.unique(column) for column in quantiles.T]
        knots = [edges if len(edges) > 2 else edges[:1] for edges in knots]
        return cls(
            np.repeat(np.arange(len(knots)), [len(edges) - 1 for edges in knots]),
            np.concatenate([edges[:-1] for edges in knots]),
            np.concatenate([np.diff(edges) for edges in knots]),
        )

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.clip((x[:, self.columns] - self.starts) / self.widths, 0, 1).astype(np.float32)


@dataclass
class Embedding:
    """What the networks read: each column scaled, and beside it in pieces."""

    scaler: RobustScaler
    piecewise: PiecewiseLinear

    @classmethod
    def fit(cls, x: np.ndarray, pieces: int) -> "Embedding":
        return cls(RobustScaler.fit(x), PiecewiseLinear.fit(x, pieces))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.hstack([self.scaler(x), self.piecewise(x) - 0.5]))


def drawn_by_weight(weights: np.ndarray | None, random: np.random.RandomState) -> Any:
    """An index of as many rows, each as often as its weight says, for a fit that takes none."""
    if weights is None or not weights.any():
        return slice(None)
    ends, count = np.cumsum(weights, dtype=float), len(weights)
    return np.searchsorted(ends, (np.arange(count) + random.uniform()) * ends[-1] / count)
