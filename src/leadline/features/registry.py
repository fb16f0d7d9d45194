"""Steps by the names that params.yaml gives them."""

from dataclasses import fields
from typing import Any

from leadline.config.recipes import StepSpec
from leadline.core.errors import UserError, suggest
from leadline.features.step import Step
from leadline.features.steps import (
    custom,
    generate,
    grouped,
    outcomes,
    outside,
    selection,
    text,
    values,
    vocabulary,
)

STEPS: dict[str, Any] = {
    "extract": text.Extract,
    "split": text.SplitText,
    "tfidf": text.Tfidf,
    "compute": values.Compute,
    "map": values.Map,
    "merge_rare": values.MergeRare,
    "as_category": values.AsCategory,
    "cross": values.Cross,
    "bins": values.Bins,
    "date_parts": values.DateParts,
    "index": vocabulary.Index,
    "one_hot": vocabulary.OneHot,
    "fill": grouped.Fill,
    "count": grouped.Count,
    "aggregate": grouped.Aggregate,
    "link": grouped.Link,
    "target_encode": outcomes.TargetEncode,
    "group_outcome": outcomes.GroupOutcome,
    "generate": generate.Generate,
    "join": outside.Join,
    "add_rows": outside.AddRows,
    "select": selection.Select,
    "drop": selection.Drop,
    "select_best": selection.SelectBest,
    "custom": custom.Custom,
}


def arguments_of(spec: StepSpec) -> tuple[Any, dict[str, Any]]:
    """The step's class and arguments. A value in place of a mapping is the first argument."""
    [(name, given)] = spec.items()
    if name not in STEPS:
        raise UserError(f"there is no step '{name}'. {suggest(name, STEPS)}")
    known = [
        f.name for f in sorted(fields(STEPS[name]), key=lambda f: f.name == "fit_on") if f.init
    ]
    arguments = given if isinstance(given, dict) else {} if given is None else {known[0]: given}
    for key in sorted(set(arguments) - set(known)):
        raise UserError(f"{name} has no key '{key}'. {suggest(key, known)}")
    return STEPS[name], arguments


def build_step(spec: StepSpec) -> Step:
    kind, arguments = arguments_of(spec)
    step = kind(**arguments)
    return step.specialise() if isinstance(step, custom.Custom) else step
