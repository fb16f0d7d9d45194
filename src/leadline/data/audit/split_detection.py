"""How test was set apart from train: in time, or by groups. `leadline init` mirrors it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.data.reading.header import name_words
from leadline.validation.ties import group_names

# A number counts as a time only if its name says so: ids rise from train to test as well.
TIME_WORDS = {"year", "yr", "month", "week", "day", "date", "time", "timestamp", "period", "season"}
TIME_WORDS |= {"dt", "ts", "era", "datetime", "t", "ds", "step", "hour", "quarter"}
NEARLY_ALL = 0.95
MIN_TIMES = 6
MIN_GROUPS = 10
MIN_TEST_ROWS = 10
# A random split leaves the same share of test unseen as of train alone in its group. Test must
# be above that share by this much, and by this many standard errors.
MIN_EXCESS, MIN_EVIDENCE = 0.2, 5
PROBED_ROWS = 200
CODE_SEPARATORS = "_/:-"


@dataclass
class Future:
    column: str
    within: str | None = None  # Each of this column's values has a timeline of its own.
    is_interleaved: bool = False  # Test takes whole days from between train's.


@dataclass(frozen=True)
class Grouping:
    column: str
    pattern: str | None = None

    def of(self, values: pd.Series) -> pd.Series:
        return group_names(values, self.pattern)


def find_future(tables: Tables) -> Future | None:
    if len(tables.test) < MIN_TEST_ROWS:
        return None
    train, test, types = tables.train, tables.test, tables.schema.columns
    dates = [name for name, kind in types.items() if kind == "date"]
    counters = [
        name
        for name, kind in types.items()
        if kind == "number" and not TIME_WORDS.isdisjoint(name_words(name))
    ]
    times = [name for name in dates + counters if test[name].notna().any()]
    if later := [name for name in times if is_later(train[name], test[name])]:
        return Future(
            max(later, key=lambda name: (train[name].notna().all(), train[name].nunique()))
        )
    for name in (name for name in times if name in dates or name in tables.schema.ids):
        for series in series_columns(tables):
            if series != name and is_later_within(tables, name, series):
                return Future(name, series)
    for name in (name for name in times if name in dates):
        days = train[name].dt.floor("D"), test[name].dt.floor("D")
        if days[0].nunique() < train[name].nunique() and are_unseen(*days):
            return Future(name, is_interleaved=True)
    return None


def is_later(train: pd.Series, test: pd.Series) -> bool:
    """The last time may be shared, as when a year is cut in two, unless it is common in train."""
    last = train.max()
    return bool(
        (test.dropna() >= last).mean() >= NEARLY_ALL
        and (test > last).any()
        and (train == last).mean() <= 0.5
    )


def series_columns(tables: Tables) -> list[str]:
    """Columns that could name a time series, the ids first."""
    schema = tables.schema
    names = schema.ids + [name for name, kind in schema.columns.items() if kind == "category"]
    return [name for name in dict.fromkeys(names) if name in schema.columns][:10]


def is_later_within(tables: Tables, time: str, series: str) -> bool:
    by_series = tables.train.groupby(series, sort=False)[time]
    if by_series.ngroups > len(tables.train) / MIN_TIMES:
        return False
    last = by_series.max().reindex(tables.test[series]).to_numpy()
    return bool((tables.test[time].to_numpy() > last).mean() >= NEARLY_ALL)


def find_groups(tables: Tables) -> Grouping | None:
    """The largest groups among those whose test values train has not seen."""
    if len(tables.test) < MIN_TEST_ROWS:
        return None
    step = max(len(tables.test) // PROBED_ROWS, 1)
    sizes = {}
    for name, kind in tables.schema.columns.items():
        train, test = tables.train[name], tables.test[name]
        seen = test.iloc[::step].dropna()
        is_measure = kind == "number" and bool((seen != np.rint(seen)).any())
        if is_measure or seen.empty:
            continue
        for grouping in groupings(name, seen):
            # The first rows of train are usually enough to show that test's values are not new.
            first = pd.Index(grouping.of(train.head(20_000)).unique())
            if (first.get_indexer(grouping.of(seen)) >= 0).mean() > 0.2:
                break
            if are_unseen(groups := grouping.of(train), grouping.of(test)):
                sizes[grouping] = groups.nunique()
    return min(sizes, key=sizes.__getitem__, default=None)


def groupings(name: str, values: pd.Series) -> Iterator[Grouping]:
    """The column, and then its first part if it is a code such as `0013_01`."""
    yield Grouping(name)
    for separator in CODE_SEPARATORS if values.dtype == "str" else "":
        if values.str.fullmatch(rf"[^ {separator}]+{separator}\S+").all():
            yield Grouping(name, f"^[^{separator}]+")


def are_unseen(train: pd.Series, test: pd.Series) -> bool:
    if min(train.notna().mean(), test.notna().mean()) < 0.5:
        return False
    codes, values = pd.concat([train.dropna(), test.dropna()]).factorize()
    sizes = np.bincount(codes[: train.count()], minlength=len(values))
    if np.count_nonzero(sizes) < MIN_GROUPS:
        return False
    unseen = (sizes[codes[train.count() :]] == 0).mean()
    loners = (sizes == 1).sum() / sizes.sum()
    error = np.sqrt(loners * (1 - loners) * (1 / train.count() + 1 / test.count()))
    return bool(unseen >= NEARLY_ALL and unseen - loners > max(MIN_EXCESS, MIN_EVIDENCE * error))
