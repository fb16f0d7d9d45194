"""Each stage's plan.

DVC alone would skip a stage after an edit to a module that it imports, after a library upgrade,
or after `1` became `1.0`. A stage depends on its plan, which changes in all of these cases, and
it reads its settings from there, so an edit during a run cannot reach it.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from leadline.config.metric import metric_of
from leadline.config.models import Estimator
from leadline.config.params import Params
from leadline.config.recipes import StepSpec, placed_steps, scaling_of
from leadline.config.validation import Validation
from leadline.core.stage import Plan, hash_source, plan_path
from leadline.core.versions import version_of
from leadline.pipeline.plan.references import check_members, files_read, require_raw
from leadline.pipeline.plan.reporting import REPORT_LIBRARIES, REPORT_SUBPACKAGES, report_plans
from leadline.pipeline.plan.sources import Uses

EVERY_STAGE = ["core", "config", "metrics", "validation", "artifacts", "pipeline"]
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

IDLE: Plan = {"idle": True, "sources": {}}

hash_once = cache(hash_source)


REPORT_STAGES = ("explore", "explain", "report")


def library_hash() -> str:
    """A hash of leadline's code that can bear on a result."""
    used = [names for stage, names in SUBPACKAGES.items() if stage not in REPORT_STAGES]
    hashes = (hash_source(f"leadline.{name}") for name in sorted(set(EVERY_STAGE).union(*used)))
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:7]


def make_plans(params: Params) -> Iterator[tuple[Path, Plan]]:
    hash_once.cache_clear()
    check_members(params)
    for key, paths in params.data.files.items():
        for path in paths:
            require_raw(path, key)
    metric, scoring = params.planned_metric(), [metric_of(params.metric).formula]
    used = sorted({model.recipe for model in params.models.values()})
    steps = {name: placed_steps(name, params.recipes) for name in used}
    models = {name: model_settings(name, params) for name in params.models}
    every_step = [step for placed in steps.values() for step in placed]
    in_time = params.validation.scheme == "time"

    yield plan("ingest", data=params.data.given())
    yield plan("digest", validation=params.validation.given())
    yield plan(
        "check",
        steps=every_step,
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
        **validation_for(every_step, params.validation),
    )
    for name in params.recipes:
        if name not in used:
            # DVC makes stages for a recipe that is only extended. They have nothing to do.
            yield from ((plan_path(stage, name), IDLE) for stage in ("featurize", "scale"))
            continue
        recipe = [step for _, step in steps[name]]
        validation = validation_for(steps[name], params.validation)
        yield plan("featurize", name, steps[name], recipe=recipe, **validation)
        scaling = scaling_of(name, params.recipes)
        if scaling.method == "none":
            yield plan_path("scale", name), IDLE
        else:
            yield plan("scale", name, scaling=scaling.given(), in_time=in_time)
    for name, model in params.models.items():
        searching = ["optuna"] if model.search and model.search.method != "grid" else []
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
        if stage == "explore":
            arguments |= validation_for(arguments["steps"], params.validation)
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
    first = {"custom": "use", "join": "path", "add_rows": "path"}.get(kind, "")
    arguments = given if isinstance(given, dict) else {first: given}
    if kind == "custom":
        uses.add_import_paths([str(arguments.get("use", ""))])
    if files := files_read(arguments, place):
        uses.sources.update([*files, "leadline.data"])
        uses.libraries.update(READERS)


def validation_for(placed: list[tuple[str, StepSpec]], validation: Validation) -> dict[str, Any]:
    """Only what these steps can depend on, so that other edits of `validation` rerun less."""
    adds_rows = any("add_rows" in step for _, step in placed)
    return {
        "validation": validation.given() if adds_rows or validation.scheme == "time" else None,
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
