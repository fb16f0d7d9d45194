"""Adding predictions to kept/: a model's, or those made in a notebook or by a teammate."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from leadline.artifacts.folds import read_folds
from leadline.artifacts.kept import PREDICTION_FILES, fingerprints_of, read_abouts, write_about
from leadline.artifacts.predictions import write_predictions
from leadline.artifacts.tables import read_ids, read_task
from leadline.config.load import load_params
from leadline.config.params import check_name
from leadline.core import layout
from leadline.core.errors import UserError, listing, suggest
from leadline.core.files import write_json, write_text
from leadline.core.names import match_column
from leadline.core.outputs import refuse_to_replace_input
from leadline.core.stage import read_plan
from leadline.data.reading.ingestion import ingest
from leadline.data.reading.more_rows import read_side_table
from leadline.metrics.task import Task
from leadline.validation.folds import Folds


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


def keep_outside(name: str, oof_file: Path, test_file: Path) -> Path:
    task, folds = current_task(), read_folds()
    with new_kept(name, {"files": [oof_file.name, test_file.name]}) as folder:
        oof = read_aligned(oof_file, fold_table(folds), task)
        test = read_aligned(test_file, read_ids("test"), task)
        write_predictions(folder, task, folds, oof, test)
    return layout.KEPT / name


@contextmanager
def new_kept(name: str, source: dict[str, object]) -> Iterator[Path]:
    try:
        check_name(name)
    except ValueError as error:
        raise UserError(str(error)) from error
    if (layout.KEPT / name).exists() or name in read_plan("evaluate")["models"]:
        raise UserError(f"The name '{name}' is taken. Give another with --as.")
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=layout.KEPT) as aside:
        folder = Path(aside, name)
        write_about(folder, source, current_task(), read_folds())
        yield folder
        folder.rename(layout.KEPT / name)


def fingerprint_old_kept() -> None:
    """The first release noted only the rows' ids. Tie its kept predictions to today's rows."""
    if old := {name: about for name, about in read_abouts().items() if "columns" not in about}:
        # A clone may not have its data yet.
        with suppress(UserError):
            columns = fingerprints_of(ingest(load_params().data).tables)
            for name, about in old.items():
                write_json(layout.KEPT / name / "about.json", about | {"columns": columns})


def fold_table(folds: Folds) -> pd.DataFrame:
    """A row for each out-of-fold prediction: its id, its repeat if there are several, its fold."""
    table = read_ids("train").iloc[folds.oof_rows].reset_index(drop=True)
    for key in ["repeat", "fold"] if len(folds.assignment) > 1 else ["fold"]:
        table[key] = np.array([getattr(split, key) for split in folds.splits])[folds.oof_splits]
    return table


def export_folds(out: Path) -> list[str]:
    """Returns the names that the prediction columns must have."""
    refuse_to_replace_input(out)
    write_text(out, fold_table(read_folds()).to_csv(index=False, lineterminator="\n"))
    return current_task().prediction_columns


def read_aligned(file: Path, wanted: pd.DataFrame, task: Task) -> np.ndarray:
    """The file's predictions in the order of `wanted`, whose ids and folds it must have."""
    types = {name: "category" if wanted[name].dtype == "str" else "number" for name in wanted}
    given = read_side_table(file, types)  # type: ignore[arg-type]
    keys = [name for name in wanted if name != "fold"]
    index = pd.MultiIndex.from_frame(given[keys])
    if index.has_duplicates:
        twice = given.loc[index.duplicated(), keys[0]]
        raise UserError(f"{file} has {keys[0]} {listing(twice)} more than once. Keep one row each.")
    found = index.get_indexer(pd.MultiIndex.from_frame(wanted[keys]))
    if (found < 0).any():
        absent = wanted.loc[found < 0, keys[0]]
        raise UserError(f"{file} has no row for {keys[0]} {listing(absent)}. Predict every row.")
    given = given.iloc[found].reset_index(drop=True)
    if "fold" in wanted and (moved := given["fold"] != wanted["fold"]).any():
        raise UserError(
            f"{file} has {keys[0]} {listing(wanted.loc[moved, keys[0]])} in other folds than this "
            "workspace, so blending it would leak. Train on the folds from `leadline folds`."
        )
    values = np.column_stack([numbers_of(file, given, name) for name in task.prediction_columns])
    for scorer, span in task.spans():
        shares = values[:, span]
        off = (
            (shares < 0).any()
            or (shares > 1).any()
            or (span.stop - span.start > 1 and not np.allclose(shares.sum(axis=1), 1, atol=0.01))
        )
        if scorer.target.classifies and off:
            raise UserError(
                f"{file} must give probabilities of {scorer.target.name}, from 0 to 1. "
                "Those of several classes must add up to 1."
            )
    return task.scorers[0].to_working_scale(values)


def numbers_of(file: Path, table: pd.DataFrame, name: str) -> np.ndarray:
    # A class's column may go by the class alone, as in a submission.
    column = match_column(name, table.columns) or match_column(
        name.partition("=")[2], table.columns
    )
    if column is None:
        raise UserError(f"{file} has no column '{name}'. {suggest(name, table.columns)}")
    values = pd.to_numeric(table[column], errors="coerce").to_numpy(float)
    if (bad := ~np.isfinite(values)).any():
        raise UserError(f"{file} has {table[column][bad].iloc[0]!r} in '{column}'. Give a number.")
    return values
