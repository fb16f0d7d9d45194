"""When each row happens, and what was known when it had to be predicted.

A *moment* is a value of the time column, and a *period* a whole step of the frequency. A row's
*origin* is the last period whose labels it may use.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from leadline.config.validation import FREQUENCY, MONTHS, SECONDS, Validation
from leadline.core.errors import UserError
from leadline.core.names import Names, as_list, find_column

# Weeks are counted from a Monday, and 1970 began on a Thursday.
FIRST_MONDAY = pd.Timestamp("1970-01-05")


def as_moments(times: pd.Series) -> np.ndarray:
    """Times as float64: dates in microseconds, and text by its order. Missing is NaN."""
    if pd.api.types.is_datetime64_any_dtype(times):
        times = (times - pd.Timestamp(0, tz=times.dt.tz)) // pd.Timedelta(microseconds=1)
    elif not pd.api.types.is_numeric_dtype(times):
        times = times.rank(method="dense")
    return times.to_numpy(np.float64)


def periods_of(times: pd.Series, frequency: float | str | None) -> pd.Series:
    if frequency is None:
        return times.rank(method="dense")
    if isinstance(frequency, str) and pd.api.types.is_datetime64_any_dtype(times):
        [(multiple, unit)] = FREQUENCY.findall(frequency)
        count = int(multiple or 1)
        if unit in MONTHS:
            return (times.dt.year * 12 + times.dt.month - 1) // (count * MONTHS[unit])
        length = pd.Timedelta(seconds=count * SECONDS[unit])
        return (times.dt.tz_localize(None) - FIRST_MONDAY) // length
    if not isinstance(frequency, str) and pd.api.types.is_numeric_dtype(times):
        return np.floor((times / frequency).round(6))
    raise UserError(
        f"validation.frequency is {frequency}, but '{times.name}' holds {times.dropna().iloc[0]}. "
        "Dates take a unit, such as `day`, and numbers take a number. Correct it, or remove it."
    )


def codes_of(rows: pd.DataFrame, names: Names | None, key: str) -> np.ndarray:
    """A number for each combination of the columns' values, in order of first appearance."""
    columns = [find_column(n, rows.columns, f"validation.{key}", "train") for n in as_list(names)]
    if not columns:
        return np.zeros(len(rows), np.int64)
    return rows.groupby(columns, sort=False, dropna=False).ngroup().to_numpy()


@dataclass
class Timeline:
    """Each array has a value for every row."""

    validation: Validation
    column: str
    moments: np.ndarray
    periods: np.ndarray
    series: np.ndarray
    clocks: np.ndarray  # Rows that share a clock share the end of train: see `within`.
    end: float  # Train's last moment.
    origin_periods: np.ndarray

    @classmethod
    def of(cls, validation: Validation, rows: pd.DataFrame, labelled: int | None = None) -> Self:
        """The first `labelled` rows are train's. A row with no time comes after all the others."""
        column = find_column(validation.column or "", rows.columns, "validation.column", "train")
        moments = np.nan_to_num(as_moments(rows[column]), nan=np.inf)
        counted = periods_of(rows[column], validation.frequency)
        periods = counted.fillna(counted.max() + 1).to_numpy(np.int64)
        series = codes_of(rows, validation.series, "series")
        clocks = codes_of(rows, validation.within, "within")
        end = float(moments[:labelled].max())
        return cls(validation, column, moments, periods, series, clocks, end, periods - 1)

    def take(self, positions: np.ndarray) -> Self:
        arrays = ("moments", "periods", "series", "clocks", "origin_periods")
        return replace(self, **{name: getattr(self, name)[positions] for name in arrays})

    def known_from(self, training: np.ndarray) -> Self:
        """The timeline of a split that trains on these rows.

        Other rows are predicted from the end of those. Each training row gets an origin of its
        own, as far back as some row of test has, or models would lean on labels fresher than
        test's.
        """
        spans = pd.Series(self.periods[training]).groupby(self.clocks[training]).agg(["min", "max"])
        last = spans["max"].reindex(range(self.clocks.max() + 1), fill_value=spans["max"].max())
        origins = np.minimum(last.to_numpy()[self.clocks], self.periods - 1)
        settings, length = self.validation, (spans["max"] - spans["min"] + 1).median()
        horizon = settings.horizon or max(round(length * settings.share), 1)
        ahead = settings.gap + 1 + np.random.default_rng(0).integers(horizon, size=len(origins))
        origins[training] = (self.periods - ahead)[training]
        return replace(self, origin_periods=origins)

    def without_gap(self, values: pd.Series) -> np.ndarray:
        """A fold's gap has rows, but test's has none, so their values count as missing."""
        return np.where(self.periods - self.origin_periods > self.validation.gap, values, np.nan)

    @cached_property
    def origins(self) -> np.ndarray:
        """Each row's origin as a moment, or -inf if it lies before every row."""
        moments, first = np.unique(self.moments, return_index=True)
        found = np.searchsorted(self.periods[first], self.origin_periods, side="right")
        return np.append(-np.inf, moments)[found]
