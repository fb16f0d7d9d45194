"""Summing up the side table's rows that each row may know of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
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
MAX_BAG_ITEMS = 1_000


@dataclass(frozen=True)
class Summary:
    """One feature. Without a column, it describes the rows themselves."""

    name: str
    statistic: str
    column: str | None = None
    minus: str | None = None  # With this, `column` is a date, and the value is days between them.
    equals: object = None  # With this, the value is whether the column holds it.
    window: float | None = None  # In days, or in a counter's units.
    recent: int | None = None  # In rows.

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in (self.column, self.minus) if name is not None)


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
        new: dict[str, object] = {}
        # A column at a time, which bounds the memory.
        for inputs, alike in groupby(sorted(summaries, key=lambda s: s.inputs), lambda s: s.inputs):
            log = self.table.log(self.index, self.timing, inputs)
            describe = self.of_column if inputs else self.of_rows
            new.update(describe(log, list(alike)))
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

    def of_rows(self, log: EventLog, summaries: list[Summary]) -> Iterator[tuple[str, object]]:
        for summary in summaries:
            spans = self.spans(log, summary)
            if summary.statistic == "count":
                yield summary.name, spans.sizes
                continue
            then = at_end(log.moments, spans.first() if summary.statistic == "first" else spans)
            yield summary.name, (self.now - then) / self.timing.unit

    def of_column(self, log: EventLog, summaries: list[Summary]) -> Iterator[tuple[str, object]]:
        numbers, labels = self.values_of(summaries)
        running, past = Running(log, numbers), self.spans(log)
        unknown = self.spans(self.table.log(self.index, self.timing)).sizes == 0
        filled = running.filled(past)
        for summary in summaries:
            spans, statistic = self.spans(log, summary), summary.statistic
            recent = running.filled(spans)
            if statistic == "bag":
                yield summary.name, bags(running.values, labels, filled.last(MAX_BAG_ITEMS))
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

    def values_of(self, summaries: list[Summary]) -> tuple[np.ndarray, pd.Index | None]:
        """The column as numbers. Where those are codes, also the values that they stand for."""
        rows, inputs = self.table.rows, summaries[0].inputs
        statistics, values = {summary.statistic for summary in summaries}, rows[inputs[0]]
        if len(inputs) == 2:
            return (as_moments(values) - as_moments(rows[inputs[1]])) / DAY, None
        if is_number(values) or not statistics.isdisjoint(NEEDS_NUMBERS):
            return numbers_of(rows, inputs[0]).to_numpy(), None
        if is_date(values) and statistics == {"count"}:
            return as_moments(values), None
        codes, labels = pd.factorize(values)
        return np.where(codes < 0, np.nan, codes), labels


def bags(values: np.ndarray, labels: pd.Index | None, spans: Spans) -> object:
    """Each range's items as one text, a word an item."""
    codes, distinct = pd.factorize(values[spans.positions()])
    items = distinct if labels is None else labels[distinct.astype(np.intp)]
    # Vectorizers pass over words of one letter.
    words = [re.sub(r"\W", "_", spell(item)).ljust(2, "_") for item in items.tolist()]
    return concatenated(pa.array(words, pa.large_string()).take(codes), spans.sizes)


def concatenated(texts: object, sizes: np.ndarray) -> object:
    """Each run of so many texts as one, with spaces between."""
    strings = pa.table({"": texts})[0].cast(pa.large_string()).combine_chunks()
    lists = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(sizes)), strings)
    return pc.binary_join(lists, pa.scalar(" ", pa.large_string())).to_pandas().array
