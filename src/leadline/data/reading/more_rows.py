"""Other files, read as train was."""

import copy
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from leadline.artifacts.tables import Schema, read_schema
from leadline.config.data import ColumnType
from leadline.core import layout
from leadline.data.reading.cells import Cells
from leadline.data.reading.conversion import Converter, Spelling
from leadline.data.reading.formats import read_cells
from leadline.data.reading.header import is_saved_index
from leadline.data.reading.ids import ids_of
from leadline.data.reading.ingestion import refuse_if_empty
from leadline.data.reading.labels import encode_labels
from leadline.data.reading.type_inference import TypeInference

EMPTY_TYPES = {"number": "float64", "date": "datetime64[us]", "category": "str", "text": "str"}


def read_new_rows(path: Path, schema: Schema) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows to predict, which need every column of test, and their ids."""
    file = open_like_train(path, schema)
    for name in [*schema.ids, *schema.columns]:
        file.cells.find(name, "which test has")
    return convert(file, schema), ids_of(file.cells, schema.ids, must_be_unique=False)


def read_extra_rows(
    path: Path, schema: Schema, ties: dict[str, ColumnType] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """More rows to train on, and their labels. They may lack the ids, and the weight, then 1.

    `ties` are the columns that validation splits by, which test may lack and so may these rows.
    """
    widened = replace(schema, columns=(ties or {}) | schema.columns)
    file = open_like_train(path, widened)
    targets = [target.name for target in schema.targets]
    for name in [*targets, *(name for name in schema.columns if name not in schema.ids)]:
        file.cells.find(name, "which train has")
    weight = schema.weight if schema.weight in file.cells.columns else None
    labels = encode_labels(file, schema.targets, weight)
    if schema.weight is not None and weight is None:
        labels[schema.weight] = 1.0
    return convert(file, widened), labels


def read_side_table(path: Path, key_types: dict[str, ColumnType]) -> pd.DataFrame:
    """A table to join, its keys named and typed as given."""
    cells = read_cells(path)
    refuse_if_empty(cells)
    cells.rename_like(key_types)
    for name in key_types:
        cells.find(name, "which it is joined on")
    known = Spelling(**read_schema().spelling) if layout.TABLES.exists() else Spelling()
    file = Converter(cells, Spelling(known.decimals, known.date_order))
    names = [name for name in cells.columns if name in key_types or not is_saved_index(name)]
    # params.yaml cannot type these columns, so unparsable cells must not stop the run.
    inference = TypeInference([file], key_types, settles=True)
    [table] = inference.convert(names)
    for name, reason in inference.settled.items():
        print(f"{path}: '{name}' is read as a {inference.types[name]} ({reason}).", file=sys.stderr)
    return table


def open_side_table(path: Path, schema: Schema) -> pd.DataFrame:
    return convert_side_table(read_cells(path), schema)


def convert_side_table(cells: Cells, schema: Schema) -> pd.DataFrame:
    """Columns that train has are named as there, and its categories stay categories."""
    refuse_if_empty(cells)
    cells.rename_like(schema.columns)
    declared: dict[str, ColumnType] = {
        name: "category"
        for name, kind in schema.columns.items()
        if kind in ("category", "text") and name in cells.columns
    }
    known = Spelling(**schema.spelling)
    file = Converter(cells, Spelling(dict(known.decimals), known.date_order))
    names = [name for name in cells.columns if name in schema.ids or not is_saved_index(name)]
    # params.yaml cannot type these columns, so unparsable cells must not stop the run.
    inference = TypeInference([file], declared, settles=True)
    [table] = inference.convert(names)
    for name, reason in inference.settled.items():
        print(f"{cells.path}: '{name}' is a {inference.types[name]} ({reason}).", file=sys.stderr)
    return table


def open_like_train(path: Path, schema: Schema) -> Converter:
    cells = read_cells(path)
    refuse_if_empty(cells)
    labels = [*(target.name for target in schema.targets), *filter(None, [schema.weight])]
    cells.rename_like([*schema.ids, *schema.columns, *labels])
    return Converter(cells, Spelling(**copy.deepcopy(schema.spelling)))


def convert(file: Converter, schema: Schema) -> pd.DataFrame:
    file.learn_date_order(name for name, kind in schema.columns.items() if kind == "date")
    columns = {}
    for name, kind in schema.columns.items():
        if name not in file.cells.columns:
            columns[name] = pd.Series(index=range(file.cells.rows), dtype=EMPTY_TYPES[kind])
        elif name in schema.ids and kind == "number":
            # New rows may be named in any way, and need not be numbered as train's were.
            columns[name] = file.parse(name, kind).values
        else:
            columns[name] = file.convert(name, kind)
    return file.frame(columns)
