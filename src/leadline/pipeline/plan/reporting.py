"""What the report's stages depend on."""

from collections.abc import Iterator
from typing import Any

from leadline.config.params import Params
from leadline.config.recipes import placed_steps
from leadline.config.report import Exploring
from leadline.core.errors import UserError, suggest

REPORT_SUBPACKAGES = {
    "explore": ["report", "features", "pipeline", "ensemble", "data"],
    "explain": ["report", "features", "models", "ensemble", "data"],
    "report": ["report", "experiments", "ensemble"],
}
REPORT_LIBRARIES = {"explore": ["jinja2", "scipy"], "report": ["jinja2"]}


def report_plans(
    params: Params, metric: object, scoring: list[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each stage, with the arguments of its plan. `scoring` is the path of the user's metric."""
    report = params.report
    if report.recipe is not None and report.recipe not in params.recipes:
        raise UserError(
            f"params.yaml, report.recipe: there is no recipe '{report.recipe}'. "
            + suggest(report.recipe, params.recipes)
        )
    recipe = placed_steps(report.recipe, params.recipes) if report.recipe else []
    own = [(f"report.steps, step {number}", step) for number, step in enumerate(report.steps, 1)]
    settings = {
        key: given for key, given in report.given().items() if key in Exploring.model_fields
    }
    yield "explore", {"steps": recipe + own, "settings": settings, "recipe": recipe, "own": own}

    # The explained model's settings and libraries reach the stage through data/leader.json.
    kinds = [estimator.kind for model in params.models.values() for estimator in model.walk()]
    explaining: dict[str, Any] = {
        "importance": report.importance,
        "learning_curve": report.learning_curve,
    }
    if not params.training.save_models:
        # Without fitted models, a renamed feature would change nothing that evaluate sees.
        explaining["recipes"] = {name: recipe.given() for name, recipe in params.recipes.items()}
    yield "explain", {"imports": scoring + kinds, "metric": metric} | explaining

    models = {name: [model.kind, model.recipe] for name, model in params.models.items()}
    described = {"title": report.title, "models": models, "validation": params.validation.given()}
    yield "report", {"imports": scoring, "metric": metric} | described
