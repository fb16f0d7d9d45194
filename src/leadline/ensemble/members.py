"""Gathering the predictions that could be submitted: the models', and the kept ones."""

from pathlib import Path

import numpy as np

from leadline.artifacts.kept import kept_faults
from leadline.artifacts.predictions import read_prediction
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.metrics.task import Task
from leadline.validation.folds import Folds


def gather(
    models: list[str], task: Task, folds: Folds, named: list[str]
) -> tuple[dict[str, Path], dict[str, np.ndarray]]:
    """Each member's folder and out-of-fold predictions. params.yaml asks for the `named`."""
    folders = {name: layout.MODELS / name for name in models}
    oof = {name: read_prediction(folder, "oof", task) for name, folder in folders.items()}
    for name, fault in kept_faults(task, folds).items():
        if fault:
            if name in named:
                raise UserError(f"{fault}, but params.yaml names it. Remove it there.")
            print(f"  {fault}, so it is left out.")
            continue
        prediction = read_prediction(layout.KEPT / name, "oof", task)
        # While its model is unchanged, a kept copy adds nothing and would block `predict`.
        if name in named or not any(np.array_equal(prediction, oof[model]) for model in models):
            folders[name], oof[name] = layout.KEPT / name, prediction
    return folders, oof
