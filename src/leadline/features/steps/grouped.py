"""Steps that describe a row by the other rows of its group, without reading labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from annotated_types import MinLen

from leadline.core.errors import UserError
from leadline.core.names import Names, as_list
from leadline.data.columns import (
    as_text,
    is_number,
    numbers_of,
    pick,
    spell,
    with_columns,
)
from leadline.data.formula import rows_where
from leadline.features.groups import Groups
from leadline.features.step import FitOn, FittedStep, Scope
from leadline.features.steps.values import Value
from leadline.features.tally import Asked, Statistic, Tally
from leadline.validation.timeline import Timeline


@dataclass
class PooledStep(FittedStep):
    """Fitted on train alone, these would count a train row in its own group but not a test row."""

    fit_on: FitOn = field(default="pooled", kw_only=True)


@dataclass
class Fill(FittedStep):
    """Fill missing values with `value`, or with a statistic of the column or the row's group.

    Text takes the mode. A row whose group has no known value stays missing.
    """

    columns: Names
    statistic: Literal["median", "mean", "mode"] | None = None
    by: Names | None = None
    value: Value | None = None

    def fit(self, rows: pd.DataFrame) -> Self:
        if self.value is not None and (self.by or self.statistic):
            raise UserError("`value` leaves nothing for `statistic` and `by` to do. Remove them.")
        self.groups_, codes = Groups.find(rows, pick(rows, self.by or []))
        self.fillers_ = {name: self.fillers(rows[name], codes) for name in pick(rows, self.columns)}
        return self

    def fillers(self, values: pd.Series, codes: np.ndarray) -> pd.Series:
        if self.value is not None:
            return pd.Series([self.value if is_number(values) else spell(self.value)])
        if self.statistic == "mode" or (self.statistic is None and values.dtype == "str"):
            counts = values.groupby([codes, values.to_numpy()]).size()
            return counts.groupby(level=0).idxmax().map(lambda key: key[1])
        if values.dtype == "str":
            raise UserError(f"'{values.name}' holds text, which has no {self.statistic}. Use mode.")
        return values.groupby(codes).agg(self.statistic or "median")

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        codes, filled = self.groups_.codes(rows), {}
        for name, fillers in self.fillers_.items():
            values = as_text(rows[name]) if isinstance(self.value, str) else rows[name]
            filled[name] = values.fillna(fillers.reindex(codes).set_axis(rows.index))
        return with_columns(rows, filled)


def groupings(rows: pd.DataFrame, columns: str | list[Names], pairs: bool) -> list[list[str]]:
    """Each named column by itself and each inner list taken together, or every pair of those."""
    found: list[list[str]] = []
    for entry in [columns] if isinstance(columns, str) else columns:
        names = pick(rows, entry)
        found += [[name] for name in names] if isinstance(entry, str) else [names]
    if pairs and len(found) < 2:
        raise UserError("`pairs` needs two columns or more. Name another, or remove it.")
    return [first + second for first, second in combinations(found, 2)] if pairs else found


@dataclass
class TallyStep(PooledStep):
    """Adds statistics of a row's group: in time, of its rows up to the row's own time."""

    unseen: ClassVar[float] = np.nan

    @property
    def follows_time(self) -> bool:
        return self.fit_on == "pooled"

    def statistics_of(self, rows: pd.DataFrame) -> Iterator[tuple[list[str], Asked]]:
        """Each grouping, with what to measure in its groups."""
        raise NotImplementedError

    def fit_within(self, scope: Scope) -> Self:
        rows = scope.rows(self.fit_on)
        self.tallies_ = [
            Tally(rows, by, asked, scope.timeline) for by, asked in self.statistics_of(rows)
        ]
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.apply(rows, None)

    def apply(self, rows: pd.DataFrame, timeline: Timeline | None) -> pd.DataFrame:
        new: dict[str, np.ndarray] = {}
        for tally in self.tallies_:
            new |= tally.look_up(rows, timeline.moments if timeline else None, self.unseen)
        return with_columns(rows, new)


@dataclass
class Count(TallyStep):
    """Add `<column>_count`, the fitted rows with that value. Missing is a value; unseen is 0."""

    columns: str | list[Names]
    pairs: bool = False
    unseen = 0

    def statistics_of(self, rows: pd.DataFrame) -> Iterator[tuple[list[str], Asked]]:
        for names in groupings(rows, self.columns, self.pairs):
            yield names, {"_".join([*names, "count"]): (pd.Series(1.0, rows.index), "sum")}


@dataclass
class Aggregate(TallyStep):
    """Add `<column>_<statistic>_by_<by>`. An unseen group gets missing values."""

    columns: Names
    by: Names
    statistics: list[Statistic] = field(default_factory=lambda: ["mean"])

    def statistics_of(self, rows: pd.DataFrame) -> Iterator[tuple[list[str], Asked]]:
        by = pick(rows, self.by)
        asked: Asked = {}
        for name, statistic in product(pick(rows, self.columns), self.statistics):
            values = rows[name] if statistic in ("count", "nunique") else numbers_of(rows, name)
            asked["_".join([name, statistic, "by", *by])] = values, statistic
        yield by, asked


@dataclass
class Link(PooledStep):
    """Name the groups that rows form when any key they share joins them.

    A key is a column or a list of columns, and one with a missing value joins nothing. Rows
    outside `where`, and rows with no key that was seen, are in no group.
    """

    keys: Annotated[list[Names], MinLen(1)]
    into: str
    where: str | None = None

    def fit(self, rows: pd.DataFrame) -> Self:
        from scipy.sparse import coo_array, csgraph

        rows = rows[rows_where(self.where, rows)]
        self.keys_, starts, ends, nodes = [], [], [], len(rows)
        # A graph with a node for each row and for each key's value, and an edge where they meet.
        for key in self.keys:
            names = pick(rows, as_list(key))
            complete = np.flatnonzero(rows[names].notna().all(axis=1))
            groups, codes = Groups.find(rows.iloc[complete], names)
            self.keys_.append((groups, nodes))
            starts.append(complete)
            ends.append(nodes + codes)
            nodes += len(groups)
        edges = np.concatenate(starts), np.concatenate(ends)
        graph = coo_array((np.ones(len(edges[0])), edges), shape=(nodes, nodes))
        self.components_ = csgraph.connected_components(graph, directed=False)[1]
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        linked = np.full(len(rows), np.nan)
        for groups, first_node in self.keys_:
            codes = groups.codes(rows)
            found = (codes >= 0) & np.isnan(linked)
            linked[found] = self.components_[first_node + codes[found]]
        names = as_text(pd.Series(linked, rows.index).where(rows_where(self.where, rows)))
        return with_columns(rows, {self.into: names})
