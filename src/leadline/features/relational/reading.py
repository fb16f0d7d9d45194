"""Side tables are parsed once, by a stage of their own, and then read as parquet."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.artifacts.tables import Schema, read_schema
from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.data.columns import as_text, standardised
from leadline.data.reading.cells import loose
from leadline.features.groups import keys_of


def stored_path(path: str) -> Path:
    name = hashlib.sha256(Path(path).as_posix().encode()).hexdigest()[:16]
    return layout.SIDE_TABLES / f"{name}.parquet"


def store_side_tables(paths: list[str]) -> None:
    for path in paths:
        write_frame(stored_path(path), parse(path))


def workspace_schema() -> Schema:
    """Outside a workspace, an empty one."""
    return read_schema() if layout.TABLES.exists() else Schema([], [], None, {}, {})


def parse(path: str) -> pd.DataFrame:
    from leadline.data.reading.more_rows import open_side_table

    return open_side_table(Path(path), workspace_schema())


def read_table(path: str) -> pd.DataFrame:
    return read_frame(stored) if (stored := stored_path(path)).exists() else parse(path)


def file_stamp(path: str) -> tuple[object, ...]:
    """What changes whenever `read_table` would give something else."""
    file = stored if (stored := stored_path(path)).exists() else Path(path)
    status = file.stat() if file.exists() else None
    return file.resolve(), status and (status.st_ino, status.st_size, status.st_ctime_ns)


def stack_parts(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One table from files with the same columns, such as train's and test's.

    Rows that an earlier file has are left out.
    """
    (first_path, first), *others = parts.items()
    tables, spelled = [first], {loose(name): name for name in first}
    for path, part in others:
        tables.append(part.rename(columns=lambda n: n if n in first else spelled.get(loose(n), n)))
        if differing := sorted(set(first) ^ set(tables[-1])):
            raise UserError(
                f"only one of {first_path} and {path} has {listing(differing)}, so they cannot be "
                "stacked. Give them the same columns, or a step each."
            )
    columns = {name: stack_column([table[name] for table in tables]) for name in first}
    stacked = pd.DataFrame(columns, copy=False)
    if not others:
        return stacked
    # A customer who is in both train and test may have their history in both files.
    files = pd.Series(np.repeat(np.arange(len(tables)), list(map(len, tables))))
    is_new = files == files.groupby(keys_of(stacked, list(stacked))).transform("min")
    return stacked if is_new.all() else stacked[is_new].reset_index(drop=True)


def stack_column(parts: list[pd.Series]) -> pd.Series:
    if len(parts) > 1:
        # A part with no values at all was read as numbers.
        kinds = {part.dtype for part in parts if part.notna().any()}
        kind = kinds.pop() if len(kinds) == 1 else None
        parts = [(as_text(part) if kind is None else part).astype(kind or "str") for part in parts]
        return standardised(pd.concat(parts, ignore_index=True))
    return standardised(parts[0])
