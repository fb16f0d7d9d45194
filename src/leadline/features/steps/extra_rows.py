"""The step that brings in more labelled rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Gt

from leadline.artifacts.tables import EXTRA_WEIGHT, Tables
from leadline.config.data import ColumnType
from leadline.config.validation import Validation
from leadline.core.errors import UserError
from leadline.core.names import as_list
from leadline.core.text import counted
from leadline.data.columns import is_date, is_number, pick, with_columns
from leadline.features.relational.copies import find_copies
from leadline.features.step import Step
from leadline.validation.folds import NO_PEER


@dataclass
class AddRows(Step):
    """Add labelled rows that train, each counting `weight` times, and are never scored.

    The recipe appends them before its first step runs, wherever this one stands. So that they show
    no model what it is scored on, copies of train's rows are left out, and a fold does not train on
    rows of the groups or the times that it scores. The column `flag` is 1 in these rows, else 0.
    """

    path: str
    flag: str | None = None
    weight: Annotated[float, Gt(0)] = 1

    @property
    def looks_across_rows(self) -> bool:  # type: ignore[override]
        """It knows its own rows by their place among all of them."""
        return self.flag is not None

    def read(
        self, tables: Tables, validation: Validation | None, start: int = 0
    ) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
        """The new rows, their labels, and their peers in train (see `Folds.with_extra_rows`).

        `start` is the position that the first of them will have among the recipe's rows.
        """
        from leadline.data.reading.more_rows import read_extra_rows
        from leadline.validation.ties import peers_in_train

        path, schema, train = Path(self.path), tables.schema, tables.train
        ties = [validation.column, *as_list(validation.within)] if validation else []
        types = {name: type_of(train[name]) for name in pick(train, list(filter(None, ties)))}
        rows, labels = read_extra_rows(path, schema, types)
        peers = np.full(len(rows), NO_PEER)
        if validation:
            peers = peers_in_train(validation, train, rows, path)
        if self.weight != 1:
            labels[EXTRA_WEIGHT] = float(self.weight)
        compared = [name for name in schema.columns if [name] != schema.ids]
        # With nothing but an id to go by, that is what tells rows apart.
        is_new = ~find_copies(rows, train, compared or schema.ids)
        self.own_rows_ = slice(start, start + is_new.sum())
        self.summary_ = (
            f"{path} adds {counted(is_new.sum(), 'row')}. "
            f"Left out as copies of train's: {np.count_nonzero(~is_new):,}."
        )
        return rows[is_new], labels[is_new], peers[is_new]

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        if self.flag is None:
            return rows
        if self.flag in rows:
            raise UserError(f"there is already a column '{self.flag}'. Give `flag` another name.")
        flags = np.zeros(len(rows))
        flags[self.own_rows_] = 1
        return with_columns(rows, {self.flag: flags})


def type_of(values: pd.Series) -> ColumnType:
    return "number" if is_number(values) else "date" if is_date(values) else "category"
