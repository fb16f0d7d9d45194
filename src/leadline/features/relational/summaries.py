"""Summing up the side table's rows that each row may know of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.data.columns import is_date, is_number, numbers_of, spell
from leadline.features.relational.event_log import (
    EventLog,
    Running,
    Spans,
    at_end,
    count_true,
    per_row,
)
from leadline.features.relational.keys import KeyIndex
from leadline.features.relational.side_table import SideTable
from leadline.features.relational.timing import DAY, Timing
from leadline.features.tally import Statistic
from leadline.validation.timeline import as_moments

Aggregate = Literal[Statistic, "first", "last", "missing", "shares"]
NEEDS_NUMBERS = ("mean", "median", "min", "max", "std", "sum")
# How many of a key's latest rows are concatenated.
MAX_CONCATENATED = {"bag": 1_000, "text": 20}


@dataclass(frozen=True)
class Values:
    """What is summed up: a column, or with none the intervals between successive rows."""

    column: str | None = None
    minus: str | None = None  # Another column. Between dates, this gives days.
    among: tuple[str, object] | None = None  # Only the rows in which a column holds a value.

    @property
    def inputs(self) -> list[str]:
        return [n for n in (self.column, self.minus, self.among and self.among[0]) if n]


@dataclass(frozen=True)
class Summary:
    """One feature. Without `of`, it describes the rows themselves."""

    name: str
    statistic: str
    of: Values | None = None
    equals: object = None  # For shares: the value to count.
    window: float | None = None  # In days, or in a counter's units.
    recent: int | None = None  # In rows.


@dataclass
class Summariser:
    table: SideTable
    index: KeyIndex
    timing: Timing
    groups: np.ndarray  # These three have a value for each row.
    now: np.ndarray
    cutoffs: np.ndarray

    def __post_init__(self) -> None:
        self.found: dict[tuple[int, float | None], Spans] = {}

    def calculate(self, summaries: list[Summary]) -> dict[str, object]:
        """A row whose key has no known rows looks just like one whose key has none at all."""
        alike: dict[Values | None, list[Summary]] = {}
        for summary in summaries:
            alike.setdefault(summary.of, []).append(summary)
        new: dict[str, object] = {}
        # A column at a time, which bounds the memory.
        for of, batch in alike.items():
            new.update(self.of_values(of, batch) if of else self.of_rows(batch))
        return {summary.name: new[summary.name] for summary in summaries}

    def spans(self, log: EventLog, summary: Summary | None = None) -> Spans:
        def up_to(window: float | None) -> Spans:
            if (id(log), window) not in self.found:
                cutoffs = self.cutoffs - (window or 0) * self.timing.unit
                self.found[id(log), window] = log.up_to(self.groups, cutoffs)
            return self.found[id(log), window]

        past = up_to(None)
        if summary and summary.window:
            return Spans(up_to(summary.window).ends, past.ends)
        return past.last(summary.recent) if summary and summary.recent else past

    def of_rows(self, summaries: list[Summary]) -> Iterator[tuple[str, object]]:
        log = self.table.log(self.index, self.timing)
        for summary in summaries:
            spans = self.spans(log, summary)
            if summary.statistic == "count":
                yield summary.name, spans.sizes
                continue
            then = at_end(log.moments, spans.first() if summary.statistic == "first" else spans)
            yield summary.name, (self.now - then) / self.timing.unit

    def of_values(self, of: Values, summaries: list[Summary]) -> Iterator[tuple[str, object]]:
        log = self.table.log(self.index, self.timing, of.inputs)
        if of.column:
            numbers, labels = self.as_numbers(of, {summary.statistic for summary in summaries})
            numbers = numbers[log.order]
        else:
            numbers, labels = log.intervals() / self.timing.unit, None
        running, past = Running(log, numbers), self.spans(log)
        unknown = self.spans(self.table.log(self.index, self.timing)).sizes == 0
        filled = running.filled(past)
        for summary in summaries:
            spans, statistic = self.spans(log, summary), summary.statistic
            recent = running.filled(spans)
            if statistic in MAX_CONCATENATED:
                latest = filled.last(MAX_CONCATENATED[statistic])
                yield summary.name, as_documents(running.values, labels, latest, statistic == "bag")
                continue
            if statistic == "shares":
                wanted = summary.equals if labels is None else labels.get_indexer([summary.equals])
                values = per_row(count_true(running.values == wanted, recent), spans.sizes)
            elif statistic == "positive":
                values = per_row(count_true(running.values > 0, recent), recent.sizes)
            elif statistic == "missing":
                values = 1 - per_row(recent.sizes, spans.sizes)
            elif statistic == "count":
                values = recent.sizes
            elif statistic in ("sum", "mean"):
                values = getattr(running, statistic)(filled, recent)
            else:
                values = getattr(running, statistic)(filled)
            values = np.where(unknown, np.nan, values)
            if statistic in ("first", "last") and labels is not None:
                codes = np.nan_to_num(values, nan=-1).astype(np.intp)
                yield summary.name, labels.array.take(codes, allow_fill=True)
            else:
                yield summary.name, values

    def as_numbers(self, of: Values, statistics: set[str]) -> tuple[np.ndarray, pd.Index | None]:
        """Where the numbers are codes, also the values that they stand for."""
        assert of.column
        rows, values = self.table.rows, self.table.rows[of.column]
        if of.minus:
            return differences(values, rows[of.minus]), None
        if of.among:
            return values.where(rows[of.among[0]] == of.among[1]).to_numpy(), None
        if is_number(values) or not statistics.isdisjoint(NEEDS_NUMBERS):
            return numbers_of(rows, of.column).to_numpy(), None
        if is_date(values) and statistics == {"count"}:
            return as_moments(values), None
        codes, labels = pd.factorize(values)
        return np.where(codes < 0, np.nan, codes), labels


def differences(first: pd.Series, second: pd.Series) -> np.ndarray:
    if is_date(first):
        return (as_moments(first) - as_moments(second)) / DAY
    return (first - second).to_numpy()


def as_documents(
    values: np.ndarray, labels: pd.Index | None, spans: Spans, as_items: bool
) -> object:
    """Each range's values as one text. As items, each is made one word."""
    codes, distinct = pd.factorize(values[spans.positions()])
    items = distinct if labels is None else labels[distinct.astype(np.intp)]
    words = list(map(spell, items.tolist()))
    if as_items:
        # Vectorizers pass over words of one letter.
        words = [re.sub(r"\W", "_", word).ljust(2, "_") for word in words]
    return concatenated(pa.array(words, pa.large_string()).take(codes), spans.sizes)


def concatenated(texts: object, sizes: np.ndarray) -> object:
    """Each run of so many texts as one, with spaces between."""
    strings = pa.table({"": texts})[0].cast(pa.large_string()).combine_chunks()
    lists = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(sizes)), strings)
    return pc.binary_join(lists, pa.scalar(" ", pa.large_string())).to_pandas().array
