"""MASE and RMSSE: each series' error, over that of the naive forecast on its training rows."""

from dataclasses import dataclass

import numpy as np

from leadline.metrics.formulas import mean
from leadline.metrics.truth import Truth

NO_ROW = -1


@dataclass
class Series:
    codes: np.ndarray  # Each train row's series.
    earlier: np.ndarray  # The row that the naive forecast repeats for it, if there is one.

    @classmethod
    def of(cls, codes: np.ndarray, periods: np.ndarray, lag: int, extra: int = 0) -> "Series":
        """So many `extra` rows follow train's. They make a series of their own, with no scale."""
        codes = np.append(codes, np.full(extra, codes.max() + 1))
        periods = np.append(periods, np.full(extra, periods.min()))
        steps = periods.astype(np.int64) - periods.min()
        keys = codes.astype(np.int64) * (steps.max() + lag + 1) + steps
        order = np.argsort(keys, kind="stable")
        found = order[np.searchsorted(keys[order], keys - lag)]
        return cls(codes, np.where(keys[found] == keys - lag, found, NO_ROW))

    def scales(self, labels: np.ndarray, known: np.ndarray, power: int) -> np.ndarray:
        """For every row, the naive forecast's error on the known rows of its series, or NaN."""
        is_known = np.zeros(len(labels), bool)
        is_known[known] = True
        [rows] = np.nonzero(is_known & (self.earlier != NO_ROW) & is_known[self.earlier])
        steps = np.abs(labels[rows] - labels[self.earlier[rows]]) ** power
        totals, sizes = (
            np.bincount(self.codes[rows], mass, self.codes.max() + 1) for mass in (steps, None)
        )
        scales = np.where(totals > 0, totals / np.maximum(sizes, 1), np.nan)
        return scales[self.codes] ** (1 / power)


def scaled_error(truth: Truth, values: np.ndarray, power: int) -> float:
    """Series count alike, or by their rows' mean weight. Those with no scale are left out."""
    assert truth.groups is not None and truth.scales is not None
    mass = np.ones(len(truth)) if truth.weights is None else truth.weights
    errors = (np.abs(truth.labels - values) / truth.scales) ** power
    sizes, masses, totals = (np.bincount(truth.groups, by) for by in (None, mass, mass * errors))
    kept = (masses > 0) & ~np.isnan(totals)
    if not kept.any():
        return np.nan
    return mean((totals[kept] / masses[kept]) ** (1 / power), masses[kept] / sizes[kept])
