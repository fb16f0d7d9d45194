"""The `recipes` section: named lists of feature steps, each with its scaling."""

from typing import Any, Literal

from pydantic import Field, field_validator

from leadline.config.section import Section
from leadline.core.errors import suggest

# One key, the step's name, over its arguments. The check stage validates those.
StepSpec = dict[str, Any]


class Scaling(Section):
    method: Literal["none", "standard", "minmax", "quantile"] = "none"
    fit_on: Literal["fold", "train", "pooled"] = "fold"


class RecipeSpec(Section):
    extends: str | None = None
    steps: list[StepSpec] = Field(default_factory=list)
    # What models get. Unlike a `select` step, it hides nothing from a recipe that extends this one.
    columns: list[str] | None = None
    scale: Scaling | None = None

    @field_validator("scale", mode="before")
    @classmethod
    def accept_a_method_alone(cls, scale: Any) -> Any:
        return {"method": scale} if isinstance(scale, str) else scale

    @field_validator("steps", mode="before")
    @classmethod
    def check_one_name_a_step(cls, steps: Any) -> Any:
        for step in steps if isinstance(steps, list) else ():
            if not isinstance(step, dict) or len(step) != 1:
                raise ValueError(f"write each step as `- name: {{arguments}}`, not {step!r}.")
        return steps


def lineage(name: str, recipes: dict[str, RecipeSpec]) -> list[str]:
    """The recipes that make up this one, from the base to itself."""
    names = [name]
    while (parent := recipes[names[0]].extends) is not None:
        if parent not in recipes:
            raise ValueError(
                f"recipes.{names[0]} extends '{parent}', which is no recipe. "
                + suggest(parent, recipes)
            )
        if parent in names:
            raise ValueError(f"recipes.{parent} ends up extending itself. Remove an `extends`.")
        names.insert(0, parent)
    return names


def placed_steps(name: str, recipes: dict[str, RecipeSpec]) -> list[tuple[str, StepSpec]]:
    """A recipe's steps, inherited ones first, each with its place in params.yaml."""
    owners = lineage(name, recipes)
    steps = [
        (f"recipes.{owner}, step {number}", step)
        for owner in owners
        for number, step in enumerate(recipes[owner].steps, 1)
    ]
    selections = [
        (f"recipes.{owner}.columns", {"select": recipes[owner].columns})
        for owner in owners
        if recipes[owner].columns is not None
    ]
    return steps + selections[-1:]


def scaling_of(name: str, recipes: dict[str, RecipeSpec]) -> Scaling:
    scalings = [scale for owner in lineage(name, recipes) if (scale := recipes[owner].scale)]
    return scalings[-1] if scalings else Scaling()
