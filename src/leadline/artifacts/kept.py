"""Kept predictions: kept/<name>/, which the user owns and no stage writes."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables, read_ids, read_tables
from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.files import read_json, write_json
from leadline.metrics.task import Task
from leadline.validation.folds import Folds

FORMAT = 1
PREDICTION_FILES = ("oof.parquet", "test.parquet")

# By side and column: its type, a hash of its values, and a hash of which values are equal.
Fingerprints = dict[str, dict[str, list[str]]]


def basis_of(task: Task, folds: Folds) -> dict[str, str]:
    """What predictions must share to be blended or compared row by row."""
    test_ids = "".join("\n".join(ids.tolist()) for _, ids in read_ids("test").items())
    return {
        "labels": short_hash(task.labels.tobytes() + repr(task.prediction_columns).encode()),
        "folds": folds.fingerprint(),
        "test rows": short_hash(test_ids.encode()),
    }


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def fingerprints_of(tables: Tables) -> Fingerprints:
    """By column, so that adding a column to the files, or retyping one, is no change of rows."""
    names = [name for name in tables.schema.columns if name not in tables.schema.ids]
    sides = {"train": tables.train, "test": tables.test}
    return {side: {name: fingerprint(rows[name]) for name in names} for side, rows in sides.items()}


def fingerprint(column: pd.Series) -> list[str]:
    codes, distinct = pd.factorize(column)
    pattern, kind = codes.astype("<i8").tobytes(), column.dtype.kind
    values = "\0".join(distinct.tolist()).encode() if kind == "O" else np.array(distinct).tobytes()
    return [kind, short_hash(pattern + values), short_hash(pattern)]


def changed_columns(then: dict[str, list[str]], now: dict[str, list[str]]) -> list[str]:
    def differs(name: str) -> bool:
        compared = 1 if then[name][0] == now[name][0] else 2
        return then[name][compared] != now[name][compared]

    common = [name for name in then if name in now]
    return list(filter(differs, common)) if common else list(then)


def write_about(folder: Path, source: dict[str, object], task: Task, folds: Folds) -> None:
    about = {"format": FORMAT, "source": source, "basis": basis_of(task, folds)}
    write_json(folder / "about.json", about | {"columns": fingerprints_of(read_tables())})


def read_abouts() -> dict[str, dict[str, Any]]:
    folders = sorted(file.parent for file in layout.KEPT.glob("[!.]*/about.json"))
    return {folder.name: read_about(folder) for folder in folders}


def read_about(folder: Path) -> dict[str, Any]:
    try:
        about = read_json(folder / "about.json")
        if about["format"] > FORMAT:
            raise UserError(
                f"A newer leadline wrote {folder.as_posix()}. Upgrade this one, or move the folder "
                f"out of {layout.KEPT}."
            )
        is_whole = about["basis"].keys() >= {"labels", "folds", "test rows"}
    except (ValueError, KeyError, TypeError, AttributeError):
        is_whole = False
    if not is_whole or not all((folder / name).is_file() for name in PREDICTION_FILES):
        raise UserError(
            f"{folder.as_posix()} is damaged: it needs {listing(PREDICTION_FILES)} and about.json "
            "as `leadline keep` wrote them. Restore an attempt that has it, or move the folder out "
            f"of {layout.KEPT}."
        )
    return about


def kept_faults(task: Task, folds: Folds) -> dict[str, str | None]:
    """Why each of the kept predictions cannot be used, or None if it can."""
    basis, current = basis_of(task, folds), cache(lambda: fingerprints_of(read_tables()))

    def fault(name: str, about: dict[str, Any]) -> str | None:
        others = [key for key in basis if about["basis"][key] != basis[key]] or [
            f"values in {side}'s {listing(changed, 3)}"
            for side, then in about.get("columns", {}).items()
            if (changed := changed_columns(then, current()[side]))
        ]
        return f"kept/{name} was made with other {' and '.join(others)}" if others else None

    return {name: fault(name, about) for name, about in read_abouts().items()}
