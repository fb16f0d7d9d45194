"""Which summaries a join makes: those that it lists, or those that suit each column."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from leadline.data.columns import is_date, is_number, spell
from leadline.data.reading.header import name_words
from leadline.features.relational.event_log import EventLog
from leadline.features.relational.keys import is_named_as_id
from leadline.features.relational.summaries import Summary, Values, differences
from leadline.features.relational.time_columns import BIRTH, is_announced, is_named, sampled
from leadline.features.relational.timing import DAY, Timing

CATEGORY_WORDS = {"type", "status", "category", "class", "kind"}
MAX_SHARES = 8
MIN_SHARE = 0.02
MAX_LEVELS_OF_LAST = 24
MAX_PAIRED_DATES = 5
MAX_PAIRED_NUMBERS, MAX_DIFFERENCES = 40, 4
# Two numbers measure the same thing if their difference varies this much less than either.
ALIKE_SPREAD = 0.5
MAX_PIVOT_VALUES = 100
MAX_PIVOT_CELLS = 200_000_000  # Rows times values, each of which takes a pass over the table.
WINDOWS = [1, 7, 30, 90, 365, 1825]
RECENT_ROWS = [3, 10, 30]


@dataclass
class Planner:
    rows: pd.DataFrame  # The side table's.
    timing: Timing
    stem: str
    windows: list[float]
    recent: list[int]

    def __post_init__(self) -> None:
        self.sample = sampled(self.rows)

    def listed(self, asked: Mapping[str, Sequence[str]]) -> list[Summary]:
        summaries = []
        for column, statistics in asked.items():
            for statistic in statistics:
                overall = self.overall(column, statistic)
                summaries += overall
                if statistic in ("mean", "sum", "count", "missing", "shares"):
                    summaries += self.over_windows(overall)
        return summaries + self.counts()

    def automatic(self, columns: list[str], most: int) -> list[Summary]:
        """Past `most`, the summaries that usually say least are left out."""
        ranked = [(0, summary) for summary in self.counts()]
        if self.timing.table is not None:
            unit = "days" if self.timing.table_scale else "time"
            for end in ("last", "first"):
                ranked.append((0, Summary(f"{self.stem}{unit}_since_{end}", end)))
            ranked += [
                (rank, Summary(f"{self.stem}interval_{statistic}", statistic, Values()))
                for statistic, rank in {"mean": 2, "std": 2, "last": 3, "min": 3, "max": 3}.items()
            ]
        varying = [name for name in columns if self.sample[name].nunique(dropna=False) > 1]
        dates = [name for name in varying if is_date(self.rows[name])]
        ranked += self.of_dates([name for name in dates if not is_named(name, BIRTH)])
        others = [name for name in varying if name not in dates and name != self.timing.table]
        categories = list(filter(self.is_category, others))
        numbers = [name for name in varying if name not in dates + categories]
        for name in others:
            ranked += self.of_category(name) if name in categories else self.of_number(name)
        for first, second in self.alike_numbers(numbers):
            ranked += self.of_number(first, minus=second)
        if len(others) == 2 and len(categories) == 1:
            ranked += self.pivoted(categories[0], *set(others) - set(categories))
        ranked.sort(key=lambda pair: pair[0])
        return list({summary.name: summary for _, summary in ranked}.values())[:most]

    def counts(self) -> list[Summary]:
        total = Summary(f"{self.stem}rows", "count")
        return [total, *(each for each in self.over_windows([total]) if each.window)]

    def overall(self, column: str, statistic: str) -> list[Summary]:
        if statistic != "shares":
            return [Summary(f"{column}_{statistic}", statistic, Values(column))]
        shares = self.sample[column].value_counts() / len(self.sample)
        # One of two values says as much as both.
        most = 1 if len(shares) == 2 and shares.sum() > 0.999 else MAX_SHARES
        return [
            Summary(f"{column}_share_{spell(value)}", statistic, Values(column), equals=value)
            for value in shares[shares >= MIN_SHARE].index[:most]
        ]

    def over_windows(self, summaries: list[Summary]) -> list[Summary]:
        """The same over each window of time, and over each number of latest rows."""
        unit = "d" if self.timing.table_scale else ""
        windows = [
            replace(each, name=f"{each.name}_{window:g}{unit}", window=window)
            for window in self.windows
            for each in summaries
        ]
        return windows + [
            replace(each, name=f"{each.name}_last_{count}", recent=count)
            for count in self.recent
            for each in summaries
        ]

    def is_category(self, name: str) -> bool:
        values = self.sample[name].dropna()
        is_code = is_named_as_id(name) or not CATEGORY_WORDS.isdisjoint(name_words(name))
        return not is_number(values) or (is_code and not (values % 1).any())

    def of_number(self, name: str, minus: str | None = None) -> Iterator[tuple[int, Summary]]:
        label = name if minus is None else f"{name}_minus_{minus}"
        ranks = {"mean": 1, "max": 2, "min": 3, "sum": 3, "std": 4}
        if minus is None and self.sample[name].nunique() <= 2:
            ranks = {"mean": 1, "sum": 3}
        if self.timing.table is not None:
            ranks["last"] = 1
        if minus is None and self.sample[name].isna().mean() > MIN_SHARE:
            ranks["missing"] = 2
        elif minus is not None:
            gaps = pd.Series(differences(self.sample[name], self.sample[minus])).dropna()
            if MIN_SHARE < (gaps > 0).mean() < 1 - MIN_SHARE:
                ranks["positive"] = 1
        for statistic, rank in ranks.items():
            summary = Summary(f"{label}_{statistic}", statistic, Values(name, minus))
            yield rank, summary
            if statistic in ("mean", "missing", "positive", "sum"):
                for each in self.over_windows([summary]):
                    # The sum of a fixed number of rows is their mean again.
                    if statistic != "sum" or each.window:
                        yield rank + 2, each

    def of_category(self, name: str) -> Iterator[tuple[int, Summary]]:
        values = self.sample[name]
        levels = values.nunique()
        if values.isna().mean() > MIN_SHARE:
            yield 2, Summary(f"{name}_missing", "missing", Values(name))
        if levels > 0.9 * values.count() > MAX_LEVELS_OF_LAST:
            return  # It names the side table's rows.
        yield 2, Summary(f"{name}_nunique", "nunique", Values(name))
        if self.timing.table is not None and levels <= MAX_LEVELS_OF_LAST:
            yield 2, Summary(f"{name}_last", "last", Values(name))
        for place, share in enumerate(self.overall(name, "shares")):
            yield 1 + place // 2, share
            if place < 2:
                yield from ((3 + place, each) for each in self.over_windows([share]))

    def alike_numbers(self, names: list[str]) -> list[tuple[str, str]]:
        """Such as the amounts that were due and paid. Their means hide what differs by the row."""
        numbers = self.sample[names[:MAX_PAIRED_NUMBERS]].head(10_000)
        numbers = numbers.loc[:, numbers.nunique() > MAX_LEVELS_OF_LAST]
        spreads, shares = (numbers - numbers.median()).abs().mean(), {}
        for first, second in combinations(numbers, 2):
            gaps = numbers[second] - numbers[first]
            spread = (gaps - gaps.median()).abs().mean()
            shares[second, first] = spread / min(spreads[first], spreads[second])
        alike = [pair for pair, share in shares.items() if 0 < share < ALIKE_SPREAD]
        return sorted(alike, key=shares.__getitem__)[:MAX_DIFFERENCES]

    def pivoted(self, category: str, number: str) -> Iterator[tuple[int, Summary]]:
        """In a table of names and values, such as tests and results, each name is a column."""
        counts = self.sample[category].value_counts()
        most = min(MAX_PIVOT_VALUES, MAX_PIVOT_CELLS // len(self.rows))
        if counts.head(most).sum() < 0.5 * counts.sum():
            return
        for value in counts[counts >= 10].index[:most]:
            of = Values(number, among=(category, value))
            yield 2, Summary(f"{number}_mean_for_{spell(value)}", "mean", of)
            yield 3, Summary(f"{number}_sum_for_{spell(value)}", "sum", of)

    def of_dates(self, names: list[str]) -> Iterator[tuple[int, Summary]]:
        names = sorted(names, key=lambda name: self.sample[name].median())[:MAX_PAIRED_DATES]
        for pair in combinations(names, 2):
            # A due date is subtracted, which gives days late.
            earlier, later = sorted(pair, key=lambda name: not is_announced(name))
            if (self.sample[later] - self.sample[earlier]).nunique() > 1:
                yield from self.of_number(later, minus=earlier)
        for name in names:
            if name != self.timing.table and self.sample[name].hasnans:
                yield 2, Summary(f"{name}_count", "count", Values(name))


def usual_windows(log: EventLog, timing: Timing) -> tuple[list[float], list[int]]:
    """Windows and numbers of latest rows that are shorter than many a key's whole history."""
    if timing.table is None or not len(log.order):
        return [], []
    starts = np.flatnonzero(np.diff(log.groups, prepend=-1))
    ends = np.append(starts[1:], len(log.order))
    length = np.quantile(log.moments[ends - 1] - log.moments[starts], 0.8)
    size = np.quantile(ends - starts, 0.8)
    if timing.table_scale:
        windows = [float(days) for days in WINDOWS if days * DAY < length][-2:]
    else:
        windows = sorted({float(f"{length / parts:.1g}") for parts in (12, 3) if length >= parts})
    return windows, [count for count in RECENT_ROWS if count < size][:2]
