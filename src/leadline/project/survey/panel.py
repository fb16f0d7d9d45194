"""Recognising a panel: its series, frequency and seasons, and how far ahead test lies."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.config.validation import Validation
from leadline.core.names import as_list
from leadline.data.audit.split_detection import Future
from leadline.project.survey.panel_frequency import find_frequency, usual_seasons
from leadline.validation.timeline import Timeline, codes_of, periods_of

MAX_KEYS, MAX_CANDIDATES = 4, 10
SAMPLED_ROWS = 200_000
MIN_LENGTH = 4  # Of the typical row's series.
# A few rows entered twice, or at the change of the clocks, do not undo a panel.
MAX_REPEATED = 0.01
MIN_SEEN = 0.3  # The share of test's rows whose series train has.
# The share of periods with a row, between a series' first and last. Below it, rows are events.
MIN_DENSITY = 0.5


@dataclass
class Panel:
    """A table whose test rows lie in the future, whether or not they form regular series."""

    settings: dict[str, Any]  # For the validation section.
    is_regular: bool  # Whether each series has a row in most periods.
    series_count: int
    median_age: float  # The periods from train's median row to its end.
    zeros: float  # The share of labels that are 0.

    @property
    def keys(self) -> list[str]:
        return as_list(self.settings.get("series"))

    @property
    def seasons(self) -> list[int]:
        return self.settings.get("seasons", [])


def find_panel(tables: Tables, future: Future) -> Panel:
    time, keys = future.column, find_keys(tables, future)
    frequency = find_frequency(tables.train, time, keys)
    length = None if keys is None else regular_length(tables.train, time, keys, frequency)
    is_regular = length is not None
    if not is_regular and (not keys or is_unique_by_chance(tables.train, time, keys)):
        keys = find_entity(tables, time)
    keys = keys or []
    named = {"within": future.within, "series": keys[0] if len(keys) == 1 else keys}
    settings: dict[str, Any] = {k: v for k, v in (named | {"frequency": frequency}).items() if v}

    count, used = len(tables.train), list({time, *keys, *filter(None, [future.within])})
    rows = pd.concat([tables.train[used], tables.test[used]])
    timeline = Timeline.of(Validation(scheme="time", column=time, **settings), rows)
    periods = pd.Series(timeline.periods)
    by_clock = periods[:count].groupby(timeline.clocks[:count])
    length = length or int((by_clock.max() - by_clock.min()).median()) + 1
    if is_regular and (seasons := [s for s in usual_seasons(frequency, time) if s < length]):
        settings["seasons"] = seasons
    ahead = periods - by_clock.max().reindex(timeline.clocks).to_numpy()
    # A stray test row from long before or after must not stretch the horizon.
    first, last = ahead[count:].quantile([0.001, 0.999], interpolation="nearest").clip(lower=1)
    settings |= {"gap": min(int(first) - 1, length // 3), "horizon": int(last - first) + 1}
    labels = tables.target_labels.to_numpy()
    series_count = int(timeline.series[:count].max()) + 1
    median_age = 0.5 - float(ahead[:count].median())
    return Panel(settings, is_regular, series_count, median_age, float(np.mean(labels == 0)))


def regular_length(
    train: pd.DataFrame, time: str, keys: list[str], frequency: float | str | None
) -> int | None:
    """The periods that a typical row's series spans, if series have one row in most periods."""
    by_series = periods_of(train[time], frequency).groupby(codes_of(train, keys, "series"))
    spans, filled = by_series.max() - by_series.min() + 1, by_series.nunique().sum()
    if filled < max((1 - MAX_REPEATED) * len(train), MIN_DENSITY * spans.sum()):
        return None
    return int(np.median(np.repeat(spans, by_series.size())))


def key_candidates(tables: Tables, time: str, rows: pd.DataFrame) -> list[str]:
    """Columns whose values repeat and could name something, the ids first."""
    schema, found = tables.schema, []
    for name in dict.fromkeys([*schema.ids, *schema.columns]):
        kind = schema.columns.get(name)
        if name == time or kind not in ("number", "category", "text"):
            continue
        values = rows[name].dropna()
        is_measure = kind == "number" and (values != np.rint(values)).any()
        if not is_measure and 1 < values.nunique() <= len(values) / 1.5:
            found.append(name)
    return found


def seen_share(tables: Tables, keys: list[str]) -> float:
    test = tables.test[keys].iloc[:: len(tables.test) // SAMPLED_ROWS + 1]
    known = pd.MultiIndex.from_frame(tables.train[keys].drop_duplicates())
    return float(pd.MultiIndex.from_frame(test).isin(known).mean())


def find_keys(tables: Tables, future: Future) -> list[str] | None:
    """The columns that make the fewest series with one row at a time. [] means a single series."""
    train, time = tables.train, future.column
    # The latest times, whole, and enough of them for series to show.
    times = np.sort(train[time].unique())
    kept = max(len(times) * SAMPLED_ROWS // len(train), 3 * MIN_LENGTH)
    rows = train[train[time] >= times[-min(kept, len(times))]]
    names = key_candidates(tables, time, rows)
    # A column that the time decides, such as a holiday, tells no series from another.
    names = [n for n in names if len(rows[[time, n]].drop_duplicates()) > rows[time].nunique()]
    codes = pd.DataFrame({n: pd.factorize(rows[n])[0] for n in [time, *names[:MAX_CANDIDATES]]})
    busiest, distinct = codes[time].value_counts().max(), codes.nunique()
    for size in range(MAX_KEYS + 1):
        counts = {}
        for keys in map(list, combinations(names[:MAX_CANDIDATES], size)):
            if distinct[keys].astype(float).prod() < busiest / 2:
                continue
            if codes.duplicated([time, *keys]).mean() <= MAX_REPEATED:
                counts[tuple(keys)] = len(codes[keys].drop_duplicates()) if keys else 1
        for keys in map(list, sorted(counts, key=counts.__getitem__)):
            is_long = len(rows) >= MIN_LENGTH * counts[tuple(keys)]
            if is_long and (not keys or seen_share(tables, keys) >= MIN_SEEN):
                return keys or ([future.within] if future.within else [])
    return None


def is_unique_by_chance(train: pd.DataFrame, time: str, keys: list[str]) -> bool:
    """Where few rows share a time, even a measure such as a distance tells them apart."""
    shuffled = np.random.default_rng(0).permutation(train[time].to_numpy())
    return bool(train[keys].assign(**{time: shuffled}).duplicated().mean() <= 2 * MAX_REPEATED)


def find_entity(tables: Tables, time: str) -> list[str]:
    """The column, if any, that names many things which recur in test, such as customers."""
    train = tables.train
    counts = {name: train[name].nunique() for name in key_candidates(tables, time, train)}
    for name in sorted(counts, key=lambda name: -counts[name]):
        is_label = tables.schema.columns[name] != "number" or name.lower().endswith("id")
        if is_label and counts[name] >= 30 and seen_share(tables, [name]) >= MIN_SEEN:
            return [name]
    return []
