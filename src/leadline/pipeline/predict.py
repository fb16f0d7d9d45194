"""The submitted entry, applied to new rows."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from leadline.artifacts.parquet import read_frame
from leadline.artifacts.results import fitted_path, read_fitted, read_result
from leadline.artifacts.tables import read_rows, read_schema, read_task
from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.outputs import refuse_to_replace_input
from leadline.core.stage import read_plan
from leadline.data.reading.more_rows import read_new_rows
from leadline.data.submission.writing import write_submission
from leadline.ensemble.evaluation import read_evaluation
from leadline.features.featurize import load_recipe
from leadline.features.recipe import Recipe, stack, transform
from leadline.features.scaling import Scale, read_scales
from leadline.features.steps.custom import Custom
from leadline.models.matrix import Matrix
from leadline.models.training.training_data import scaled


def predict_file(file: Path, out: Path) -> int:
    """Write the answers as a submission holds them, and return how many there are."""
    refuse_to_replace_input(out, file)
    ensemble, task = read_evaluation().ensemble, read_task(read_plan("submit")["metric"])
    check_runnable(list(ensemble.shares))
    rows, ids = read_new_rows(file, read_schema())

    @cache
    def after_shared_steps(name: str) -> tuple[Recipe, pd.DataFrame]:
        recipe = load_recipe(name)
        # A user's function saw train's rows beside test's, and may count on them.
        pooled = any(isinstance(step, Custom) for step in recipe.shared + recipe.by_fold)
        given = stack(read_schema(), [read_rows("train"), rows] if pooled else [rows])
        return recipe, transform(recipe.shared, given)

    def predict_with(model: str) -> np.ndarray:
        name = read_plan("train", model)["model"]["recipe"]
        (recipe, shared), scales, total = after_shared_steps(name), read_scales(name), np.zeros(1)
        for split_name, share in read_result(model).shares.items():
            table = recipe.finish(
                transform(recipe.fitted.get(split_name, []), shared).tail(len(rows))
            )
            features = scaled(Matrix.of(table), scales.get(split_name, Scale()))
            total = total + share * read_fitted(model, split_name).predict(features)
        scorer = task.scorers[0]
        return scorer.to_working_scale(
            scorer.to_natural_scale(total)
        )  # As if stored and read back.

    prediction = ensemble.predict(task, {model: predict_with(model) for model in ensemble.shares})
    answers, sample = ensemble.answers(task, prediction), read_frame(layout.SAMPLE)
    whole_numbers = ensemble.rules[0].whole_numbers
    write_submission(out, task.scorers, answers, ids, sample, whole_numbers, match_rows=False)
    return len(rows)


def check_runnable(members: list[str]) -> None:
    if kept := [name for name in members if name not in read_plan("evaluate")["models"]]:
        raise UserError(
            f"The submission uses {listing(kept)}, of which only predictions were kept, so it "
            "cannot be applied to new rows. In params.yaml, list the models that can run under "
            "blend.members, or name one as submit.model, and run again."
        )
    for model in members:
        if not all(
            fitted_path(model, split_name).exists() for split_name in read_result(model).shares
        ):
            raise UserError(
                f"{model} was not saved, as training.save_models is false in params.yaml. "
                "Set it to true, and run again."
            )
