"""Checking each model's arguments against its library."""

from typing import Any

from leadline.config.models import Estimator
from leadline.core.errors import UserError, suggest
from leadline.metrics.scorer import Scorer
from leadline.models.learner import LearnerConfig, make_learner


def check_arguments(planned: dict[str, Any], scorer: Scorer) -> None:
    """Boosting libraries accept any name, and train as if a misspelt one had not been given."""
    place, spec = (
        f"params.yaml, models.{planned['model']}",
        Estimator.model_construct(**planned["estimator"]),
    )
    try:
        learner = make_learner(spec, LearnerConfig.of(scorer))
        if spec.device == "cuda":
            learner.check_device()
    except UserError as error:
        raise UserError(f"models.{planned['model']}: {error}") from error
    known = learner.arguments()
    for name in planned["names"]:
        if name not in known:
            hint = suggest(name, learner.usual_arguments())
            raise UserError(f"{place}: {spec.kind} has no argument '{name}'. {hint}")
    if planned["needs_space"] and not learner.space:
        raise UserError(f"{place}: {spec.kind} has no built-in space to search. Give search.space.")
