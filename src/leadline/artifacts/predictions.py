"""Out-of-fold and test predictions, stored alike for models, kept models and the submission.

On disk they carry their rows' ids and are on the target's own scale.
"""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.artifacts.tables import read_ids
from leadline.metrics.task import Task
from leadline.validation.folds import Folds


def write_predictions(
    folder: Path, task: Task, folds: Folds, oof: np.ndarray, test: np.ndarray
) -> None:
    ids = {"oof": read_ids("train").iloc[folds.oof_rows], "test": read_ids("test")}
    for which, prediction in {"oof": oof, "test": test}.items():
        natural = task.scorers[0].to_natural_scale(prediction)
        values = pd.DataFrame(natural, columns=task.prediction_columns)
        frame = pd.concat([ids[which].reset_index(drop=True), values], axis=1)
        write_frame(folder / f"{which}.parquet", frame)


def read_prediction(folder: Path, which: Literal["oof", "test"], task: Task) -> np.ndarray:
    stored = read_frame(folder / f"{which}.parquet", task.prediction_columns)
    return task.scorers[0].to_working_scale(stored.to_numpy(np.float64))
