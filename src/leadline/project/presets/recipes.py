"""The presets' steps, divided among the recipes that their models read."""

from typing import Any, NamedTuple

from leadline.project.presets import side_tables
from leadline.project.presets.budget import Budget
from leadline.project.presets.features import Commented, automatic_steps
from leadline.project.presets.text import embedding_steps

GENERATE: Commented = [
    ({"generate": {"most": 12}}, "Sums, ratios and crosses, selected within each fold.")
]


class DraftRecipe(NamedTuple):
    steps: Commented
    extends: str | None = None

    def given(self) -> dict[str, Any]:
        parent = {"extends": self.extends} if self.extends else {}
        return parent | {"steps": [step for step, _ in self.steps]}


def choose_recipes(budget: Budget, read: set[str]) -> dict[str, DraftRecipe]:
    """`read` are the recipes that the models name."""
    steps = side_tables.around(budget.found, automatic_steps(budget.found))
    if budget.generates and "generated" not in read:
        steps += GENERATE
    recipes, selection = {"base": DraftRecipe(steps)}, side_tables.selection(budget.found)
    parent = "joined" if selection else "text"
    if "text" in read:
        # These steps replace the columns that the text model needs whole.
        cut = next(
            index for index, (step, _) in enumerate(steps) if step.keys() & {"tfidf", "items"}
        )
        recipes = {parent: DraftRecipe(steps[:cut]), "base": DraftRecipe(steps[cut:], parent)}
        if selection:
            recipes["text"] = DraftRecipe(selection, parent)
    if "generated" in read:
        recipes["generated"] = DraftRecipe(GENERATE, "base")
    if "embedded" in read:
        recipes["embedded"] = DraftRecipe(embedding_steps(budget), parent)
    return recipes
