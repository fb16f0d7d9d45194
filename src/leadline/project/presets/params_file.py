"""A commented params.yaml for a surveyed download."""

import io
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from leadline.config.load import parse_params, styled_yaml
from leadline.config.metric import MetricSetting
from leadline.project.presets import forecasting, side_tables
from leadline.project.presets.budget import TINY, Budget
from leadline.project.presets.portfolio import (
    FEW_ROWS_PER_CLASS,
    choose_blend,
    choose_models,
    choose_validation,
)
from leadline.project.presets.recipes import choose_recipes
from leadline.project.survey.result import Survey

HEADER = """\
Change one thing, run `leadline run`, and read `dvc metrics diff`.
docs/params.md in leadline's source lists every setting. This is the {preset} preset."""

MAX_INLINE_LENGTH = 88


def compose_params(found: Survey, metric: MetricSetting, preset: str) -> tuple[str, list[str]]:
    """The file's text, and what it decides beyond the survey."""
    found = side_tables.widened(found)
    budget = Budget(found, metric, preset)
    models = choose_models(budget)
    recipes = choose_recipes(budget, {model["recipe"] for model in models.values()})
    blend = choose_blend(budget) if len(models) > 1 else {}
    # The best of several models leads mostly by luck. With few rows a class, so may a blend.
    has_rows = budget.rows >= max(TINY, FEW_ROWS_PER_CLASS * budget.outputs)
    sends_blend = blend and (has_rows or budget.in_time)
    submit: dict[str, Any] = {"model": "blend" if sends_blend else "auto"}
    content: dict[str, Any] = {
        "data": found.data.given(),
        "metric": metric if isinstance(metric, str) else metric.given(),
        "validation": choose_validation(budget),
        "recipes": {name: recipe.given() for name, recipe in recipes.items()},
        "models": models,
        **({"blend": blend} if blend else {}),
        "submit": submit | ({"whole_numbers": True} if found.whole_numbers else {}),
    }
    if found.panel:
        recipes = forecasting.look_ahead(budget, found.panel, content, recipes)
    parse_params(content)

    document = laid_out(content)
    document.yaml_set_start_comment(HEADER.format(preset=preset))
    for section in content:
        document.yaml_set_comment_before_after_key(section, before="\n")
    for name, recipe in recipes.items():
        listed = document["recipes"][name]["steps"]
        for index, (_, comment) in enumerate(recipe.steps):
            listed.yaml_set_comment_before_after_key(index, before=comment or None, indent=6)
    comments = found.reasons | {
        "submit.model": "blend, a model's name, or auto for the best CV score"
    }
    for path, comment in comments.items():
        add_comment(document, path, comment)
    text = io.StringIO()
    styled_yaml().dump(document, text)
    return text.getvalue(), [f"Models: {', '.join(content['models'])} (the {preset} preset)."]


def laid_out(content: Any, depth: int = 0, inline: bool = False) -> Any:
    """Sections and their entries take a line a key; short arguments and lists take one line."""
    inline = inline and len(str(content)) <= MAX_INLINE_LENGTH
    if isinstance(content, dict):
        inline_keys = ("params", "boost_from", "early_stopping", "search")
        node: Any = CommentedMap(
            (key, laid_out(value, depth + 1, inline or key in inline_keys or depth >= 4))
            for key, value in content.items()
        )
    elif isinstance(content, list):
        node = CommentedSeq(laid_out(value, depth + 1, inline or depth >= 5) for value in content)
        inline = inline or not any(isinstance(value, dict) for value in content)
    else:
        return content
    if inline:
        node.fa.set_flow_style()
    return node


def add_comment(document: CommentedMap, path: str, comment: str) -> None:
    # The third part may be a column's name, dots and all.
    *parents, key = path.split(".", 2)
    for parent in parents:
        document = document.get(parent, {})
    if key in document:
        document.yaml_add_eol_comment(" ".join(comment.split()), key, column=0)
