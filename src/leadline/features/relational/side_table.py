"""A side table as a step sees it: stacked, with its lookups, computed columns and filter."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from leadline.config.section import Section
from leadline.core.errors import UserError, listing
from leadline.core.names import Names, as_list, plain
from leadline.data.columns import pick, with_columns
from leadline.data.formula import calculate, rows_where
from leadline.features.relational.event_log import EventLog
from leadline.features.relational.keys import KeyIndex, Keys, key_pairs
from leadline.features.relational.reading import file_stamp, read_table, stack_parts
from leadline.features.relational.time_columns import (
    creation_times,
    partner_of,
    sampled,
    scale_of,
)
from leadline.features.relational.timing import Timing
from leadline.validation.timeline import as_moments


class Lookup(Section):
    """A table that describes the side table's rows. Of rows with one key, the last is used."""

    path: Names
    by: Keys
    columns: Names | None = None
    prefix: str = ""


class Source(Section):
    path: Names
    lookups: list[Lookup] = []  # noqa: RUF012 (pydantic copies it)
    compute: dict[str, str] = {}  # noqa: RUF012
    where: str | None = None

    def load(self) -> "SideTable":
        """Once for each process, however many folds use it."""
        paths = as_list(self.path) + [path for each in self.lookups for path in as_list(each.path)]
        return cached_table(self.model_dump_json(), tuple(map(file_stamp, paths)))

    def build(self) -> "SideTable":
        table = SideTable(listing(as_list(self.path)), read_parts(self.path))
        for lookup in self.lookups:
            table.look_up(lookup, read_parts(lookup.path))
        for name, formula in self.compute.items():
            table.derive(name, formula)
        if self.where is not None:
            table.filter_inputs = table.inputs_in(self.where)
            table = table.take(np.flatnonzero(rows_where(self.where, table.rows)))
            if table.rows.empty:
                raise UserError(f"no row of {table.name} meets '{self.where}'. Correct `where`.")
        return table


@lru_cache(maxsize=16)
def cached_table(source: str, versions: tuple[object, ...]) -> "SideTable":
    return Source.model_validate_json(source).build()


def read_parts(paths: Names) -> pd.DataFrame:
    if not paths:
        raise UserError("`path` names no file. Name one.")
    return stack_parts({path: read_table(path) for path in as_list(paths)})


def other_columns(table: pd.DataFrame, wanted: Names | None, index: KeyIndex) -> list[str]:
    names = list(table) if wanted is None else pick(table, wanted)
    return [name for name in names if name not in index.pairs.values()]


def taken(table: pd.DataFrame, names: list[str], positions: np.ndarray) -> dict[str, object]:
    """Position -1 gives missing values."""
    return {name: table[name].array.take(positions, allow_fill=True) for name in names}


def added(rows: pd.DataFrame, new: dict[str, object], prefix: str, source: str) -> pd.DataFrame:
    new = {prefix + name: values for name, values in new.items()}
    if clashing := [name for name in new if name in rows]:
        raise UserError(f"{source} would replace {listing(clashing)}. Give it a `prefix`.")
    return with_columns(rows, new)


@dataclass(eq=False)
class LookupTimes:
    """When the rows that were looked up came to be, such as an order's later review."""

    times: pd.DataFrame  # The lookup table's time columns, the earliest first.
    positions: np.ndarray  # Of each side row's match, or -1.

    def column(self, timing: Timing) -> str | None:
        if not (timing.row and timing.table):
            return None
        names = list(self.times)
        return partner_of(timing.table, timing.table_scale, self.times, names, False, True)

    def known_at(self, timing: Timing) -> np.ndarray:
        """A row with no match never gets one, and so looks like one that has yet to."""
        times = self.times[self.column(timing)]
        return np.append(as_moments(times) * (scale_of(times) or 1), np.nan)[self.positions]


@dataclass
class SideTable:
    name: str
    rows: pd.DataFrame
    # What a computed column, or the filter, is made from. It is unknown until those times pass.
    inputs_behind: dict[str, frozenset[str]] = field(default_factory=dict)
    filter_inputs: frozenset[str] = frozenset()
    lookup_times: dict[str, LookupTimes] = field(default_factory=dict)  # By looked-up column.
    indexes: dict[object, KeyIndex] = field(default_factory=dict)
    logs: dict[object, EventLog] = field(default_factory=dict)

    def look_up(self, lookup: Lookup, table: pd.DataFrame) -> None:
        name, rows = listing(as_list(lookup.path)), self.rows
        index = KeyIndex.of(key_pairs(lookup.by, rows, table, name), rows, table)
        if ((positions := index.positions(rows)) < 0).all():
            raise UserError(f"{name} matches no row by {listing(index.pairs)}. Check its `by`.")
        new = taken(table, other_columns(table, lookup.columns, index), positions)
        self.rows = added(rows, new, lookup.prefix, name)
        if times := creation_times(table):
            shared = LookupTimes(table[times], positions)
            self.lookup_times |= {lookup.prefix + column: shared for column in new}

    def derive(self, name: str, formula: str) -> None:
        self.inputs_behind[name] = self.inputs_in(formula)
        self.rows = with_columns(self.rows, {name: calculate(formula, self.rows)})

    def take(self, positions: np.ndarray) -> "SideTable":
        cut = {t: replace(t, positions=t.positions[positions]) for t in self.lookup_times.values()}
        times = {name: cut[each] for name, each in self.lookup_times.items()}
        rows = self.rows.iloc[positions].reset_index(drop=True)
        return replace(self, rows=rows, lookup_times=times, indexes={}, logs={})

    def sample(self) -> "SideTable":
        positions = sampled(self.rows[[]]).index.to_numpy()
        return self if len(positions) == len(self.rows) else self.take(positions)

    def inputs_in(self, formula: str) -> frozenset[str]:
        return self.inputs_of(
            name
            for name in self.rows
            if re.search(rf"(?<!\w){re.escape(plain(name))}(?!\w)", plain(formula))
        )

    def inputs_of(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(each for name in names for each in self.inputs_behind.get(name, [name]))

    def index(self, pairs: dict[str, str], rows: pd.DataFrame) -> KeyIndex:
        key = (*pairs.items(), *(rows[name].dtype for name in pairs))
        if key not in self.indexes:
            self.indexes[key] = KeyIndex.of(pairs, rows, self.rows)
        return self.indexes[key]

    def known_at(self, timing: Timing, columns: Iterable[str] = ()) -> np.ndarray:
        """When each row's values in these columns became known. NaN is never."""
        moments = timing.table_moments(self.rows)
        for each in self.awaited(timing, columns):
            if isinstance(each, LookupTimes):
                moments = np.maximum(moments, each.known_at(timing))
            else:
                moments = np.maximum(moments, timing.table_moments(self.rows, each))
        return moments

    def awaited(self, timing: Timing, columns: Iterable[str]) -> frozenset[str | LookupTimes]:
        """The times, beside a row's own, that must have passed."""
        inputs = self.filter_inputs | self.inputs_of(columns)
        lookups = {self.lookup_times[name] for name in inputs if name in self.lookup_times}
        return inputs.intersection(timing.awaited) | {t for t in lookups if t.column(timing)}

    def log(self, index: KeyIndex, timing: Timing, columns: Iterable[str] = ()) -> EventLog:
        key = id(index), timing.table, self.awaited(timing, columns)
        if key not in self.logs:
            self.logs[key] = EventLog(index.of_table, self.known_at(timing, columns))
        return self.logs[key]
