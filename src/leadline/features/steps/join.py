"""The step that brings in another table's columns."""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, Gt

from leadline.core.errors import UserError
from leadline.core.names import Names, as_list, find_column
from leadline.data.columns import is_date, pick
from leadline.features.relational import keys
from leadline.features.relational.lookups import MatchedRows
from leadline.features.relational.planning import Planner, usual_windows
from leadline.features.relational.reading import workspace_schema
from leadline.features.relational.side_table import (
    Lookup,
    SideTable,
    Source,
    added,
    other_columns,
)
from leadline.features.relational.summaries import Aggregate, Summariser, Summary, Values
from leadline.features.relational.time_columns import TimeColumn, may_date_a_row
from leadline.features.relational.timing import Timing
from leadline.features.step import FittedStep, Scope, Step
from leadline.validation.timeline import Timeline


@dataclass
class Join(FittedStep):
    """Add another table's columns by the keys in `by`. Rows with no match get missing values.

    Where the table has several rows for a key, `aggregates`, `bags` and `texts` sum them up.
    Where both tables are dated, a row gets nothing from after its own time.
    """

    path: Names
    by: keys.Keys
    aggregates: dict[str, list[Aggregate]] | Literal["auto"] | None = None
    prefix: str = ""
    columns: Names | None = None
    keep: Literal["first", "last"] | None = None
    bags: Names | None = None
    texts: Names | None = None
    time: TimeColumn = None
    before: TimeColumn = None
    windows: list[Annotated[float, Gt(0)]] | None = None
    recent: list[Annotated[int, Ge(1)]] | None = None
    most: Annotated[int, Ge(1)] = 150
    lookups: list[Lookup] = field(default_factory=list)
    compute: dict[str, str] = field(default_factory=dict)
    where: str | None = None
    fit_on: str = field(default="train", init=False)  # type: ignore[assignment]
    is_dry_run: bool = field(default=False, init=False)  # Then a long table's sample will do.

    @property
    def follows_time(self) -> bool:
        return True

    @property
    def sums_up(self) -> bool:
        return any(each is not None for each in (self.aggregates, self.bags, self.texts))

    @property
    def needs_origins(self) -> bool:  # type: ignore[override]
        return self.sums_up and self.time is not False and self.before is not False

    @property
    def source(self) -> Source:
        return Source(path=self.path, lookups=self.lookups, compute=self.compute, where=self.where)

    def for_dry_run(self) -> Step:
        step = replace(self)
        step.is_dry_run = True
        return step

    def fit(self, rows: pd.DataFrame) -> Self:
        return self.fit_within(Scope(rows, len(rows), np.arange(len(rows))))

    def fit_within(self, scope: Scope) -> Self:
        table = self.source.load()
        self.fit_to(table, scope)
        if self.timing_.table and not self.timing_.row and self.before is not False:
            self.refuse_lost_dates(table, scope.pooled)
        if self.sums_up and not self.known_rows(table, scope).any():
            print(
                f"{table.name} adds nothing: its '{self.timing_.table}' never comes before a row's "
                f"'{self.timing_.row}'. If it is known in advance, add `before: false`.",
                file=sys.stderr,
            )
        return self

    def fit_to(self, table: SideTable, scope: Scope) -> None:
        self.refuse_idle_keys()
        rows, timeline = scope.pooled, scope.timeline
        self.pairs_ = keys.key_pairs(self.by, rows, table.rows, table.name)
        index = table.index(self.pairs_, rows)
        keys.refuse_poor_matches(index, rows, scope.labelled, table.name)
        self.columns_ = other_columns(table.rows, self.columns, index)
        # A table with a row for nearly everyone describes them, whatever its unused dates say.
        describes = (
            not (self.sums_up or self.time) and (index.of_rows(rows) >= 0).mean() >= keys.NEARLY_ALL
        )
        candidates = table.rows[self.columns_] if describes else table.rows
        self.timing_ = Timing.find(
            rows, candidates, timeline, self.pairs_, self.time, self.before, not self.sums_up
        )
        if self.sums_up:
            self.timing_.note_where_table_stops(timeline, scope.labelled)
            self.summaries_ = self.plan(table, index)
            return
        matched = self.matched(table, rows)
        if self.keep is None:
            matched.refuse_repeated_keys()
        matched.refuse_columns_that_test_lacks(rows, scope.labelled)

    def plan(self, table: SideTable, index: keys.KeyIndex) -> list[Summary]:
        if self.timing_.table is None and (self.windows or self.recent):
            raise UserError(f"{table.name} has no time to count back in. Name one with `time`.")
        is_automatic = self.aggregates == "auto"
        log = table.log(index, self.timing_)
        windows, recent = usual_windows(log, self.timing_) if is_automatic else ([], [])
        planner = Planner(
            table.rows,
            self.timing_,
            "" if is_automatic and self.prefix else f"{Path(as_list(self.path)[0]).stem}_",
            windows if self.windows is None else self.windows,
            recent if self.recent is None else self.recent,
        )
        documents = [
            Summary(f"{name}_{form}", form, Values(name))
            for form, names in {"bag": self.bags, "text": self.texts}.items()
            for name in pick(table.rows, names or [])
        ]
        if is_automatic:
            return planner.automatic(self.columns_, self.most) + documents
        asked = {
            find_column(name, table.rows.columns, "a join's aggregate", table.name): list(wanted)
            for name, wanted in dict(self.aggregates or {}).items()  # type: ignore[arg-type]
        }
        return planner.listed(asked) + documents

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.transform_at(rows, None)

    def transform_at(self, rows: pd.DataFrame, timeline: Timeline | None) -> pd.DataFrame:
        table = self.source.load().sample() if self.is_dry_run else self.source.load()
        return added(rows, self.new_columns(table, rows, timeline), self.prefix, table.name)

    def new_columns(
        self, table: SideTable, rows: pd.DataFrame, timeline: Timeline | None
    ) -> dict[str, object]:
        timing, cutoffs = self.timing_, self.timing_.cutoffs(rows, timeline)
        if not self.sums_up:
            return self.matched(table, rows).known_by(timing, cutoffs)
        index, now = table.index(self.pairs_, rows), timing.now(rows, timeline)
        summariser = Summariser(table, index, timing, index.of_rows(rows), now, cutoffs)
        return summariser.calculate(self.summaries_)

    def matched(self, table: SideTable, rows: pd.DataFrame) -> MatchedRows:
        index = table.index(self.pairs_, rows)
        return MatchedRows(table, index, self.columns_, index.positions(rows, self.keep or "last"))

    def refuse_idle_keys(self) -> None:
        if self.sums_up and self.keep:
            raise UserError("`keep` picks one row of a key, but the rows are summed up. Remove it.")
        if not self.sums_up and (self.windows or self.recent):
            raise UserError("`windows` and `recent` do nothing without `aggregates`. Add those.")
        if self.sums_up and self.aggregates != "auto" and self.columns:
            raise UserError("`columns` does nothing beside a list of aggregates. Remove it.")

    def refuse_lost_dates(self, table: SideTable, rows: pd.DataFrame) -> None:
        for name, kind in workspace_schema().columns.items():
            is_lost = kind == "date" and not (name in rows and is_date(rows[name]))
            if is_lost and may_date_a_row(name) and self.timing_.table_scale:
                raise UserError(
                    f"{table.name} is dated, but an earlier step removed the rows' own date, "
                    f"'{name}'. Put the join first, so that it can leave out later rows. If all "
                    "of them are known in advance, add `before: false`."
                )

    def known_rows(self, table: SideTable, scope: Scope) -> np.ndarray:
        """How many of the table's rows precede each row."""
        index = table.index(self.pairs_, scope.pooled)
        groups = index.of_rows(scope.pooled)
        cutoffs = replace(self.timing_, overrun=None).cutoffs(scope.pooled, scope.timeline)
        return table.log(index, self.timing_).up_to(groups, cutoffs).sizes
