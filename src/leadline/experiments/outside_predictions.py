"""Checking and aligning predictions that were made in a notebook or by a teammate."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leadline.artifacts.tables import read_ids
from leadline.core.errors import UserError, listing, suggest
from leadline.core.names import match_column
from leadline.data.reading.more_rows import read_side_table
from leadline.metrics.task import Task
from leadline.validation.folds import Folds


def fold_table(folds: Folds) -> pd.DataFrame:
    """A row for each out-of-fold prediction: its id, its repeat if there are several, its fold."""
    table = read_ids("train").iloc[folds.oof_rows].reset_index(drop=True)
    for key in ["repeat", "fold"] if len(folds.assignment) > 1 else ["fold"]:
        table[key] = np.array([getattr(split, key) for split in folds.splits])[folds.oof_splits]
    return table


def read_oof(given: Any, task: Task, folds: Folds) -> np.ndarray:
    """From a table with ids and folds, or from an array for each fold."""
    if isinstance(given, Path | pd.DataFrame):
        return read_table(given, "oof", fold_table(folds), task)
    # One array over train's rows could come from any folds, and a blend of it would leak.
    if not isinstance(given, list | tuple) or len(given) != len(folds.splits):
        raise UserError(
            f"oof must be a list with the predictions for each of the {len(folds.splits)} folds, "
            "in the order of `folds()`, or a table with the ids and folds of `fold_table()`."
        )
    sizes = (len(folds.scored_rows(split)) for split in folds.splits)
    return np.vstack(
        [read_array(given[index], f"oof[{index}]", rows, task) for index, rows in enumerate(sizes)]
    )


def read_test(given: Any, task: Task) -> np.ndarray:
    """From a table with ids, or from an array in test's order."""
    if isinstance(given, pd.Series) and given.index.name and len(task.prediction_columns) == 1:
        given = given.to_frame(task.prediction_columns[0])
    if isinstance(given, Path | pd.DataFrame):
        return read_table(given, "test", read_ids("test"), task)
    return read_array(given, "test", len(read_ids("test")), task)


def read_array(given: Any, place: str, rows: int, task: Task) -> np.ndarray:
    columns = task.prediction_columns
    try:
        values = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise UserError(f"{place} must hold numbers: {error}.") from error
    if values.shape == (rows, 2) and len(columns) == 1 and task.scorers[0].target.classifies:
        values = values[:, 1]  # As from predict_proba.
    if values.shape[:1] != (rows,) or values.size != rows * len(columns):
        raise UserError(
            f"{place} has the shape {values.shape}. It needs {rows:,} rows, with a column for each "
            f"of: {listing(columns)}."
        )
    if not np.isfinite(values).all():
        raise UserError(f"{place} has missing or infinite values. Give a number for every row.")
    return on_working_scale(values.reshape(rows, -1), place, task)


def read_table(
    source: Path | pd.DataFrame, side: str, wanted: pd.DataFrame, task: Task
) -> np.ndarray:
    """The predictions in the order of `wanted`, whose ids and folds the table must have."""
    place = str(source) if isinstance(source, Path) else side
    types = {name: "category" if wanted[name].dtype == "str" else "number" for name in wanted}
    given = read_side_table(source, types)  # type: ignore[arg-type]
    keys = [name for name in wanted if name != "fold"]
    index = pd.MultiIndex.from_frame(given[keys])
    if index.has_duplicates:
        twice = given.loc[index.duplicated(), keys[0]]
        raise UserError(
            f"{place} has {keys[0]} {listing(twice)} more than once. Keep one row each."
        )
    found = index.get_indexer(pd.MultiIndex.from_frame(wanted[keys]))
    if (found < 0).any():
        absent = wanted.loc[found < 0, keys[0]]
        raise UserError(f"{place} has no row for {keys[0]} {listing(absent)}. Predict every row.")
    given = given.iloc[found].reset_index(drop=True)
    if "fold" in wanted and (moved := given["fold"] != wanted["fold"]).any():
        raise UserError(
            f"{place} has {keys[0]} {listing(wanted.loc[moved, keys[0]])} in other folds than this "
            "workspace, so blending it would leak. Train on the folds from `leadline folds`."
        )
    values = np.column_stack([numbers_of(place, given, name) for name in task.prediction_columns])
    return on_working_scale(values, place, task)


def numbers_of(place: str, table: pd.DataFrame, name: str) -> np.ndarray:
    # A class's column may go by the class alone, as in a submission.
    column = match_column(name, table.columns) or match_column(
        name.partition("=")[2], table.columns
    )
    if column is None:
        raise UserError(f"{place} has no column '{name}'. {suggest(name, table.columns)}")
    values = pd.to_numeric(table[column], errors="coerce").to_numpy(float)
    if (bad := ~np.isfinite(values)).any():
        raise UserError(f"{place} has {table[column][bad].iloc[0]!r} in '{column}'. Give a number.")
    return values


def on_working_scale(values: np.ndarray, place: str, task: Task) -> np.ndarray:
    for scorer, span in task.spans():
        shares = values[:, span]
        add_up = shares.shape[1] == 1 or np.allclose(shares.sum(axis=1), 1, atol=0.01)
        if scorer.target.classifies and not (add_up and 0 <= shares.min() <= shares.max() <= 1):
            raise UserError(
                f"{place} must give probabilities of {scorer.target.name}, from 0 to 1. "
                "Those of several classes must add up to 1."
            )
    return task.scorers[0].to_working_scale(values)
