"""The competition's files as typed tables."""

from pathlib import Path

import pandas as pd

from leadline.core.names import as_list, find_column
from leadline.settings.data import ColumnType, Data
from leadline.store.tables import Schema, Tables
from leadline.tables.reading import read_text
from leadline.task.target import Target


def typed(rows: pd.DataFrame, types: dict[str, ColumnType]) -> pd.DataFrame:
    rows = rows.where(rows != "")
    return pd.DataFrame(
        {
            name: rows[name].astype(float) if kind == "number" else rows[name]
            for name, kind in types.items()
            if name in rows
        }
    )


def infer(rows: pd.DataFrame) -> dict[str, ColumnType]:
    numeric = rows.apply(lambda cells: cells.str.fullmatch(r"(-?[\d.]+(e[-+]?\d+)?)?").all())
    return {name: "number" if numeric[name] else "category" for name in rows}


def encode(rows: pd.DataFrame, targets: list[Target], weight: str | None) -> pd.DataFrame:
    labels = {
        t.name: rows[t.name].map(t.classes.index) if t.classes else rows[t.name] for t in targets
    }
    return pd.DataFrame(labels | ({weight: rows[weight]} if weight else {})).astype(float)


def ingest(data: Data) -> tuple[Tables, pd.DataFrame]:
    train, test = read_text(Path(data.train)), read_text(Path(data.test))
    ids = [find_column(name, test.columns, "data.id", data.test) for name in as_list(data.id)]
    names = [find_column(n, train.columns, "data.target", data.train) for n in as_list(data.target)]
    targets = [
        Target(name, data.task, [] if data.task == "regression" else sorted(set(train[name])))
        for name in names
    ]
    types = infer(train.drop(columns=names + as_list(data.weight))) | data.columns
    schema = Schema(ids, targets, data.weight, {n: k for n, k in types.items() if n in test}, {})
    labels = encode(train, targets, data.weight)
    tables = Tables(schema, typed(train, types), typed(test, types), train[ids], test[ids], labels)
    return tables, read_text(Path(data.sample)) if data.sample else pd.DataFrame()
