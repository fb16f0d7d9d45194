"""Statistics of groups of rows: of each whole group, or as it stood at each time."""

from typing import Literal

import numpy as np
import pandas as pd

from leadline.features import windows
from leadline.features.as_of import AsOf
from leadline.features.groups import Groups, look_up
from leadline.validation.timeline import Timeline

Statistic = Literal["mean", "median", "min", "max", "std", "sum", "count", "nunique"]
# By the feature's name: the values to sum up, and how.
Asked = dict[str, tuple[pd.Series, Statistic]]


class Tally:
    def __init__(
        self, rows: pd.DataFrame, by: list[str], asked: Asked, timeline: Timeline | None
    ) -> None:
        self.groups, codes = Groups.find(rows, by)
        self.as_of = AsOf(codes, timeline.moments[rows.index]) if timeline else None
        self.values: dict[str, np.ndarray] = {}
        for name, (values, statistic) in asked.items():
            if self.as_of:
                order = self.as_of.order
                self.values[name] = expanding(values.iloc[order], codes[order], statistic)
            else:
                self.values[name] = values.groupby(codes).agg(statistic).to_numpy()

    def look_up(
        self, rows: pd.DataFrame, moments: np.ndarray | None, unseen: float
    ) -> dict[str, np.ndarray]:
        found = self.groups.codes(rows)
        if self.as_of and moments is not None:
            found = self.as_of.last(found, moments)
        return {name: look_up(values, found, unseen) for name, values in self.values.items()}


def expanding(values: pd.Series, groups: np.ndarray, statistic: Statistic) -> np.ndarray:
    """The statistic of each value and those before it in its group. The groups are sorted."""
    if statistic in ("count", "nunique"):
        counts = values.notna().to_numpy()
        if statistic == "nunique":
            counts = counts & ~pd.MultiIndex.from_arrays([groups, values]).duplicated()
        values, statistic = pd.Series(counts, dtype=float), "sum"
    return windows.rolling(values.fillna(0) if statistic == "sum" else values, groups, statistic)
