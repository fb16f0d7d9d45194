"""Building a step from its entry in params.yaml."""

import importlib
from dataclasses import fields
from typing import Any

from leadline.config.recipes import StepSpec
from leadline.config.steps import STEPS
from leadline.core.errors import UserError, suggest
from leadline.features.step import Step
from leadline.features.steps import custom


def arguments_of(spec: StepSpec) -> tuple[Any, dict[str, Any]]:
    """The step's class and arguments. A value in place of a mapping is the first argument."""
    [(name, given)] = spec.items()
    if name not in STEPS:
        raise UserError(f"there is no step '{name}'. {suggest(name, STEPS)}")
    module, _, class_name = STEPS[name].rpartition(".")
    kind = getattr(importlib.import_module(f"leadline.features.steps.{module}"), class_name)
    known = [f.name for f in sorted(fields(kind), key=lambda f: bool(f.kw_only)) if f.init]
    arguments = given if isinstance(given, dict) else {} if given is None else {known[0]: given}
    if unknown := sorted(set(arguments) - set(known)):
        raise UserError(f"{name} has no key '{unknown[0]}'. {suggest(unknown[0], known)}")
    return kind, arguments


def build_step(spec: StepSpec) -> Step:
    kind, arguments = arguments_of(spec)
    step = kind(**arguments)
    return step.specialise() if isinstance(step, custom.Custom) else step
