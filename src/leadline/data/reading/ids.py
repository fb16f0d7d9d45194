"""Ids: text as typed, which names each row once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.core.errors import UserError, listing
from leadline.data.reading.cells import Cells, Column, name_rows
from leadline.data.reading.formats import text_frame
from leadline.data.reading.numbers import cast

# The id column of a competition that has none.
ROW_NUMBER = "(row)"
# pandas may save 892 as 892.0, and a day as its midnight.
IDLE_ENDING = r"^(-?\d+)[.,]0+$|^([\d-]{10})[ T]00:00:00$"


def row_numbers(count: int) -> pd.Series:
    return pa.array(np.arange(1, count + 1)).cast(pa.large_string()).to_pandas()


def ids_of(cells: Cells, names: list[str], must_be_unique: bool = True) -> pd.DataFrame:
    """The named columns. A table without them gets its row numbers, from 1."""
    if not names or any(name not in cells.columns for name in names):
        return pd.DataFrame(dict.fromkeys(names or [ROW_NUMBER], row_numbers(cells.rows)))
    ids = text_frame(cells, names)
    if (is_blank := (ids == "").all(axis="columns").to_numpy()).any():
        raise UserError(
            f"{cells.path} has no {listing(names)} in {name_rows(is_blank)}. Fill in each id, or "
            "remove rows that are not data."
        )
    if must_be_unique and not is_unique(ids):
        row = int(ids.duplicated().argmax())
        same = (ids == ids.iloc[row]).all(axis="columns").to_numpy()
        raise UserError(
            f"{cells.path} has the {listing(names)} {spell_id(ids, row)} more than once "
            f"({name_rows(same)}). Remove the repeats, or list in data.id all the "
            "columns that identify a row."
        )
    return ids


def is_unique(ids: pd.DataFrame) -> bool:
    text = joined(ids)
    # Sorting numbers is quicker than hashing text, but can only say yes: 7 and 07 are two ids.
    values = cast(text) if cast(text[:100]) is not None else None
    if values is not None and ((ordered := np.sort(values))[1:] > ordered[:-1]).all():
        return True
    return len(pc.unique(text)) == len(ids)


def joined(ids: pd.DataFrame, separator: str = "\x1f") -> Column:
    """One string for each row's id."""
    parts = [pa.array(ids[name], pa.large_string()) for name in ids]
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*parts, pa.scalar(separator, pa.large_string()))


def locate(wanted: pd.DataFrame, among: pd.DataFrame) -> np.ndarray:
    """The position in `among` of each wanted id, or -1."""
    found = positions(wanted, among)
    if (found < 0).any():
        return np.where(found < 0, positions(shortened(wanted), shortened(among)), found)
    return found


def shortened(ids: pd.DataFrame) -> pd.DataFrame:
    return ids.apply(lambda column: column.str.replace(IDLE_ENDING, r"\1\2", regex=True))


def positions(wanted: pd.DataFrame, among: pd.DataFrame) -> np.ndarray:
    return pc.index_in(joined(wanted), joined(among)).fill_null(-1).to_numpy()


def spell_id(ids: pd.DataFrame, row: int) -> str:
    return repr(", ".join(ids.iloc[row])[:80])
