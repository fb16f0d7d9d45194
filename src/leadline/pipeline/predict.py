"""The submitted ensemble, applied to new rows, in a workspace or in an exported folder."""

import warnings
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from leadline.artifacts.folds import read_folds
from leadline.artifacts.parquet import read_frame
from leadline.artifacts.results import fitted_path, read_fitted, read_result
from leadline.artifacts.tables import read_schema, read_scorers, read_tables
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.outputs import refuse_to_replace_input
from leadline.core.stage import read_plan
from leadline.data.reading.more_rows import read_new_rows
from leadline.data.submission.writing import write_submission
from leadline.ensemble.evaluation import read_evaluation
from leadline.features.featurize import load_recipe
from leadline.features.recipe import Pool, Recipe, replay, stack
from leadline.features.scaling import Scale, read_scales
from leadline.features.step import Labels
from leadline.metrics.task import Task
from leadline.models.matrix import Matrix
from leadline.models.training.training_data import scaled
from leadline.validation.folds import FULL_REFIT


def predict_file(file: Path, out: Path) -> int:
    """Write the answers as a submission holds them, and return how many there are."""
    refuse_to_replace_input(out, file)
    rows, ids = read_new_rows(file, read_schema())
    write_answers(rows, ids, out)
    return len(rows)


def write_answers(rows: pd.DataFrame, ids: pd.DataFrame, out: Path) -> None:
    task, ensemble, prediction = unlabelled_task(), read_evaluation().ensemble, predict_rows(rows)
    write_submission(
        out,
        task.scorers,
        ensemble.answers(task, prediction),
        ids,
        read_frame(layout.SAMPLE),
        ensemble.rules[0].whole_numbers,
        match_rows=False,
        prediction=prediction,
    )


def predict_rows(rows: pd.DataFrame) -> np.ndarray:
    """The ensemble's probabilities or values, before thresholds and rounding."""
    task, features_of = unlabelled_task(), cache(lambda recipe: NewFeatures(recipe, rows))

    def predict_with(model: str, recipe: str) -> np.ndarray:
        features, total = features_of(recipe), np.zeros(1)
        for split, share in read_result(model).shares.items():
            total = total + share * read_fitted(model, split).predict(features.matrix(split))
        # As if stored and read back.
        return task.scorers[0].to_working_scale(task.scorers[0].to_natural_scale(total))

    with warnings.catch_warnings():
        # Callers see to versions: a workspace allows another patch, and an export checks itself.
        warnings.filterwarnings("ignore", "Trying to unpickle estimator")
        members = {model: predict_with(model, recipe) for model, recipe in recipes_used().items()}
    return read_evaluation().ensemble.predict(task, members)


def unlabelled_task() -> Task:
    """An export may hold no labels, and answers need none."""
    scorers = read_scorers(read_plan("submit")["metric"])
    return Task(scorers, np.empty((0, len(scorers))))


def validation_of(recipe: str) -> Validation | None:
    settings = read_plan("featurize", recipe)["validation"]
    return settings and Validation(**settings)


def needs_train(name: str, recipe: Recipe) -> bool:
    """Whether a step looks at other rows or at their history."""
    validation = validation_of(name)
    in_time = validation is not None and validation.scheme == "time"
    return in_time or any(step.looks_across_rows for step in recipe.steps)


class NewFeatures:
    """A saved recipe, applied to new rows. Where it needs train, they take test's place."""

    def __init__(self, name: str, rows: pd.DataFrame) -> None:
        self.recipe, self.scales, self.count = load_recipe(name), read_scales(name), len(rows)
        self.pool = None
        if needs_train(name, self.recipe):
            tables = replace(read_tables(), test=rows)
            self.pool = Pool.gather(tables, read_folds(), self.recipe.steps, validation_of(name))
        given = self.pool.rows if self.pool else stack(read_schema(), [rows])
        self.shared = replay(self.recipe.shared, given, self.labels(FULL_REFIT))

    def labels(self, split: str) -> Labels | None:
        return self.pool.labels_of(self.pool.folds.by_name[split]) if self.pool else None

    def matrix(self, split: str) -> Matrix:
        rows = replay(self.recipe.fitted.get(split, []), self.shared, self.labels(split))
        table = self.recipe.finish(rows.tail(self.count))
        return scaled(Matrix.of(table), self.scales.get(split, Scale()))


def recipes_used() -> dict[str, str]:
    """The recipe of each of the ensemble's models, which must all have been saved."""
    members = list(read_evaluation().ensemble.shares)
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
    return {model: read_plan("train", model)["model"]["recipe"] for model in members}
