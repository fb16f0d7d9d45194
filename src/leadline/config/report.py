"""The `report` section: what the report shows beyond its defaults."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from leadline.config.recipes import RecipeSpec, StepSpec
from leadline.config.section import Section

# `auto` draws an analysis only where it is cheap.
Wanted = bool | Literal["auto"]
Edges = Annotated[list[Annotated[float, Field(allow_inf_nan=False)]], Field(min_length=1)]


class Exploring(Section):
    """The keys that the explore stage reads."""

    recipe: str | None = None
    steps: list[StepSpec] = Field(default_factory=list)
    columns: list[str] | None = None
    bands: dict[str, Edges] = Field(default_factory=dict)
    pairs: list[Annotated[list[str], Field(min_length=2, max_length=2)]] | None = None
    densities: list[str] | None = None
    split_by: str | None = None
    pair_plot: Annotated[list[str], Field(min_length=2, max_length=5)] | None = None

    @field_validator("steps", mode="before")
    @classmethod
    def check_steps(cls, steps: Any) -> Any:
        return RecipeSpec.check_one_name_a_step(steps)


class Report(Exploring):
    title: str | None = None
    importance: Wanted = "auto"
    learning_curve: Wanted = "auto"

    @field_validator("importance", "learning_curve", mode="before")
    @classmethod
    def check_wish(cls, wish: Any) -> Any:
        if not isinstance(wish, bool) and wish != "auto":
            raise ValueError(f"{wish!r} is not a choice. Choose from: auto, true, false.")
        return wish
