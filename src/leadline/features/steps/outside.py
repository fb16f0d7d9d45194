"""Steps that bring in other tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.config.data import ColumnType
from leadline.config.validation import Validation
from leadline.core.errors import UserError, listing
from leadline.core.names import Names, find_column
from leadline.data.columns import is_date, is_number, pick, with_columns
from leadline.features.groups import Groups, keys_of, look_up
from leadline.features.step import FittedStep, Step
from leadline.features.steps.grouped import Statistic, summarise
from leadline.validation.folds import NO_PEER


def types_of(rows: pd.DataFrame, names: list[str]) -> dict[str, ColumnType]:
    return {
        name: "number" if is_number(rows[name]) else "date" if is_date(rows[name]) else "category"
        for name in names
    }


@dataclass
class Join(FittedStep):
    """Add another table's columns by the keys in `by`. Rows with no match get missing values.

    Where the table has several rows for a key, `aggregates` says how to sum them up.
    """

    path: str
    by: Names
    aggregates: dict[str, list[Statistic]] | None = None
    prefix: str = ""
    fit_on: str = field(default="train", init=False)  # type: ignore[assignment]

    def fit(self, rows: pd.DataFrame) -> Self:
        from leadline.data.reading.more_rows import read_side_table

        keys = pick(rows, self.by)
        table = read_side_table(Path(self.path), types_of(rows, keys)).dropna(subset=keys)
        self.groups_, codes = Groups.find(table, keys)
        self.sizes_ = np.bincount(codes)
        if self.aggregates is not None:
            asked = {
                find_column(name, table.columns, "a join's aggregate", self.path): statistics
                for name, statistics in self.aggregates.items()
            }
            self.table_ = pd.DataFrame(summarise(table, codes, asked), range(len(self.groups_)))
        elif len(self.groups_) < len(table):
            repeated = table.loc[table.duplicated(keys), keys].iloc[0]
            raise UserError(
                f"{self.path} has several rows where {listing(keys)} is {listing(repeated)}. "
                "Add `aggregates`, such as {amount: [sum, mean]}."
            )
        else:
            self.table_ = table.drop(columns=keys).reset_index(drop=True)
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        codes = self.groups_.codes(rows)
        matched = self.table_.reindex(codes).set_axis(rows.index)
        if self.aggregates is not None:
            matched[f"{Path(self.path).stem}_rows"] = look_up(self.sizes_, codes, unseen=0)
        matched = matched.add_prefix(self.prefix)
        if taken := [name for name in matched if name in rows]:
            raise UserError(f"{self.path} would replace {listing(taken)}. Give it a `prefix`.")
        return with_columns(rows, dict(matched.items()))


@dataclass
class AddRows(Step):
    """Add labelled rows that train and are never scored.

    The recipe appends them before its first step runs, wherever this one stands. So that they show
    no model what it is scored on, copies of train's rows are left out, and a fold does not train on
    rows of the groups or the times that it scores.
    """

    path: str

    def read(
        self, tables: Tables, validation: Validation | None
    ) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
        """The new rows, their labels, and their peers in train (see `Folds.with_extra_rows`)."""
        from leadline.data.reading.more_rows import read_extra_rows
        from leadline.validation.ties import peers_in_train

        path, schema, train = Path(self.path), tables.schema, tables.train
        ties = (
            pick(train, [*filter(None, (validation.column, validation.within))])
            if validation
            else []
        )
        rows, labels = read_extra_rows(path, schema, types_of(train, ties))
        peers = (
            peers_in_train(validation, train, rows, path)
            if validation
            else np.full(len(rows), NO_PEER)
        )
        compared = [name for name in schema.columns if [name] != schema.ids]
        new = ~np.isin(keys_of(rows, compared), keys_of(train, compared))
        return rows[new], labels[new], peers[new]

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows
