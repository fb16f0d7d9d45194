"""A commented params.yaml for a surveyed download."""

import io
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from leadline.config.load import parse_params, styled_yaml
from leadline.project.presets.budget import Budget
from leadline.project.presets.features import automatic_steps
from leadline.project.presets.portfolio import choose_blend, choose_models, choose_validation
from leadline.project.survey.result import Survey

HEADER = """\
Change one thing, run `leadline run`, and read `dvc metrics diff`.
docs/params.md in leadline's source lists every setting. This is the {preset} preset."""

GENERATE = {"generate": {"most": 12}}
LONGEST_ARGUMENTS = 88


def compose_params(found: Survey, metric: str, preset: str) -> tuple[str, list[str]]:
    """The file's text, and what it decides beyond the survey."""
    budget = Budget(found, metric, preset)
    models, steps = choose_models(budget), automatic_steps(found)
    recipes: dict[str, Any] = {"base": {"steps": [step for step, _ in steps]}}
    if any(model["recipe"] == "generated" for model in models.values()):
        recipes["generated"] = {"extends": "base", "steps": [GENERATE]}
    elif budget.generates:
        steps.append((GENERATE, "Sums, ratios and crosses, kept where they help within a fold."))
        recipes["base"]["steps"].append(GENERATE)
    submit: dict[str, Any] = {"model": "auto"}
    content = {
        "data": found.data.given(),
        "metric": metric,
        "validation": choose_validation(budget),
        "recipes": recipes,
        "models": models,
        **({"blend": choose_blend(budget)} if len(models) > 1 else {}),
        "submit": submit | ({"whole_numbers": True} if found.whole_numbers else {}),
    }
    parse_params(content)

    document = laid_out(content)
    document.yaml_set_start_comment(HEADER.format(preset=preset))
    for section in content:
        document.yaml_set_comment_before_after_key(section, before="\n")
    for index, (_, comment) in enumerate(steps):
        listed = document["recipes"]["base"]["steps"]
        listed.yaml_set_comment_before_after_key(index, before=comment or None, indent=6)
    remarks = found.reasons | {"submit.model": "the best model or their blend; or name one"}
    for path, remark in remarks.items():
        remark_on(document, path, remark)
    text = io.StringIO()
    styled_yaml().dump(document, text)
    return text.getvalue(), [f"Models: {', '.join(models)} (the {preset} preset)."]


def laid_out(content: Any, depth: int = 0, in_a_line: bool = False) -> Any:
    """Sections and their entries take a line a key; short arguments and lists take one line."""
    if isinstance(content, dict):
        in_a_line = in_a_line and (depth > 3 or len(str(content)) <= LONGEST_ARGUMENTS)
        tight = ("params", "boost_from", "early_stopping", "search")
        node: Any = CommentedMap(
            (key, laid_out(value, depth + 1, in_a_line or key in tight or depth >= 4))
            for key, value in content.items()
        )
    elif isinstance(content, list):
        node = CommentedSeq(laid_out(value, depth + 1, in_a_line) for value in content)
        in_a_line = in_a_line or not any(isinstance(value, dict) for value in content)
    else:
        return content
    if in_a_line:
        node.fa.set_flow_style()
    return node


def remark_on(document: CommentedMap, path: str, remark: str) -> None:
    # The third part may be a column's name, dots and all.
    *parents, key = path.split(".", 2)
    for parent in parents:
        document = document.get(parent, {})
    if key in document:
        document.yaml_add_eol_comment(" ".join(remark.split()), key, column=0)
