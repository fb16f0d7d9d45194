"""The competition's files as typed tables."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Schema, Tables
from leadline.config.data import Data, StatedType
from leadline.core.errors import UserError, listing
from leadline.core.names import as_list, find_column, match_column
from leadline.data.reading.cells import Cells, name_rows
from leadline.data.reading.conversion import Converter, Spelling
from leadline.data.reading.delimited import SEPARATORS
from leadline.data.reading.formats import text_frame
from leadline.data.reading.header import is_saved_index
from leadline.data.reading.ids import ids_of, locate, spell_id
from leadline.data.reading.labels import encode_labels
from leadline.data.reading.sources import Read, open_sources
from leadline.data.reading.targets import find_targets
from leadline.data.reading.type_inference import TypeInference
from leadline.data.reading.weights import (
    FORMULA_WEIGHT,
    calculate_weights,
    check_formula,
    is_formula,
)
from leadline.data.submission.rows import mark_train_rows


@dataclass
class Ingested:
    tables: Tables
    sample: pd.DataFrame  # All text. It has no columns when there is no sample.
    settled: dict[str, str]  # See TypeInference.


def ingest(data: Data, read: Read | None = None, settles: bool = False) -> Ingested:
    sources = open_sources(data, read)
    train, test, labelled = sources.train, sources.test, sources.labelled
    ids, names = find_columns(data, "id", test), find_columns(data, "target", labelled)
    formula = find_formula(data, labelled)
    weights = [] if formula else find_columns(data, "weight", labelled)
    refuse_overlap([*ids, *names, *weights])
    sample = text_frame(sources.sample) if sources.sample else pd.DataFrame()
    if not ids:
        refuse_unnamed_id(test, [name for name in sample if not match_column(name, names)])
    train_ids, test_ids = ids_of(train, ids), ids_of(test, ids)
    if all(name in train.columns for name in ids):
        sample = mark_train_rows(sample, train_ids, test_ids)

    spelling = Spelling(
        decimals=dict.fromkeys(["", " ", *SEPARATORS], data.decimal) if data.decimal else {},
        date_order=data.date_order,
        encoding=data.encoding,
        headers=[list(cells.columns) for cells in (train, test) if not cells.has_header],
        weight_formula=formula,
    )
    files = [Converter(train, spelling), Converter(test, spelling)]
    label_file = files[0] if labelled is train else Converter(labelled, spelling)
    targets = find_targets(label_file, names, data)
    weight = weights[0] if weights else None
    labels = encode_labels(label_file, targets, weight)
    if labelled is not train:
        labels = labels.iloc[label_rows(train, labelled, ids)].reset_index(drop=True)

    columns = [
        name
        for name in train.columns
        if name not in (*names, *weights) and (name in ids or not is_saved_index(name))
    ]
    if not any(name in test.columns for name in columns):
        raise UserError(
            f"{train.path} ({listing(train.columns, 5)}) and {test.path} "
            f"({listing(test.columns, 5)}) have no column in common. If a file has no header, "
            "list it in data.no_header."
        )
    declared = declared_types(data, columns, [*names, *weights], train.path)
    inference = TypeInference(files, declared, ids, settles)
    train_rows, test_rows = inference.convert(columns)
    if formula:
        weight = FORMULA_WEIGHT
        labels[weight] = calculate_weights(formula, train_rows, targets, labels)
        check_formula(labels[weight].to_numpy(), formula, train.path)
    types = {name: inference.types[name] for name in train_rows if name in test_rows}
    schema = Schema(ids, targets, weight, types, asdict(spelling))
    tables = Tables(schema, train_rows, test_rows, train_ids, test_ids, labels)
    return Ingested(tables, sample, inference.settled)


def find_formula(data: Data, labelled: Cells) -> str | None:
    if data.weight is None or match_column(data.weight, labelled.columns):
        return None
    return data.weight if is_formula(data.weight) else None


def refuse_unnamed_id(test: Cells, sample_columns: list[str]) -> None:
    """Rows are matched to the sample by position only where there is no id to match them by."""
    for name in sample_columns:
        if not is_saved_index(name) and match_column(name, test.columns):
            raise UserError(
                f"{test.path} and the sample submission both have '{name}', but params.yaml has "
                f"no data.id. Add `id: {name}`."
            )


def find_columns(data: Data, key: str, cells: Cells) -> list[str]:
    names = as_list(getattr(data, key))
    if key == "target" and not names:
        raise UserError("params.yaml sets data.target to nothing. Name the column to predict.")
    return [find_column(name, cells.columns, f"data.{key}", cells.path) for name in names]


def refuse_overlap(names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise UserError(
                f"params.yaml names '{name}' twice among data.id, data.target and data.weight. "
                "Give each column one role."
            )


def declared_types(
    data: Data, columns: list[str], labels: list[str], train: Path
) -> dict[str, StatedType]:
    for name in data.columns:
        if name not in columns and match_column(name, labels):
            raise UserError(
                f"params.yaml gives '{name}' a type in data.columns, but it is a target or the "
                "weight. Remove it there; data.task says how targets are read."
            )
    return {
        find_column(name, columns, "a key of data.columns", train): kind
        for name, kind in data.columns.items()
    }


def label_rows(train: Cells, labelled: Cells, ids: list[str]) -> np.ndarray:
    """For each train row, its row in the file of labels: by id, if both files have the id."""
    if not ids or any(name not in cells.columns for name in ids for cells in (train, labelled)):
        if shared := [name for name in labelled.columns if name in train.columns]:
            ids = shared
        elif train.rows == labelled.rows:
            return np.arange(train.rows)
        else:
            raise UserError(
                f"{train.path} has {train.rows:,} rows and {labelled.path} has "
                f"{labelled.rows:,}, with no id in common to match them by. Correct data.labels, "
                "or list the files that have no header in data.no_header."
            )
    wanted = ids_of(train, ids)
    rows = locate(wanted, ids_of(labelled, ids))
    if (is_absent := rows < 0).any():
        raise UserError(
            f"{labelled.path} has no label for {name_rows(is_absent)} of {train.path}; the first "
            f"is {listing(ids)} {spell_id(wanted, int(is_absent.argmax()))}. Add the labels, or "
            "remove those rows."
        )
    return rows
