"""Which of a side table's rows were known when a row had to be predicted."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.core.names import find_column, match_column
from leadline.data.columns import as_text, is_text
from leadline.features.groups import look_up
from leadline.features.relational.time_columns import (
    TimeColumn,
    has_calendar_times,
    is_announced,
    partner_of,
    ranked_times,
    require_times,
    row_times,
    scale_of,
    second_times,
)
from leadline.validation.timeline import Timeline, as_moments

DAY = 86_400e6  # Moments are microseconds.


@dataclass
class Timing:
    """The time columns of the rows and of the side table. Without `row`, all of it is known."""

    row: str | None = None
    table: str | None = None
    row_scale: float | None = None
    table_scale: float | None = None
    inclusive: bool = False  # Whether what happened at the row's own time is known.
    grain: str | None = None  # "D", "M" or "Y", if the table's dates are no finer than that.
    levels: pd.Index | None = None  # The rows' times in order, if they are text.
    awaited: dict[str, float] = field(default_factory=dict)  # See `second_times`.
    last: float = 0.0  # The table's last moment.
    overrun: float | None = None  # How far past train's end it goes, if it stops short of test's.

    @classmethod
    def find(
        cls,
        rows: pd.DataFrame,
        table: pd.DataFrame,
        timeline: Timeline | None,
        keys: Collection[str],
        time: TimeColumn = None,
        before: TimeColumn = None,
        is_lookup: bool = False,
    ) -> Self:
        """`time` and `before` are the step's arguments, and `keys` the rows' key columns."""
        if time is False:
            return cls()
        if time:
            theirs = [
                require_times(table[find_column(time, table.columns, "`time`", "the side table")])
            ]
        else:
            # A lookup's row exists from its first date. An event is taken as known at its last.
            theirs = ranked_times(table, latest_first=not is_lookup)
            theirs = [name for name in theirs if not (is_lookup and is_announced(name))]
        whole, table = table, table[theirs] if time else table
        timing = cls(table=theirs[0], table_scale=scale_of(table[theirs[0]])) if theirs else cls()
        ours = row_times(rows, timeline, before)
        for name, scale in ours.items():
            if name in keys and not before:
                break  # Such keys already pick the rows of that date.
            is_timeline = timeline is not None and name == timeline.column
            is_stated = bool(time and (before or is_timeline))
            if is_timeline and is_text(rows.dtypes.get(name)):
                partner = match_column(time or name, table.columns)
                levels = pd.Index(rows[name].dropna().unique()).sort_values()
                timing = cls(name, partner, levels=levels) if partner else timing
            elif partner := partner_of(name, scale, table, theirs, is_stated, is_lookup):
                timing = cls(name, partner, scale, scale_of(table[partner]))
            if timing.row:
                break
        else:
            sure = [n for n in ours if before or ours[n] or (timeline and n == timeline.column)]
            if sure and (before or time or (not is_lookup and has_calendar_times(table))):
                raise UserError(
                    f"the side table has no time that can be compared with the rows' '{sure[0]}', "
                    "so later rows cannot be left out. Set `before` and `time` to columns that "
                    "both hold dates, or both numbers. If it is all known in advance, add "
                    "`before: false`."
                )
        if timing.row and timing.table:
            timing.awaited = second_times(whole, timing.table)
        moments = timing.table_moments(table)
        grain = grain_of(moments) if timing.table_scale else None
        return replace(timing, inclusive=is_lookup, grain=grain, last=float(np.nanmax(moments)))

    @property
    def unit(self) -> float:
        """A day, or one step of a counter."""
        return DAY if self.table_scale else 1.0

    def note_where_table_stops(self, timeline: Timeline | None, labelled: int) -> None:
        if timeline is None or self.row != timeline.column:
            return
        scale, test = self.row_scale or 1, timeline.moments[labelled:]
        if not len(test) or self.last < np.quantile(test, 0.9, method="lower") * scale:
            self.overrun = max(self.last - timeline.end * scale, 0.0)

    def table_moments(self, table: pd.DataFrame, name: str | None = None) -> np.ndarray:
        if name is not None:
            return as_moments(table[name]) * self.awaited[name]
        if self.table is None:
            return np.zeros(len(table))
        if self.levels is not None:
            codes, words = pd.factorize(as_text(table[self.table]))
            ranks = self.levels.searchsorted(words) + np.where(words.isin(self.levels), 1, 0.5)
            return look_up(ranks, codes)
        return as_moments(table[self.table]) * (self.table_scale or 1)

    def now(self, rows: pd.DataFrame, timeline: Timeline | None) -> np.ndarray:
        """Each row's time. Rows without a time column stand at the table's end."""
        if self.row is None:
            return np.full(len(rows), self.last)
        is_timeline = timeline is not None and timeline.column == self.row
        moments = timeline.moments if timeline and is_timeline else as_moments(rows[self.row])
        # A timeline puts rows with no time after all the others.
        return np.where(moments == np.inf, self.last + self.unit, moments * (self.row_scale or 1))

    def cutoffs(self, rows: pd.DataFrame, timeline: Timeline | None) -> np.ndarray:
        """The last moment of the side table that each row may use."""
        now = self.now(rows, timeline)
        if self.row is None:
            return now
        if not self.inclusive:
            now = floored(now, self.grain) if self.grain else now
            # Just before it, by a step that survives the subtraction of a window.
            now = now - (1 if self.table_scale else 1e-6)
        if self.overrun is None or timeline is None:
            return now
        return np.minimum(now, timeline.origins * (self.row_scale or 1) + self.overrun)


def floored(moments: np.ndarray, grain: str) -> np.ndarray:
    dates = np.nan_to_num(moments).astype(np.int64).view("datetime64[us]")
    starts = dates.astype(f"datetime64[{grain}]").astype(dates.dtype).view(np.int64)
    return np.where(np.isnan(moments), np.nan, starts)


def grain_of(moments: np.ndarray) -> str | None:
    """A row dated 2024-01 may tell of all January, so it is unknown until February."""
    probe = pd.Series(moments[:: len(moments) // 100_000 + 1]).dropna().unique()
    grains = "YMD" if len(probe) > 2 else "D"
    return next((grain for grain in grains if (floored(probe, grain) == probe).all()), None)
