"""Turning pydantic's errors into one sentence about params.yaml."""

import re
from typing import Any

from pydantic import ValidationError

from leadline.core.errors import suggest


def explain(failure: ValidationError, content: Any, place: str) -> str:
    # Of a union's branches, the one that got furthest is the one that the user meant.
    error = max(
        failure.errors(),
        key=lambda error: (error["type"] == "value_error", len(keys_along(error["loc"], content))),
    )
    keys = keys_along(error["loc"], content)
    where = f"{place}, {'.'.join(keys)}" if keys else place
    context = error.get("ctx", {})
    if error["type"] == "value_error":
        return f"{where}: {context['error']}"
    if error["type"] in ("missing", "missing_argument"):
        return f"{where}: the key '{error['loc'][-1]}' is missing. Add it."
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        return f"{where}: {error['input']!r} is not a choice. {suggest(error['input'], choices)}"
    expected = re.sub(r"^Input | or instance of \w+", "", error["msg"])
    return f"{where}: {error['input']!r} {expected[0].lower()}{expected[1:]}."


def keys_along(location: tuple[int | str, ...], content: Any) -> list[str]:
    """The parts of an error's location that are in the file, without pydantic's own labels."""
    keys = []
    for key in location:
        in_list = isinstance(content, list) and isinstance(key, int)
        if in_list or (isinstance(content, dict) and key in content):
            keys.append(str(key))
            content = content[key]
    return keys
