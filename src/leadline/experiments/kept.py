"""Adding predictions to kept/: a model's, or those made in a notebook or by a teammate."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from leadline.artifacts.folds import read_folds
from leadline.artifacts.kept import PREDICTION_FILES, fingerprints_of, read_abouts, write_about
from leadline.artifacts.predictions import write_predictions
from leadline.artifacts.tables import read_task
from leadline.config.data import Data
from leadline.config.params import check_name
from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.files import write_json, write_text
from leadline.core.outputs import refuse_to_replace_input
from leadline.core.stage import read_plan
from leadline.data.reading.ingestion import ingest
from leadline.experiments.lock_file import parse_yaml
from leadline.experiments.outside_predictions import fold_table, read_oof, read_test
from leadline.metrics.task import Task


def current_task() -> Task:
    return read_task(read_plan("evaluate")["metric"])


def keep_model(model: str, name: str | None) -> Path:
    if model not in (models := read_plan("evaluate")["models"]):
        raise UserError(f"params.yaml has no model '{model}'. {suggest(model, models)}")
    numbered = (f"{model}-{number}" for number in itertools.count(1))
    name = name or next(n for n in numbered if n not in models and not (layout.KEPT / n).exists())
    with new_kept(name, read_plan("train", model)["model"]) as folder:
        for file in PREDICTION_FILES:
            shutil.copyfile(layout.MODELS / model / file, folder / file)
    return layout.KEPT / name


def keep_outside(name: str, oof: Any, test: Any) -> Path:
    task, folds = current_task(), read_folds()
    files = [given.name for given in (oof, test) if isinstance(given, Path)]
    with new_kept(name, {"files": files}) as folder:
        write_predictions(folder, task, folds, read_oof(oof, task, folds), read_test(test, task))
    return layout.KEPT / name


@contextmanager
def new_kept(name: str, source: dict[str, object]) -> Iterator[Path]:
    try:
        check_name(name)
    except ValueError as error:
        raise UserError(str(error)) from error
    if (layout.KEPT / name).exists() or name in read_plan("evaluate")["models"]:
        raise UserError(f"The name '{name}' is taken. Give another.")
    layout.KEPT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=layout.KEPT) as aside:
        folder = Path(aside, name)
        write_about(folder, source, current_task(), read_folds())
        yield folder
        folder.rename(layout.KEPT / name)


def fingerprint_old_kept() -> None:
    """The first release noted only the rows' ids. Tie its kept predictions to today's rows."""
    # A clone may not have its data yet. The next run reports that, and any other fault.
    with suppress(UserError, ValueError, KeyError):
        if old := {name: about for name, about in read_abouts().items() if "columns" not in about}:
            data = Data(**parse_yaml(layout.PARAMS.read_bytes())["data"])
            columns = fingerprints_of(ingest(data).tables)
            for name, about in old.items():
                write_json(layout.KEPT / name / "about.json", about | {"columns": columns})


def export_folds(out: Path) -> list[str]:
    """Returns the names that the prediction columns must have."""
    refuse_to_replace_input(out)
    write_text(out, fold_table(read_folds()).to_csv(index=False, lineterminator="\n"))
    return current_task().prediction_columns
