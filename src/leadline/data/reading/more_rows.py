"""Other tables, from files or DataFrames, read as train was."""

import copy
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from leadline.artifacts.tables import Schema, read_schema
from leadline.config.data import ColumnType
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.data.reading.cells import Cells
from leadline.data.reading.conversion import Converter, Spelling
from leadline.data.reading.formats import begins_with_units, read_cells
from leadline.data.reading.header import is_saved_index
from leadline.data.reading.ids import ids_of
from leadline.data.reading.labels import encode_labels, label_columns
from leadline.data.reading.sources import refuse_if_empty
from leadline.data.reading.type_inference import TypeInference
from leadline.data.reading.weights import calculate_weights

EMPTY_TYPES = {"number": "float64", "date": "datetime64[us]", "category": "str", "text": "str"}


def read_new_rows(source: Path | pd.DataFrame, schema: Schema) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows to predict, which need every column of test, and their ids."""
    file = open_like_train(source, schema)
    for name in [*schema.ids, *file_columns(schema)]:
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
    features = [name for name in file_columns(schema) if name not in schema.ids]
    for name in [*label_columns(schema.targets), *features]:
        file.cells.find(name, "which train has")
    weight = schema.weight if schema.weight in file.cells.columns else None
    rows, labels = convert(file, widened), encode_labels(file, schema.targets, weight)
    if schema.weight is not None and weight is None:
        labels[schema.weight] = 1.0
        if formula := file.spelling.weight_formula:
            with suppress(UserError):  # It reads a column that only train has.
                labels[schema.weight] = calculate_weights(formula, rows, schema.targets, labels)
    return rows, labels


def read_side_table(source: Path | pd.DataFrame, key_types: dict[str, ColumnType]) -> pd.DataFrame:
    """A table that the user made, so in UTF-8, with keys that are named and typed as given."""
    known = Spelling(**read_schema().spelling) if layout.TABLES.exists() else Spelling()
    cells = read_cells(source)
    cells.rename_like(key_types)
    for name in key_types:
        cells.find(name, "which it is joined on")
    return infer_types(cells, known, key_types, list(key_types))


def open_side_table(path: Path, schema: Schema) -> pd.DataFrame:
    return convert_side_table(read_cells(path, schema.spelling.get("encoding")), schema)


def convert_side_table(cells: Cells, schema: Schema) -> pd.DataFrame:
    """Columns that train has are named as there, and its categories stay categories."""
    cells.rename_like(schema.columns)
    words = [name for name, kind in schema.columns.items() if kind in ("category", "text")]
    declared: dict[str, ColumnType] = dict.fromkeys(words, "category")
    return infer_types(cells, Spelling(**schema.spelling), declared, schema.ids)


def infer_types(
    cells: Cells, known: Spelling, declared: Mapping[str, ColumnType], keys: list[str]
) -> pd.DataFrame:
    refuse_if_empty(cells)
    if begins_with_units(cells):
        print(f"{cells.path}: the first row names units, and is left out.", file=sys.stderr)
        below = {name: column[1:] for name, column in cells.columns.items()}
        cells = replace(cells, columns=below, rows=cells.rows - 1)
    file = Converter(cells, Spelling(dict(known.decimals), known.date_order))
    names = [name for name in cells.columns if name in keys or not is_saved_index(name)]
    # params.yaml cannot type these columns, so unparsable cells must not stop the run.
    inference = TypeInference([file], declared, settles=True)
    [table] = inference.convert(names)
    for name, reason in inference.settled.items():
        print(f"{cells.path}: '{name}' is a {inference.types[name]} ({reason}).", file=sys.stderr)
    return table


def open_like_train(source: Path | pd.DataFrame, schema: Schema) -> Converter:
    spelling = Spelling(**copy.deepcopy(schema.spelling))
    cells = read_cells(source, spelling.encoding, has_header=None if spelling.headers else True)
    refuse_if_empty(cells)
    for names in spelling.headers:
        if not cells.has_header and len(names) == len(cells.columns):
            cells.rename(names)
    labels = [*label_columns(schema.targets), *filter(None, [schema.weight])]
    cells.rename_like([*schema.ids, *schema.columns, *labels])
    return Converter(cells, spelling)


def file_columns(schema: Schema) -> list[str]:
    """The schema's columns, without those that the reader adds beside mixed ones."""
    added = schema.spelling.get("mixed", {}).values()
    return [name for name in schema.columns if name not in added]


def convert(file: Converter, schema: Schema) -> pd.DataFrame:
    file.learn_date_order(name for name, kind in schema.columns.items() if kind == "date")
    mixed = {added: name for name, added in file.spelling.mixed.items()}
    columns = {}
    for name, kind in schema.columns.items():
        if mixed.get(name) in file.cells.columns:
            columns[name] = file.words_of(mixed[name])
        elif name not in file.cells.columns:
            columns[name] = pd.Series(index=range(file.cells.rows), dtype=EMPTY_TYPES[kind])
        elif name in schema.ids and kind == "number":
            # New rows may be named in any way, and need not be numbered as train's were.
            columns[name] = file.parse(name, kind).values
        else:
            columns[name] = file.convert(name, kind)
    return file.frame(columns)
