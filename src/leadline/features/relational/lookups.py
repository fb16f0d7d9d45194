"""Taking one row of a side table for each key."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.core.errors import UserError, listing
from leadline.data.columns import spell
from leadline.features.relational.keys import KeyIndex, is_lopsided, shares_of
from leadline.features.relational.side_table import SideTable, taken
from leadline.features.relational.timing import Timing


@dataclass
class MatchedRows:
    table: SideTable
    index: KeyIndex
    columns: list[str]
    positions: np.ndarray  # Of each row's match, or -1.

    def known_by(self, timing: Timing, cutoffs: np.ndarray) -> dict[str, object]:
        """The columns, less the rows and the dates that come after each cutoff."""
        if timing.row is None:
            return taken(self.table.rows, self.columns, self.positions)
        # A row with no date at all is taken to have always been there.
        exists = ~(self.table.known_at(timing)[self.positions] > cutoffs)
        new: dict[str, object] = {}
        for name in self.columns:
            is_known = exists
            if self.table.awaited(timing, [name]):
                is_known = self.table.known_at(timing, [name])[self.positions] <= cutoffs
            new |= taken(self.table.rows, [name], np.where(is_known, self.positions, -1))
        return new

    def refuse_repeated_keys(self) -> None:
        """Rows that say the same twice do no harm."""
        groups, keys = pd.Series(self.index.of_table), list(self.index.pairs.values())
        repeats = groups.duplicated(keep=False) & (groups >= 0)
        distinct = self.table.rows.loc[repeats, keys + self.columns].drop_duplicates()
        if (differs := groups[distinct.index].duplicated()).any():
            raise UserError(
                f"{self.table.name} has several rows where {listing(keys)} is "
                f"{listing(map(spell, distinct.loc[differs, keys].iloc[0]))}. Add `aggregates`, "
                "such as {amount: [sum, mean]} or auto, or choose one row with `keep: last`."
            )

    def refuse_columns_that_test_lacks(self, rows: pd.DataFrame, labelled: int) -> None:
        for name in self.columns:
            is_filled = np.append(self.table.rows[name].notna(), False)[self.positions]
            is_uneven = is_lopsided(is_filled, rows[list(self.index.pairs)], labelled)
            if is_uneven and is_filled[:labelled].mean() > is_filled[labelled:].mean():
                raise UserError(
                    f"{self.table.name} has '{name}' for {shares_of(is_filled, labelled)}, so "
                    "models would lean on what test lacks. List the others under `columns`."
                )
