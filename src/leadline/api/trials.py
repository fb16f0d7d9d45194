"""Trying steps or a model on the workspace's folds. No setting or result changes."""

from collections.abc import Sequence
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
from leadline.config.recipes import Scaling, StepSpec
from leadline.core import layout
from leadline.core.errors import UserError, suggest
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
    def plan(cls, recipe: str, steps: Sequence[StepSpec], model: dict[str, Any]) -> "Trial":
        require_current_pipeline()
        params, given = load_params(), parse_yaml(layout.PARAMS.read_bytes())
        if recipe not in params.recipes:
            raise UserError(
                f"params.yaml has no recipe '{recipe}'. {suggest(recipe, params.recipes)}"
            )
        is_stored = not steps and any(known.recipe == recipe for known in params.models.values())
        stages = [
            "ingest",
            "side_tables",
            "digest",
            *([f"featurize@{recipe}", f"scale@{recipe}"] if is_stored else []),
        ]
        if reasons_to_run(lambda stage: stage in stages):
            run_pipeline(Path.cwd(), stages, quiet=True)
        name = recipe
        while steps and name in given["recipes"]:
            name = f"{TRIAL}-{name}"
        if steps:
            given["recipes"][name] = {"extends": recipe, "steps": steps}
        alone = {
            "models": {TRIAL: model | {"recipe": name}},
            "submit": {},
            "blend": {},
            "report": {},
        }
        return cls(dict(make_plans(parse_params(given | alone))), name, is_stored)

    def check(self, **instead: Any) -> None:
        from leadline.pipeline.stages import check

        check.main(self.plans[plan_path("check")] | instead)

    def features(self, splits: list[Split]) -> tuple[Features, dict[str, Scale]]:
        if self.is_stored:
            return read_features(self.recipe, [s.name for s in splits]), read_scales(self.recipe)
        from leadline.features.featurize import featurize

        folds, scaling = read_folds(), self.plans[plan_path("scale", self.recipe)].get("scaling")
        features, _ = featurize(
            self.plans[plan_path("featurize", self.recipe)], read_tables(), folds
        )
        features.own = dict.fromkeys(folds.by_name, pd.DataFrame()) | features.own
        scales = fit_scales(Scaling(**scaling), features, folds) if scaling else {}
        return features, {name: Scale(**scale) for name, scale in scales.items()}


def find_split(folds: Folds, number: int, repeat: int) -> Split:
    if (split := Split(repeat, number)) not in folds.splits:
        last = folds.splits[-1]
        raise UserError(
            f"There is no fold {number!r} in repeat {repeat!r}. Folds run from 0 to {last.fold}, "
            f"and repeats from 0 to {last.repeat}."
        )
    return folds.splits[folds.splits.index(split)]


def load_folds(recipe: str, steps: Sequence[StepSpec], only: tuple[int, int] | None) -> FoldSource:
    trial = Trial.plan(recipe, steps, ANY_MODEL)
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
    model: str | dict[str, Any], steps: Sequence[StepSpec], number: int, repeat: int
) -> float:
    from leadline.config.models import Model
    from leadline.models.training.cross_validation import Job, run_job
    from leadline.models.training.fitting import FitOptions
    from leadline.models.training.training_data import TrainingData

    spec = model_spec(model)
    trial = Trial.plan(spec["recipe"], steps, spec)
    split = find_split(read_folds(), number, repeat)
    trial.check()
    features, scales = trial.features([split])
    plan, folds = (
        trial.plans[plan_path("train", TRIAL)],
        read_folds().with_extra_rows(features.extra_peers),
    )
    task = read_task(plan["metric"], features.extra_labels)
    data = TrainingData(Model(**plan["model"]), plan["seed"], task, folds, features, scales)
    scored = run_job(data, Job(split.name, FitOptions(), predicts_test=False, saves=False)).scored
    assert scored is not None
    return task.plain_score(folds.scored_rows(split), scored, folds.training_rows(split))


def model_spec(model: str | dict[str, Any]) -> dict[str, Any]:
    params = load_params()
    if isinstance(model, str):
        if model not in params.models:
            raise UserError(f"params.yaml has no model '{model}'. {suggest(model, params.models)}")
        model = parse_yaml(layout.PARAMS.read_bytes())["models"][model]
    if "recipe" not in model:
        raise UserError(f"The model needs a 'recipe'. {suggest('', params.recipes)}")
    if model.get("search"):
        raise UserError(
            "A search needs every fold. Give the model without its `search`, or add it to "
            "params.yaml and run."
        )
    return model
