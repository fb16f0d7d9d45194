"""DataFrames as a download: parquet files, and the options that keep what their dtypes say."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from leadline.core.errors import UserError
from leadline.data.reading.columnar import column_name, table_of
from leadline.project.survey.keys import TARGET_NAMES

ROLES = {"train": "train", "test": "test", "sample": "sample_submission", "labels": "labels"}


def save_tables(
    folder: Path, given: dict[str, Any], others: Mapping[str, pd.DataFrame]
) -> dict[str, Any]:
    """Write the tables among `given` into `folder`, and return the options for a survey of it."""
    options = dict(given)
    for key in {"target", "id", "classes"} & set(given):
        is_several = pd.api.types.is_list_like(given[key])
        options[key] = [column_name(name) for name in (given[key] if is_several else [given[key]])]
    for role, stem in ROLES.items():
        if role in given:
            parts = given[role] if isinstance(given[role], list | tuple) else [given[role]]
            stems = [stem] if len(parts) == 1 else [f"{stem}_{n + 1}" for n in range(len(parts))]
            names = [
                save(part, folder / each, role) for part, each in zip(parts, stems, strict=True)
            ]
            options[role] = names[0] if len(names) == 1 else names
    for name, frame in others.items():
        if not re.fullmatch(r"\w[\w -]*", name) or name in ROLES.values():
            raise UserError(
                f"'{name}' cannot name a table. Use another word of letters and digits."
            )
        save(frame, folder / name, "tables")
    options.setdefault("no_sample", "sample" not in given)
    if isinstance(given["train"], pd.DataFrame):
        options = implied_options(given["train"], given.get("test"), options) | options
    return options


def save(table: object, stem: Path, role: str) -> str:
    if isinstance(table, pd.Series):
        table = table.to_frame("target" if table.name is None else table.name)
    if isinstance(table, pd.DataFrame):
        pq.write_table(table_of(table), file := stem.with_name(f"{stem.name}.parquet"))
    elif isinstance(table, str | os.PathLike) and (path := Path(table).expanduser()).is_file():
        shutil.copyfile(path, file := stem.with_name(stem.name + "".join(path.suffixes[-2:])))
    else:
        raise UserError(f"--{role} must be a DataFrame or a file, but is {str(table)[:60]!r}.")
    return file.name


def implied_options(train: pd.DataFrame, test: object, options: dict[str, Any]) -> dict[str, Any]:
    columns = {column_name(name): values for name, values in train.items()}
    targets, implied = options.get("target", []), {}
    if isinstance(test, pd.DataFrame):
        shared = {column_name(name) for name in test} & set(columns)
        targets = targets or [
            name for name in columns if name not in shared or test[columns[name].name].isna().all()
        ]
    else:
        shared = set(columns) - TARGET_NAMES
        targets = targets or [name for name in columns if name not in shared]
    indexes = [frame.index for frame in (train, test) if isinstance(frame, pd.DataFrame)]
    if all(
        None not in index.names and index.is_unique and index.names == train.index.names
        for index in indexes
    ) and not options.get("sample"):
        implied["id"] = [column_name(name) for name in train.index.names]
    kind = columns[targets[0]].dtype if len(targets) == 1 and targets[0] in columns else None
    if isinstance(kind, pd.CategoricalDtype) and kind.ordered:
        implied["classes"] = [str(label) for label in kind.categories]
    features = shared - {*targets, options.get("weight"), *options.get("test_flag", ())}
    categories = {
        name: "category"
        for name, values in columns.items()
        if name in features and is_category(values)
    }
    options["columns"] = categories | dict(options.get("columns", {}))
    return implied


def is_category(values: pd.Series) -> bool:
    """Whether the dtype says so where the cells would not: digits that are held as text."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return True
    filled = values.dropna()
    is_text = pd.api.types.infer_dtype(filled) == "string" and len(filled) > 0
    return is_text and bool(filled.str.isdecimal().all())
