"""Kept predictions: kept/<name>/, which the user owns and no stage writes."""

import hashlib
from pathlib import Path

from leadline.artifacts.tables import read_ids
from leadline.core import layout
from leadline.core.files import read_json, write_json
from leadline.metrics.task import Task
from leadline.validation.folds import Folds

FORMAT = 1


def basis_of(task: Task, folds: Folds) -> dict[str, str]:
    """What predictions must share to be blended or compared row by row."""
    labels = hashlib.sha256(task.labels.tobytes() + repr(task.prediction_columns).encode())
    test = hashlib.sha256()
    for _, ids in read_ids("test").items():
        test.update("\n".join(ids.tolist()).encode())
    return {
        "labels": labels.hexdigest()[:16],
        "folds": folds.fingerprint(),
        "test rows": test.hexdigest()[:16],
    }


def write_about(folder: Path, source: dict[str, object], basis: dict[str, str]) -> None:
    about = {"format": FORMAT, "source": source, "basis": basis}
    write_json(folder / "about.json", about)


def kept_bases() -> dict[str, dict[str, str]]:
    files = sorted(layout.KEPT.glob("[!.]*/about.json"))
    return {file.parent.name: read_json(file)["basis"] for file in files}
