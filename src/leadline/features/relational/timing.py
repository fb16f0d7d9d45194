"""Which of a side table's rows were known when a row had to be predicted."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.core.names import find_column, match_column
from leadline.data.columns import as_text, column_of, is_date, is_number, is_text
from leadline.data.reading.header import name_words
from leadline.features.groups import look_up
from leadline.features.relational.keys import is_named_as_id
from leadline.validation.timeline import Timeline, as_moments

DAY = 86_400e6  # Moments are microseconds.
# A column's name, or false to switch off what is found by default.
TimeColumn = str | Literal[False] | None

# Dates that are set ahead of time, so that a future one is no secret.
ANNOUNCED = re.compile(r"due(?!l)|expir|deadline|schedul|planned|maturity|estimated|expected")
BIRTH = re.compile(r"birth|\bdob\b|\bborn\b")
# When a customer's history began, rather than when the row is predicted.
BEGINNING = re.compile(r"sign(ed)? ?up|regist|join|enrol|\bfirst\b|\bsince\b|account (creat|open)")
# Of two counters such as year and month, the one that orders rows by itself comes first.
TIME_WORDS = ["timestamp", "datetime", "date", "time", "ts", "dt", "period", "year"]
TIME_WORDS += ["quarter", "month", "week", "day"]
QUALIFIERS = {"event", "snapshot", "ref", "reference", "unix", "epoch", "stamp", "ms", "at", "id"}
QUALIFIERS |= {"num", "no", "number", "index", "block"}
SAMPLED_ROWS = 100_000


def is_named(name: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(" ".join(name_words(name))))


def is_announced(name: str) -> bool:
    return is_named(name, ANNOUNCED)


def may_date_a_row(name: str) -> bool:
    return not any(is_named(name, pattern) for pattern in (ANNOUNCED, BIRTH, BEGINNING))


def sampled(table: pd.DataFrame) -> pd.DataFrame:
    if len(table) <= SAMPLED_ROWS:
        return table
    return table.iloc[np.sort(np.random.default_rng(0).choice(len(table), SAMPLED_ROWS, False))]


def scale_of(values: pd.Series) -> float | None:
    """Microseconds in a unit of dates or of Unix time, and None for a mere counter."""
    if is_date(values):
        return 1.0
    return unix_scale(values.max()) if is_number(values) else None


def unix_scale(latest: float) -> float | None:
    return next((scale for scale in (1e6, 1e3, 1.0) if 5e14 < latest * scale < 4e15), None)


def ranked_times(table: pd.DataFrame, latest_first: bool = True) -> list[str]:
    """Columns that may say when a row happened: the best filled dates, then counters."""
    table = sampled(table)

    def is_unix_time(name: str) -> bool:
        is_time = not {*TIME_WORDS, "at"}.isdisjoint(name_words(name))
        return is_time and scale_of(table[name]) is not None

    def rank(name: str) -> tuple[float, ...]:
        moments = as_moments(table[name]) * (scale_of(table[name]) or 1)
        middle = np.nanmedian(moments) * (-1 if latest_first else 1)
        return is_announced(name), round(np.isnan(moments).mean(), 2), middle

    names = [name for name in table if not is_named(name, BIRTH) and table[name].notna().any()]
    dates = [name for name in names if is_date(table[name]) or is_unix_time(name)]
    counters = [
        name
        for word in TIME_WORDS
        for name in names
        if set(name_words(name)) - QUALIFIERS == {word} and is_number(table[name])
    ]
    return list(dict.fromkeys(sorted(dates, key=rank) + counters))


@dataclass
class Clock:
    """The time columns of the rows and of the side table. Without `row`, all of it is known."""

    row: str | None = None
    table: str | None = None
    row_scale: float | None = None
    table_scale: float | None = None
    inclusive: bool = False  # Whether what happened at the row's own time is known.
    by_day: bool = False  # Whether the table leaves out the time of day.
    levels: pd.Index | None = None  # The rows' times in order, if they are text.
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
            theirs = [checked(table[find_column(time, table.columns, "`time`", "the side table")])]
        else:
            # A lookup's row exists from its first date. An event is taken as known at its last.
            theirs = ranked_times(table, latest_first=not is_lookup)
            theirs = [name for name in theirs if not (is_lookup and is_announced(name))]
        clock = cls(table=theirs[0], table_scale=scale_of(table[theirs[0]])) if theirs else cls()
        for name, scale in row_times(rows, timeline, before).items():
            if name in keys and not before:
                break  # Such keys already pick the rows of that date.
            if timeline and name == timeline.column and is_text(rows.dtypes.get(name)):
                partner = match_column(time or name, table.columns)
                levels = pd.Index(rows[name].dropna().unique()).sort_values()
                clock = cls(name, partner, levels=levels) if partner else clock
            elif partner := partner_of(name, scale, table, theirs, bool(time), is_lookup):
                clock = cls(name, partner, scale, scale_of(table[partner]))
            if clock.row:
                break
        if before and clock.row is None:
            raise UserError(
                f"the side table has no column of times to compare with '{before}'. Name one with "
                "`time`. Both must hold dates, or both numbers."
            )
        moments = clock.table_moments(table)
        by_day = bool(clock.table_scale and not (moments[:SAMPLED_ROWS] % DAY > 0).any())
        return replace(clock, inclusive=is_lookup, by_day=by_day, last=float(np.nanmax(moments)))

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
            return as_moments(table[name])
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
            now = np.floor(now / DAY) * DAY if self.by_day else now
            # Just before it, by a step that survives the subtraction of a window.
            now = now - (1 if self.table_scale else 1e-6)
        if self.overrun is None or timeline is None:
            return now
        return np.minimum(now, timeline.origins * (self.row_scale or 1) + self.overrun)


def checked(values: pd.Series) -> str:
    if not (is_date(values) or is_number(values)) or values.isna().all():
        raise UserError(f"'{values.name}' holds no dates or numbers. Name a column of times.")
    return str(values.name)


def row_times(
    rows: pd.DataFrame, timeline: Timeline | None, before: TimeColumn
) -> dict[str, float | None]:
    """The columns that may say when a row is predicted, best first, each with its scale."""
    if before is False:
        return {}
    found: dict[str, float | None] = {}
    if timeline and before in (None, timeline.column) and (before or not is_mere_id(timeline)):
        # An earlier step may have dropped the column.
        is_there = timeline.column in rows
        is_dates = is_date(rows[timeline.column]) if is_there else abs(timeline.end) > 1e13
        found[timeline.column] = 1.0 if is_dates else unix_scale(timeline.end)
    if before:
        return found or {checked(column_of(rows, before)): scale_of(column_of(rows, before))}
    others = [name for name in ranked_times(rows) if may_date_a_row(name) and name not in found]
    return found | {name: scale_of(rows[name]) for name in others}


def is_mere_id(timeline: Timeline) -> bool:
    """Rows may be in order of their ids, but another table's ids count something else."""
    return is_named_as_id(timeline.column) and not time_words(timeline.column)


def time_words(name: str) -> set[str]:
    return set(name_words(name)) & set(TIME_WORDS)


def partner_of(
    name: str,
    scale: float | None,
    table: pd.DataFrame,
    times: list[str],
    is_stated: bool,
    is_lookup: bool,
) -> str | None:
    """The side table's time column that can be compared with this one of the rows'."""

    def counts_the_same(other: str) -> bool:
        # As `day` and `visit_day` do. In a lookup, `year_built` is more likely an attribute.
        is_time = other in times or (not is_lookup and may_date_a_row(other))
        return other == name or (is_time and time_words(other) == time_words(name) != set())

    if scale is None and not is_stated:
        times = [other for other in table if is_number(table[other]) and counts_the_same(other)]
    alike = [other for other in times if (scale_of(table[other]) is None) == (scale is None)]
    return match_column(name, alike) or next(iter(alike), None)
