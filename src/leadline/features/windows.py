"""Statistics of each value and those before it in its group, for values sorted by group.

pandas' `groupby().rolling()` and `ewm()` loop over the groups in Python, which takes minutes where
there are a million. These treat all groups at once.
"""

import numpy as np
import pandas as pd


class GivenWindows(pd.api.indexers.BaseIndexer):
    def get_window_bounds(
        self,
        num_values: int = 0,
        min_periods: int | None = None,
        center: bool | None = None,
        closed: str | None = None,
        step: int | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.index_array, np.arange(1, num_values + 1, dtype=np.int64)


def count_before(groups: np.ndarray) -> np.ndarray:
    """For each value, how many of its group come before it."""
    positions = np.arange(len(groups), dtype=np.int64)
    is_first = np.diff(groups, prepend=np.nan) != 0
    return positions - np.maximum.accumulate(positions * is_first)


def rolling(
    values: pd.Series, groups: np.ndarray, statistic: str, size: int | None = None
) -> np.ndarray:
    """Over `size` values, or else over all."""
    reach = count_before(groups).clip(max=size - 1 if size else len(groups))
    windows = GivenWindows(np.arange(len(groups)) - reach)
    return values.rolling(windows, min_periods=1).agg(statistic).to_numpy()


def exponential_mean(values: pd.Series, groups: np.ndarray, halflife: float) -> np.ndarray:
    """A missing value adds nothing, but ages those before it."""
    is_known, before = values.notna().to_numpy(), count_before(groups)
    sums = np.array([values.fillna(0), is_known], float)
    # Each pass doubles the number of values that a sum covers.
    for shift in 2 ** np.arange(int(before.max(initial=0)).bit_length()):
        sums[:, shift:] += sums[:, :-shift] * (
            0.5 ** (shift / halflife) * (before[shift:] >= shift)
        )
    return sums[0] / np.where(sums[1] > 0, sums[1], np.nan)
