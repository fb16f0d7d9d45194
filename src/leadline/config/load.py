"""Reading params.yaml, with errors that say where the mistake is."""

import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from leadline.config.messages import explain
from leadline.config.params import Params
from leadline.core import layout
from leadline.core.errors import UserError


def load_params(path: Path = layout.PARAMS) -> Params:
    if not path.exists():
        raise UserError(f"There is no {path} here. Go to a workspace, or make one: leadline init")
    try:
        # ruamel reads YAML 1.2 as DVC does: `1e-3` is a number and `no` is text.
        content = YAML(typ="safe").load(path)
    except YAMLError as error:
        raise UserError(f"{path} is not valid YAML. Correct it here:\n{error}") from error
    return parse_params(content)


def parse_params(content: Any) -> Params:
    refuse_dates(content, "params.yaml")
    try:
        return Params.model_validate(content)
    except ValidationError as error:
        raise UserError(explain(error, content, "params.yaml")) from error


def refuse_dates(content: Any, place: str) -> None:
    if isinstance(content, datetime.date):
        raise UserError(f"{place} holds the bare date {content}, which DVC cannot store. Quote it.")
    if isinstance(content, dict | list):
        for key, value in content.items() if isinstance(content, dict) else enumerate(content):
            refuse_dates(key, place)
            refuse_dates(value, f"{place}, {key}")


def styled_yaml() -> YAML:
    """For writing params.yaml: it keeps comments, and indents as the shipped files do."""
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.preserve_quotes = True
    yaml.width = 4096
    return yaml
