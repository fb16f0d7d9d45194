"""A file's table before its columns have types."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leadline.core.errors import UserError, listing, suggest
from leadline.core.names import match_column, plain

# Text, null where blank. Parquet's numbers and dates keep their type, which spares parsing them.
Column: TypeAlias = pa.ChunkedArray | pa.Array
PROBED_ROWS = 1_000
# Joins the items of a list in JSON or parquet, which then is a cell like any other.
LIST_SEPARATOR = "|"


@dataclass
class Cells:
    path: Path
    columns: dict[str, Column]
    rows: int
    separator: str = ""  # Empty for parquet and workbooks.
    has_header: bool = True

    def find(self, name: str, reason: str) -> str:
        """This file's spelling of a column that it must have."""
        if (found := match_column(name, self.columns)) is None:
            raise UserError(
                f"{self.path} has no column '{name}', {reason}. " + suggest(name, self.columns)
            )
        return found

    def rename(self, names: list[str]) -> None:
        self.columns = dict(zip(names, self.columns.values(), strict=True))

    def rename_like(self, names: Iterable[str]) -> None:
        """Take another table's spelling of names that differ just in case, spaces or dashes."""
        wanted = dict.fromkeys(names)
        absent = by_loose_name(name for name in wanted if name not in self.columns)
        spare = by_loose_name(name for name in self.columns if name not in wanted)
        renames = {spare[key]: name for key, name in absent.items() if key in spare}
        self.columns = {renames.get(name, name): cells for name, cells in self.columns.items()}


def loose(name: str) -> str:
    """R saves `a b` as `a.b`, and other exports as `a_b`."""
    return plain(re.sub(r"[-_.]", " ", name))


def by_loose_name(names: Iterable[str]) -> dict[str, str]:
    """Only the names that no other resembles."""
    keyed = [(loose(name), name) for name in names]
    counts = Counter(key for key, _ in keyed)
    return {key: name for key, name in keyed if counts[key] == 1}


def is_text(column: Column) -> bool:
    return pa.types.is_string(column.type)


def as_text(column: Column) -> Column:
    """Cells without the spaces around them, and null where nothing is left."""
    if pa.types.is_duration(column.type):
        return as_text(as_seconds(column))
    if pa.types.is_timestamp(column.type):
        column = pc.replace_substring_regex(column.cast(pa.string()), r"\.0+$", "")
    elif pa.types.is_floating(column.type):
        # Arrow would write the id 12345678901 as 1.2345678901e+10.
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        whole = column.cast(pa.int64(), safe=False).cast(pa.string())
        column = pc.if_else(is_whole, whole, column.cast(pa.string()))
    # Fixed-width exports pad with NUL.
    trimmed = pc.utf8_trim_whitespace(pc.ascii_trim(column.cast(pa.string()), "\0"))
    return blanked(trimmed, pc.equal(trimmed, ""))


def as_seconds(microseconds: Column) -> Column:
    return pc.divide(microseconds.cast(pa.int64()).cast(pa.float64(), safe=False), 1e6)


def blanked(column: Column, where: Column) -> Column:
    if not pc.any(where).as_py():
        return column
    return pc.if_else(where, pa.scalar(None, column.type), column)


def probe(column: Column) -> Column:
    """Filled cells from all along the column: enough to rule out a type cheaply."""
    filled = column.drop_null()
    if len(filled) <= PROBED_ROWS or isinstance(filled, pa.Array):
        return filled
    # Slices, because `take` would first copy the chunks into one.
    starts = np.linspace(0, len(filled) - PROBED_ROWS // 10, 10).astype(int)
    chunks = [chunk for start in starts for chunk in filled.slice(start, PROBED_ROWS // 10).chunks]
    return pa.chunked_array([pa.concat_arrays(chunks)])


def as_mask(flags: Column) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def name_rows(where: np.ndarray) -> str:
    """Rows as a reader counts them: from 1, below the header."""
    rows = np.flatnonzero(where) + 1
    return f"data {'rows' if len(rows) > 1 else 'row'} {listing(rows, 5)}"


def first_cell(column: Column, where: np.ndarray) -> str:
    return repr(str(column[int(where.argmax())].as_py() or "")[:60])
