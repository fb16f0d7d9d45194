"""Checking each model's arguments against its library."""

from collections.abc import Iterator
from typing import Any

from leadline.config.models import Estimator
from leadline.core.errors import UserError, suggest
from leadline.metrics.scorer import Scorer
from leadline.models.learner import USE_CUDA, Learner, LearnerConfig, make_learner

DEVICES = "device device_type devices gpu_id predictor task_type"
STOPPING = (
    "early_stopping early_stopping_round early_stopping_rounds eval_set n_iter_no_change "
    "od_pval od_type od_wait use_best_model"
)
# The libraries' arguments that a setting of leadline's stands in for.
ADVICE = {
    "n_jobs n_threads nthread nthreads num_thread num_threads thread_count": (
        "Remove it: every core is used. To use fewer, set `compute: {workers: 2}` at the top level."
    ),
    STOPPING: (
        "Remove it, and beside `params` write `early_stopping: {patience: 50}`, with your number."
    ),
    "cat_column cat_feature cat_features categorical_column categorical_feature "
    "categorical_features feature_types": (
        "Remove it: text columns are categories already. To make one of a column of numbers, "
        "write `columns: {NAME: category}` under `data`."
    ),
    DEVICES: USE_CUDA,
    "class_weight class_weights": "Remove it. To weigh rows, name a column as `data.weight`.",
    "missing": "Remove it: blank cells are missing already.",
    "callbacks": "Remove it: params.yaml cannot hold code.",
}


def check_arguments(planned: dict[str, Any], scorer: Scorer) -> None:
    """Boosting libraries accept any name, and train as if a misspelt one had not been given."""
    place = f"params.yaml, models.{planned['model']}"
    spec = Estimator.model_construct(**planned["estimator"])
    try:
        learner = make_learner(spec, LearnerConfig.of(scorer))
        if spec.device == "cuda":
            learner.check_device()
    except UserError as error:
        raise UserError(f"models.{planned['model']}: {error}") from error
    # All at once, since a pasted set of arguments often holds several.
    if faults := [f"{place}: {fault}" for fault in argument_faults(planned["names"], learner)]:
        raise UserError("\n".join(faults))
    if planned["needs_space"] and not learner.space:
        raise UserError(f"{place}: {spec.kind} has no built-in space to search. Give search.space.")


def argument_faults(names: list[str], learner: Learner) -> Iterator[str]:
    kind, known, first_names = learner.spec.kind, learner.arguments(), dict[str, str]()
    for name in names:
        if name not in known and (instead := advice(name, learner)):
            yield f"leadline does not pass '{name}' to {kind}. {instead}"
        elif name not in known:
            yield f"{kind} has no argument '{name}'. {suggest(name, learner.usual_arguments())}"
        elif (first := first_names.setdefault(learner.main_name(name), name)) != name:
            yield f"'{first}' and '{name}' are two names for one argument. Remove one."


def advice(name: str, learner: Learner) -> str | None:
    traits = learner.spec.traits
    if name in DEVICES.split() and not traits.runs_on_cuda:
        return "Remove it: this kind trains on the CPU."
    if name in STOPPING.split() and not traits.stops_early:
        return "Remove it: this kind cannot stop early."
    return next((text for names, text in ADVICE.items() if name in names.split()), None)
