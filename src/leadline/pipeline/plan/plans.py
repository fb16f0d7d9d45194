"""Each stage's plan.

DVC alone would skip a stage after an edit to a module that it imports, after a library upgrade,
or after `1` became `1.0`. A stage depends on its plan, which changes in all of these cases, and
it reads its settings from there, so an edit during a run cannot reach it.
"""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from leadline.config.metric import CustomMetric
from leadline.config.models import Estimator
from leadline.config.params import Params
from leadline.config.recipes import StepSpec, placed_steps, scaling_of
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.stage import Plan, hash_source, plan_path
from leadline.core.versions import version_of
from leadline.pipeline.plan.references import check_members, require_raw
from leadline.pipeline.plan.reporting import REPORT_LIBRARIES, REPORT_SUBPACKAGES, report_plans
from leadline.pipeline.plan.sources import Uses

EVERY_STAGE = ["core", "config", "metrics", "validation", "artifacts"]
SUBPACKAGES = {
    "ingest": ["data"],
    "digest": ["data"],
    "check": ["pipeline", "features", "models", "data"],
    "featurize": ["features", "data"],
    "scale": ["features"],
    "train": ["models", "features"],
    "evaluate": ["ensemble"],
    "submit": ["data", "ensemble"],
} | REPORT_SUBPACKAGES
READERS = ["clevercsv", "python-calamine"]
LIBRARIES = {
    "ingest": READERS,
    "digest": ["scikit-learn", "scipy"],
    "evaluate": ["scipy"],
} | REPORT_LIBRARIES
STEP_LIBRARIES = {"tfidf": ["scikit-learn", "scipy"], "generate": ["lightgbm"], "link": ["scipy"]}

FITTING_STAGES = ("check", "featurize", "train")

IDLE: Plan = {"idle": True, "sources": {}}

hash_once = cache(hash_source)


def make_plans(params: Params) -> Iterator[tuple[Path, Plan]]:
    check_members(params)
    for key in ("train", "test", "sample", "labels"):
        require_raw(getattr(params.data, key) or layout.RAW, f"data.{key}")
    own_metric = params.metric if isinstance(params.metric, CustomMetric) else None
    metric = own_metric.given() if own_metric else params.metric
    scoring = [own_metric.use] if own_metric else []
    used = sorted({model.recipe for model in params.models.values()})
    steps = {name: placed_steps(name, params.recipes) for name in used}
    models = {name: model_settings(name, params) for name in params.models}

    yield plan("ingest", data=params.data.given())
    yield plan("digest", validation=params.validation.given())
    yield plan(
        "check",
        steps=[step for placed in steps.values() for step in placed],
        estimators=params.models.values(),
        imports=scoring,
        metric=metric,
        recipes=steps,
        # Names alone, so that trying another value does not import every model's library.
        arguments=list(argument_names(params)),
        grouped_by=[
            [name, model.recipe, model.params.get("by", [])]
            for name, model in params.models.items()
            if model.kind == "group_majority"
        ],
    )
    for name in params.recipes:
        if name not in used:
            # DVC makes stages for a recipe that is only extended. They have nothing to do.
            yield from ((plan_path(stage, name), IDLE) for stage in ("featurize", "scale"))
            continue
        yield plan(
            "featurize", name, steps[name], **recipe_settings(steps[name], params.validation)
        )
        scaling = scaling_of(name, params.recipes)
        if scaling.method == "none":
            yield plan_path("scale", name), IDLE
        else:
            yield plan("scale", name, scaling=scaling.given())
    for name, model in params.models.items():
        searching = ["optuna"] if model.search and model.search.method == "optuna" else []
        yield plan("train", name, (), [model], scoring, searching, metric=metric, **models[name])
    yield plan(
        "evaluate",
        imports=scoring,
        metric=metric,
        models=list(params.models),
        submit=params.submit.given(),
        blend=params.blend.given(),
    )
    yield plan("submit", metric=metric)
    for stage, arguments in report_plans(params, metric, scoring):
        yield plan(stage, **arguments)


def plan(
    stage: str,
    name: str | None = None,
    /,
    steps: Iterable[tuple[str, StepSpec]] = (),
    estimators: Iterable[Estimator] = (),
    imports: Iterable[str] = (),
    libraries: Iterable[str] = (),
    **settings: Any,
) -> tuple[Path, Plan]:
    uses = Uses(
        {f"leadline.{subpackage}" for subpackage in EVERY_STAGE + SUBPACKAGES[stage]},
        {"numpy", "pandas", "pyarrow", *LIBRARIES.get(stage, []), *libraries},
    )
    uses.add_import_paths(imports)
    for place, step in steps:
        add_step(uses, place, step)
    for estimator in (member for outer in estimators for member in outer.walk()):
        uses.libraries.update(estimator.traits.libraries)
        uses.add_import_paths([estimator.kind])
    if (
        stage in FITTING_STAGES
        and not uses.has_foreign_code
        and "scikit-learn" not in uses.libraries
    ):
        settings["does_without"] = ["sklearn"]
    if uses.unreleased:
        settings["unreleased"] = uses.unreleased
    versions = {library: version_of(library) for library in sorted(uses.libraries)}
    return plan_path(stage, name), settings | {
        "sources": {source: hash_once(source) for source in sorted(uses.sources)},
        "versions": versions | {"python": "{}.{}".format(*sys.version_info)},
    }


def add_step(uses: Uses, place: str, step: StepSpec) -> None:
    [(kind, given)] = step.items()
    uses.libraries.update(STEP_LIBRARIES.get(kind, []))
    first = "use" if kind == "custom" else "path"
    arguments = given if isinstance(given, dict) else {first: given}
    files = []
    if kind == "custom":
        uses.add_import_paths([str(arguments.get("use", ""))])
        files = arguments.get("files", [])
    elif kind in ("join", "add_rows") and "path" in arguments:
        uses.sources.add("leadline.data")
        uses.libraries.update(READERS)
        files = [arguments["path"]]
        require_raw(str(arguments["path"]), place)
    for file in map(str, files if isinstance(files, list) else [files]):
        if not Path(file).is_file():
            beside = [path.as_posix() for path in layout.RAW.rglob("*.*")]
            raise UserError(
                f"params.yaml, {place}: there is no file {file}. {suggest(file, beside)}"
            )
        uses.sources.add(file)


def recipe_settings(placed: list[tuple[str, StepSpec]], validation: Validation) -> dict[str, Any]:
    recipe = [step for _, step in placed]
    adds_rows = any("add_rows" in step for step in recipe)
    return {
        "recipe": recipe,
        "fold_column": validation.column if validation.scheme == "column" else None,
        "ties": validation.given() if adds_rows and validation.ties_rows else None,
    }


def model_settings(name: str, params: Params) -> dict[str, Any]:
    model, training = params.models[name], params.training
    return {
        "model": model.given() | {"predict": model.predict or training.predict},
        "seed": training.seed,
        "save": training.save_models,
    }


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
