"""Which columns say when a row happened: by their names, and by their values."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.core.names import match_column
from leadline.data.columns import as_text, column_of, is_date, is_number
from leadline.data.reading.header import name_words
from leadline.features.relational.keys import is_named_as_id
from leadline.validation.timeline import Timeline, as_moments

# A column's name, or false to switch off what is found by default.
TimeColumn = str | Literal[False] | None

# Dates that are set ahead of time, so that a future one is no secret.
ANNOUNCED = re.compile(r"due(?!l)|expir|deadline|schedul|planned|maturity|estimated|expected")
# These often are, so another date is a safer guess at the row's own.
AHEAD = re.compile(r"\b(next|end|until|to|arrival|departure|delivery|renewal|check ?(in|out))\b")
YEAR = r"(?:^|\D)(?:19|20)\d\d"
BIRTH = re.compile(r"birth|\bdob\b|\bborn\b")
# When a customer's history began, rather than when the row is predicted.
BEGINNING = re.compile(r"sign(ed)? ?up|regist|join|enrol|\bfirst\b|\bsince\b|account (creat|open)")
# Rewritten as time passes, so waiting for one would tell that there is more to come.
REWRITTEN = re.compile(r"\blast\b|latest|updat|modif")
# Of two counters such as year and month, the one that orders rows by itself comes first.
TIME_WORDS = ["timestamp", "datetime", "date", "time", "ts", "dt", "period", "year"]
TIME_WORDS += ["quarter", "month", "week", "day"]
UNITS = {"seconds", "minutes", "hours", "days", "weeks", "months", "years"}
QUALIFIERS = {"event", "snapshot", "ref", "reference", "unix", "epoch", "stamp", "ms", "at", "id"}
QUALIFIERS |= {"num", "no", "number", "index", "block", "cutoff", "as", "of"}
SAMPLED_ROWS = 100_000


def is_named(name: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(" ".join(name_words(name))))


def is_announced(name: str) -> bool:
    return is_named(name, ANNOUNCED)


def may_date_a_row(name: str) -> bool:
    return not any(is_named(name, pattern) for pattern in (ANNOUNCED, BIRTH, BEGINNING))


def is_plain(name: str) -> bool:
    """Such as `date` or `event_time`, which name no particular happening."""
    return bool(time_words(name)) and set(name_words(name)) <= {*TIME_WORDS, *QUALIFIERS}


def has_calendar_times(table: pd.DataFrame) -> bool:
    """Whether it has dates in any spelling, such as 2024 or 2024-Q1."""
    return any(
        is_date(values) if not is_plain(name) else as_text(values).str.contains(YEAR).any()
        for name, values in table.head(1_000).items()
        if may_date_a_row(name)
    )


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


def is_calendar_time(values: pd.Series) -> bool:
    """Dates, or Unix times that are named as times."""
    is_time = not {*TIME_WORDS, "at"}.isdisjoint(name_words(str(values.name)))
    return is_date(values) or (is_time and scale_of(values) is not None)


def second_times(table: pd.DataFrame, time: str) -> dict[str, float]:
    """The other happenings in a row, such as a loan's repayment, each with its scale."""
    table = sampled(table)
    names = [name for name in table if name != time and not is_announced(name)]
    if scale_of(table[time]):
        return {n: scale_of(table[n]) or 1.0 for n in names if is_calendar_time(table[n])}
    # As `repaid_day` does beside `day`. A duration such as `wait_time` does not rise with `time`.
    alike = [n for n in names if is_number(table[n]) and time_words(n) == time_words(time) != set()]
    if not is_number(table[time]) or not alike:
        return {}
    correlations = table[[time, *alike]].corr()[time]
    return {name: 1.0 for name in alike if correlations[name] > 0.5}


def ranked_times(table: pd.DataFrame, latest_first: bool = True) -> list[str]:
    """Columns that may say when a row happened: the best filled dates, then counters."""
    table = sampled(table)

    def rank(name: str) -> tuple[float, ...]:
        moments = as_moments(table[name]) * (scale_of(table[name]) or 1)
        middle = np.nanmedian(moments) * (-1 if latest_first else 1)
        blanks = round(np.isnan(moments).mean(), 2)
        return is_announced(name), is_named(name, AHEAD), blanks, not is_plain(name), middle

    names = [name for name in table if not is_named(name, BIRTH) and table[name].notna().any()]
    dates = [name for name in names if is_calendar_time(table[name])]
    counters = [
        name
        for word in TIME_WORDS
        for name in names
        if set(name_words(name)) - QUALIFIERS == {word} and is_number(table[name])
    ]
    # Such as MONTHS_BALANCE, which counts back from the moment of prediction.
    counters += [
        name
        for name in names
        if not UNITS.isdisjoint(name_words(name))
        and is_number(table[name])
        and table[name].max() <= 0
    ]
    return list(dict.fromkeys(sorted(dates, key=rank) + counters))


def creation_times(table: pd.DataFrame) -> list[str]:
    """Columns that may say when each row came to be, the earliest first."""
    return [
        name
        for name in ranked_times(table, latest_first=False)
        if not (is_announced(name) or is_named(name, REWRITTEN)) and table[name].isna().mean() < 0.1
    ]


def require_times(values: pd.Series) -> str:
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
        return found or {require_times(column_of(rows, before)): scale_of(column_of(rows, before))}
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
