"""Ids: text as typed, which names each row once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# The id column of a table that has none. No real column has this name, since names are trimmed.
ROW_NUMBER = " row"
WHOLE_NUMBER = r"^(-?\d+)[.,]0+$"


def row_numbers(count: int) -> pd.Series:
    return pa.array(np.arange(1, count + 1)).cast(pa.string()).to_pandas()


def joined(ids: pd.DataFrame, separator: str = "\x1f") -> pa.ChunkedArray:
    """One string for each row's id."""
    columns = pa.Table.from_pandas(ids, preserve_index=False).columns
    parts = [column.cast(pa.large_string()) for column in columns]
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*parts, pa.scalar(separator, pa.large_string()))


def locate(wanted: pd.DataFrame, among: pd.DataFrame) -> np.ndarray:
    """The position in `among` of each wanted id, or -1."""
    found = positions(wanted, among)
    if (found < 0).any():
        # pandas writes 892 as 892.0 once a column has held a blank.
        whole = [ids.replace(WHOLE_NUMBER, r"\1", regex=True) for ids in (wanted, among)]
        return np.where(found < 0, positions(*whole), found)
    return found


def positions(wanted: pd.DataFrame, among: pd.DataFrame) -> np.ndarray:
    return pc.index_in(joined(wanted), joined(among)).fill_null(-1).to_numpy()


def spell_id(ids: pd.DataFrame, row: int) -> str:
    return "'" + ", ".join(ids.iloc[row]) + "'"
