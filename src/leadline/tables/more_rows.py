"""Other files, read as train was."""

from pathlib import Path

import pandas as pd

from leadline.settings.data import ColumnType
from leadline.store.tables import Schema
from leadline.tables.ingestion import encode, infer, typed
from leadline.tables.reading import read_text


def read_new_rows(path: Path, schema: Schema) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = read_text(path)
    return typed(rows, schema.columns), rows[schema.ids]


def read_extra_rows(path: Path, schema: Schema) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = read_text(path)
    return typed(rows, schema.columns), encode(rows, schema.targets, schema.weight)


def read_side_table(path: Path, key_types: dict[str, ColumnType]) -> pd.DataFrame:
    rows = read_text(path)
    return typed(rows, infer(rows) | key_types)
