"""Trying steps or a model on the workspace's folds. No setting or result changes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from leadline.api.folds import FoldSource
from leadline.api.frames import index_of, labels_frame
from leadline.api.running import run_pipeline
from leadline.artifacts.features import Features, read_features
from leadline.artifacts.folds import read_folds
from leadline.artifacts.tables import read_ids, read_schema, read_tables, read_task
from leadline.config.load import load_params, parse_params
from leadline.config.recipes import RecipeSpec, Scaling, lineage
from leadline.core import layout
from leadline.core.errors import UserError, listing, suggest
from leadline.core.stage import Plan, plan_path
from leadline.experiments.freshness import reasons_to_run
from leadline.experiments.lock_file import parse_yaml
from leadline.features.scaling import Scale, fit_scales, read_scales
from leadline.pipeline.plan.plans import make_plans
from leadline.pipeline.template import require_current_pipeline
from leadline.validation.folds import Folds, Split

# The name of the recipe and the model that are added to the settings, in memory.
TRIAL = "trial"
# For a trial of features alone, since settings need a model.
ANY_MODEL = {"kind": "lightgbm"}


@dataclass
class Trial:
    plans: dict[Path, Plan]
    recipe: str
    is_stored: bool  # Whether the pipeline makes these very features.

    @classmethod
    def plan(cls, recipe: str, extension: dict[str, Any], model: dict[str, Any]) -> "Trial":
        """`extension` has the `steps` and `columns` of a recipe that extends this one."""
        require_current_pipeline()
        params, given = load_params(), parse_yaml(layout.PARAMS.read_bytes())
        check_recipe(recipe, extension, params.recipes)
        is_stored = not extension and any(m.recipe == recipe for m in params.models.values())
        stages = ["ingest", "side_tables", "digest"]
        stages += [f"featurize@{recipe}", f"scale@{recipe}"] if is_stored else []
        if reasons_to_run(lambda stage: stage in stages):
            run_pipeline(Path.cwd(), stages, quiet=True)
        name = recipe
        while extension and name in given["recipes"]:
            name = f"{TRIAL}-{name}"
        given["recipes"].setdefault(name, {"extends": recipe, **extension})
        given["models"] = {TRIAL: model | {"recipe": name}}
        # These sections may name the other models.
        given |= {"submit": {}, "blend": {}, "report": {}}
        return cls(dict(make_plans(parse_params(given))), name, is_stored)

    def check(self, **instead: Any) -> None:
        from leadline.pipeline.stages import check

        try:
            check.main(self.plans[plan_path("check")] | instead)
        except UserError as error:
            # What is tried is not in params.yaml.
            message = str(error).replace(f"params.yaml, models.{TRIAL}", "The model")
            tried = rf"params\.yaml, recipes\.{TRIAL}-[^\s,:]+"
            raise UserError(re.sub(tried, "What you tried", message)) from error

    def features(self, splits: list[Split]) -> tuple[Features, dict[str, Scale]]:
        if self.is_stored:
            return read_features(self.recipe, [s.name for s in splits]), read_scales(self.recipe)
        from leadline.features.featurize import featurize

        folds, scaling = read_folds(), self.plans[plan_path("scale", self.recipe)].get("scaling")
        plan = self.plans[plan_path("featurize", self.recipe)]
        features, _ = featurize(plan, read_tables(), folds)
        features.own = dict.fromkeys(folds.by_name, pd.DataFrame()) | features.own
        scales = fit_scales(Scaling(**scaling), features, folds) if scaling else {}
        return features, {name: Scale(**scale) for name, scale in scales.items()}


def check_recipe(name: str, extension: dict[str, Any], recipes: dict[str, RecipeSpec]) -> None:
    if name not in recipes:
        raise UserError(f"params.yaml has no recipe '{name}'. {suggest(name, recipes)}")
    selections = [recipes[owner].columns for owner in lineage(name, recipes)]
    if list(extension) == ["steps"] and (listed := next(filter(None, selections[::-1]), None)):
        raise UserError(
            f"The recipe '{name}' lists its columns, so a new one would not reach the model. Give "
            f"`columns` too: {listed}, and those that your steps make."
        )


def find_split(folds: Folds, number: int, repeat: int) -> Split:
    if (split := Split(repeat, number)) not in folds.splits:
        last = folds.splits[-1]
        raise UserError(
            f"There is no fold {number!r} in repeat {repeat!r}. Folds run from 0 to {last.fold}, "
            f"and repeats from 0 to {last.repeat}."
        )
    return folds.splits[folds.splits.index(split)]


def load_folds(recipe: str, extension: dict[str, Any], only: tuple[int, int] | None) -> FoldSource:
    trial = Trial.plan(recipe, extension, ANY_MODEL)
    folds = read_folds()
    splits = [find_split(folds, *only)] if only else folds.splits
    if not trial.is_stored:
        trial.check(arguments=[])  # Which spares importing the stand-in model's library.
    features, scales = trial.features(splits)
    schema, labels = read_schema(), labels_frame(features.extra_labels)
    labels.index = index_of(read_ids("train"), len(labels))
    names = [target.name for target in schema.targets]
    return FoldSource(
        splits,
        folds.with_extra_rows(features.extra_peers),
        features,
        scales,
        labels[names if len(names) > 1 else names[0]],
        labels[schema.weight] if schema.weight else None,
        index_of(read_ids("test")),
        {target.name: target.classes for target in schema.targets if target.classes},
    )


def try_model(
    model: str | dict[str, Any], extension: dict[str, Any], number: int, repeat: int
) -> float:
    from leadline.config.models import Model
    from leadline.models.training.jobs import predict_fold
    from leadline.models.training.training_data import TrainingData

    spec = model_spec(model)
    trial = Trial.plan(spec["recipe"], extension, spec)
    split = find_split(read_folds(), number, repeat)
    trial.check()
    features, scales = trial.features([split])
    plan = trial.plans[plan_path("train", TRIAL)]
    folds = read_folds().with_extra_rows(features.extra_peers)
    task = read_task(plan["metric"], features.extra_labels)
    data = TrainingData(Model(**plan["model"]), plan["seed"], task, folds, features, scales)
    scored = predict_fold(data, split.name)
    return task.plain_score(folds.scored_rows(split), scored, folds.training_rows(split))


def model_spec(model: str | dict[str, Any]) -> dict[str, Any]:
    params = load_params()
    if isinstance(model, str):
        if model not in params.models:
            raise UserError(f"params.yaml has no model '{model}'. {suggest(model, params.models)}")
        model = parse_yaml(layout.PARAMS.read_bytes())["models"][model]
    if "recipe" not in model:
        raise UserError(f"The model needs a 'recipe'. Choose from: {listing(params.recipes)}.")
    if model.get("search"):
        raise UserError(
            "A search needs every fold. Give the model without its `search`, or add it to "
            "params.yaml and run."
        )
    return model
