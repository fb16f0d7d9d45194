"""A column's past in each series, as far as each row may know it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from leadline.features import windows
from leadline.features.as_of import AsOf
from leadline.features.groups import look_up


@dataclass
class History:
    """An *entry* is a group's mean value in one period. Entries are sorted by group and period.

    Statistics are worked out for every entry from those up to it. `at_origins` then gives each
    row those of the last entry that it knows, so no feature can reach past a row's origin.
    """

    # For every row. Values that are not known are NaN.
    row_values: np.ndarray
    row_groups: np.ndarray
    row_periods: np.ndarray
    row_origins: np.ndarray

    def __post_init__(self) -> None:
        known = np.flatnonzero(~np.isnan(self.row_values))
        self.index = AsOf(self.row_groups[known], self.row_periods[known])
        known, keys = known[self.index.order], self.index.keys
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self.index.keys = keys[starts]
        # The first row of each entry.
        self.rows = known[starts]
        self.groups, self.periods = self.row_groups[self.rows], self.row_periods[self.rows]
        sums = np.add.reduceat(self.row_values[known], starts)
        self.values = pd.Series(sums / np.diff(starts, append=len(known)))

    @cached_property
    def last_known(self) -> np.ndarray:
        return self.index.last(self.row_groups, self.row_origins)

    def at_origins(self, by_entry: pd.Series | np.ndarray) -> np.ndarray:
        return look_up(np.asarray(by_entry), self.last_known)

    def in_season(self, season: int | None, by_entry: pd.Series | None = None) -> "History":
        """The history of each row's own place in the season, such as that of its weekday."""
        if season is None:
            return self
        values = self.row_values
        if by_entry is not None:
            values = np.full(len(values), np.nan)
            values[self.rows] = by_entry
        groups = self.row_groups * season + self.row_periods % season
        return History(values, groups, self.row_periods, self.row_origins)

    def by_group(self, by_entry: pd.Series | None = None) -> Any:
        return (self.values if by_entry is None else by_entry).groupby(self.groups, sort=False)

    def rolling(
        self, window: int | None, statistic: str, by_entry: pd.Series | None = None
    ) -> pd.Series:
        """Over each entry and those before it: `window` in all, or every one."""
        values = self.values if by_entry is None else by_entry
        return pd.Series(windows.rolling(values, self.groups, statistic, window))

    def smoothed(self, halflife: float, by_entry: pd.Series | None = None) -> pd.Series:
        """An exponentially weighted mean, likewise."""
        values = self.values if by_entry is None else by_entry
        return pd.Series(windows.exponential_mean(values, self.groups, halflife))
