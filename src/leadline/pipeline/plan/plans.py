"""Each stage's plan.

DVC alone would skip a stage after an edit to a module that it imports, after a library upgrade,
or after `1` became `1.0`. A stage depends on its plan, which changes in all of these cases, and
it reads its settings from there, so an edit during a run cannot reach it.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from leadline.config.metric import metric_of
from leadline.config.models import Estimator
from leadline.config.params import Params
from leadline.config.recipes import placed_steps, scaling_of
from leadline.config.report import Exploring
from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.files import hash_files
from leadline.core.stage import Plan, plan_path
from leadline.pipeline.plan import references
from leadline.pipeline.plan.references import Placed, module_of
from leadline.pipeline.plan.sources import describe_sources, forget_files
from leadline.pipeline.template import require_current_pipeline

REPORT_STAGES = ("explore", "explain", "report")
PACKAGES_AROUND_RESULTS = ("api", "cli", "experiments", "project", "report", "template")
IDLE: Plan = {"idle": True, "sources": {}}

Planned = tuple[Path, Plan]


def make_plans(params: Params) -> Iterator[Planned]:
    require_current_pipeline()
    forget_files()
    references.check_members(params)
    used = sorted({model.recipe for model in params.models.values()})
    recipes = {name: placed_steps(name, params.recipes) for name in used}
    ingest = plan("ingest", files=references.data_files(params.data), data=params.data.given())
    yield ingest
    yield side_tables_plan(recipes)
    yield plan("digest", validation=params.validation.given())
    yield check_plan(params, recipes)
    yield explore_plan(params)
    yield from recipe_plans(params, recipes)
    yield from train_plans(params, ingest[1])
    yield from result_plans(params)


def plan(
    stage: str,
    name: str | None = None,
    /,
    steps: Placed | None = None,
    estimators: Collection[Estimator] = (),
    modules: Iterable[str] = (),
    files: Iterable[str] = (),
    unused: Iterable[str] = (),
    **settings: Any,
) -> Planned:
    """`modules` are those that the stage imports by name. The rest follow from their imports."""
    steps = steps or []
    modules = [
        *(f"stages.{stage}", f"leadline.pipeline.stages.{stage}", *modules),
        *references.step_modules(steps),
        *references.model_modules(estimators),
    ]
    files = [
        *files,
        *(file for place, step in steps for file in references.files_read(place, step)),
        *references.raw_files_in([estimator.given() for estimator in estimators]),
    ]
    return plan_path(stage, name), settings | describe_sources(modules, files, unused)


def scoring(params: Params) -> dict[str, Any]:
    formula = metric_of(params.metric).formula
    return {"modules": [module_of(formula)], "metric": params.planned_metric()}


def validation_for(steps: Placed, params: Params) -> dict[str, Any]:
    """Only what these steps can depend on, so that other edits of `validation` rerun less."""
    validation = params.validation
    matters = validation.scheme == "time" or any("add_rows" in step for _, step in steps)
    return {
        "validation": validation.given() if matters else None,
        "fold_column": validation.column if validation.scheme == "column" else None,
    }


def side_tables_plan(recipes: dict[str, Placed]) -> Planned:
    # Added rows are read with train's column types, so they are no table of their own.
    steps = [
        placed for steps in recipes.values() for placed in steps if "add_rows" not in placed[1]
    ]
    if paths := sorted({path for placed in steps for path in references.tables_read(*placed)}):
        return plan("side_tables", files=paths, paths=paths)
    return plan_path("side_tables"), IDLE


def check_plan(params: Params, recipes: dict[str, Placed]) -> Planned:
    steps = [step for placed in recipes.values() for step in placed]
    return plan(
        "check",
        steps=steps,
        estimators=params.models.values(),
        recipes=recipes,
        # Names alone, so that trying another value does not import every model's library.
        arguments=list(argument_names(params)),
        grouped_by=[
            [name, model.recipe, model.params.get("by", [])]
            for name, model in params.models.items()
            if model.kind == "group_majority"
        ],
        **scoring(params),
        **validation_for(steps, params),
    )


def argument_names(params: Params) -> Iterator[dict[str, Any]]:
    for name, model in params.models.items():
        for estimator in model.walk():
            search = model.search if estimator is model else None
            yield {
                "model": name,
                "estimator": {"kind": estimator.kind, "device": estimator.device},
                "names": sorted([*estimator.params, *(search.space if search else ())]),
                "needs_space": bool(search and not search.space),
            }


def explore_plan(params: Params) -> Planned:
    report = params.report
    if report.recipe is not None and report.recipe not in params.recipes:
        raise UserError(
            f"params.yaml, report.recipe: there is no recipe '{report.recipe}'. "
            + suggest(report.recipe, params.recipes)
        )
    recipe = placed_steps(report.recipe, params.recipes) if report.recipe else []
    own = [(f"report.steps, step {number}", step) for number, step in enumerate(report.steps, 1)]
    settings = {k: given for k, given in report.given().items() if k in Exploring.model_fields}
    validation = validation_for(recipe + own, params)
    return plan(
        "explore", steps=recipe + own, settings=settings, recipe=recipe, own=own, **validation
    )


def recipe_plans(params: Params, used: dict[str, Placed]) -> Iterator[Planned]:
    for name in params.recipes:
        # DVC also makes stages for a recipe that is only extended. They have nothing to do.
        if (steps := used.get(name)) is None:
            yield plan_path("featurize", name), IDLE
        else:
            recipe = [step for _, step in steps]
            yield plan("featurize", name, steps, recipe=recipe, **validation_for(steps, params))
        scaling = scaling_of(name, params.recipes)
        if steps is None or scaling.method == "none":
            yield plan_path("scale", name), IDLE
        else:
            yield plan("scale", name, scaling=scaling.given())


def train_plans(params: Params, ingest: Plan) -> Iterator[Planned]:
    training = params.training
    shared: dict[str, Any] = scoring(params) | {"seed": training.seed, "save": training.save_models}
    if metric_of(params.metric).reads_columns:
        # From data/tables, on which the stage does not otherwise depend.
        shared["tables"] = hashlib.sha256(json.dumps(ingest).encode()).hexdigest()[:16]
    for name, model in params.models.items():
        unused = [] if model.search and model.search.method != "grid" else ["optuna"]
        settings = model.given() | {"predict": model.predict or training.predict}
        yield plan("train", name, estimators=[model], unused=unused, model=settings, **shared)


def result_plans(params: Params) -> Iterator[Planned]:
    models, report = params.models, params.report
    yield plan(
        "evaluate",
        files=references.files_in(layout.KEPT),
        models=list(models),
        submit=params.submit.given(),
        blend=params.blend.given(),
        validation=params.validation.given() if params.blend.by_series else None,
        **scoring(params),
    )
    yield plan("submit", **scoring(params))

    # The explained model's settings and libraries reach the stage through data/leader.json.
    explaining = scoring(params)
    explaining["modules"] += [module_of(e.kind) for model in models.values() for e in model.walk()]
    if not params.training.save_models:
        # Without fitted models, a renamed feature would change nothing that evaluate sees.
        explaining["recipes"] = {name: recipe.given() for name, recipe in params.recipes.items()}
    yield plan(
        "explain", importance=report.importance, learning_curve=report.learning_curve, **explaining
    )
    yield plan(
        "report",
        title=report.title,
        # The page says what features mean, which can change where their values do not.
        recipes={name: recipe.given() for name, recipe in params.recipes.items()},
        models={name: [model.kind, model.recipe] for name, model in models.items()},
        validation=params.validation.given(),
        **scoring(params),
    )


def library_hash() -> str:
    """A hash of leadline's code that can bear on a result."""
    packages = [p for p in layout.LIBRARY.iterdir() if p.name not in PACKAGES_AROUND_RESULTS]
    return hash_files(*sorted(file for package in packages for file in package.rglob("*.py")))[:7]
