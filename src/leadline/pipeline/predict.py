"""The submitted ensemble, applied to new rows."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from leadline.artifacts.folds import read_folds
from leadline.artifacts.parquet import read_frame
from leadline.artifacts.results import fitted_path, read_fitted, read_result
from leadline.artifacts.tables import read_schema, read_tables, read_task
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.outputs import refuse_to_replace_input
from leadline.core.stage import read_plan
from leadline.data.reading.more_rows import read_new_rows
from leadline.data.submission.writing import write_submission
from leadline.ensemble.evaluation import read_evaluation
from leadline.features.featurize import load_recipe
from leadline.features.recipe import Pool, replay, stack
from leadline.features.scaling import Scale, read_scales
from leadline.features.step import Labels
from leadline.models.matrix import Matrix
from leadline.models.training.training_data import scaled
from leadline.validation.folds import FULL_REFIT


def predict_file(file: Path, out: Path) -> int:
    """Write the answers as a submission holds them, and return how many there are."""
    refuse_to_replace_input(out, file)
    rows, ids = read_new_rows(file, read_schema())
    write_predictions(rows, ids, out)
    return len(rows)


def write_predictions(rows: pd.DataFrame, ids: pd.DataFrame, out: Path) -> None:
    ensemble, task = read_evaluation().ensemble, read_task(read_plan("submit")["metric"])
    check_runnable(list(ensemble.shares))
    features_of = cache(lambda recipe: NewFeatures(recipe, rows))

    def predict_with(model: str) -> np.ndarray:
        features, total = features_of(read_plan("train", model)["model"]["recipe"]), np.zeros(1)
        for split, share in read_result(model).shares.items():
            total = total + share * read_fitted(model, split).predict(features.matrix(split))
        # As if stored and read back.
        return task.scorers[0].to_working_scale(task.scorers[0].to_natural_scale(total))

    prediction = ensemble.predict(task, {model: predict_with(model) for model in ensemble.shares})
    answers, sample = ensemble.answers(task, prediction), read_frame(layout.SAMPLE)
    whole_numbers = ensemble.rules[0].whole_numbers
    write_submission(
        out,
        task.scorers,
        answers,
        ids,
        sample,
        whole_numbers,
        match_rows=False,
        prediction=prediction,
    )


class NewFeatures:
    """A saved recipe, applied to new rows.

    They take test's place in the pool, if a step looks at other rows or at their history.
    """

    def __init__(self, name: str, rows: pd.DataFrame) -> None:
        self.recipe, self.scales, self.count = load_recipe(name), read_scales(name), len(rows)
        settings = read_plan("featurize", name)["validation"]
        validation, steps = settings and Validation(**settings), self.recipe.steps
        self.pool = None
        if any(s.looks_across_rows for s in steps) or (validation and validation.scheme == "time"):
            tables = replace(read_tables(), test=rows)
            self.pool = Pool.gather(tables, read_folds(), steps, validation)
        given = self.pool.rows if self.pool else stack(read_schema(), [rows])
        self.shared = replay(self.recipe.shared, given, self.labels(FULL_REFIT))

    def labels(self, split: str) -> Labels | None:
        return self.pool.labels_of(self.pool.folds.by_name[split]) if self.pool else None

    def matrix(self, split: str) -> Matrix:
        rows = replay(self.recipe.fitted.get(split, []), self.shared, self.labels(split))
        table = self.recipe.finish(rows.tail(self.count))
        return scaled(Matrix.of(table), self.scales.get(split, Scale()))


def check_runnable(members: list[str]) -> None:
    if kept := [name for name in members if name not in read_plan("evaluate")["models"]]:
        raise UserError(
            f"The submission uses {listing(kept)}, of which only predictions were kept, so it "
            "cannot be applied to new rows. In params.yaml, list the models that can run under "
            "blend.members, or name one as submit.model, and run again."
        )
    for model in members:
        if not all(fitted_path(model, split).exists() for split in read_result(model).shares):
            raise UserError(
                f"{model} was not saved, as training.save_models is false in params.yaml. "
                "Set it to true, and run again."
            )
