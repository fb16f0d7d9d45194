"""Three-way merges of a pipeline file: as it was shipped, as the user has it, and as it is now."""

import ast
import builtins
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAMLError

from leadline.config.load import styled_yaml
from leadline.core.errors import UserError
from leadline.core.files import yaml_text

Edit = tuple[int, int, list[str]]


def edits(before: str, after: str) -> list[Edit]:
    """Each span of lines that was replaced, and by what."""
    old, new = before.splitlines(), after.splitlines()
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(start, end, new[i:j]) for kind, start, end, i, j in changes if kind != "equal"]


def distance(before: str, after: str) -> int:
    return sum(end - start + len(lines) for start, end, lines in edits(before, after))


def merge(name: str, base: str, yours: str, new: str) -> str | None:
    """None if both changed the same lines, or if the result could not work."""
    if yours in (base, new):
        return new
    if new == base:
        return yours
    if name.endswith(".yaml"):
        return merge_yaml(base, yours, new)
    if name.endswith(("ignore", "attributes")):
        lines = (text.splitlines() for text in (base, yours, new))
        return "".join(f"{line}\n" for line in merge_values(*lines))
    merged = merge_lines(base, yours, new)
    if merged and name.endswith(".py") and not can_run(merged, base, new):
        return None
    return merged


def merge_lines(base: str, yours: str, new: str) -> str | None:
    """Unlike git, it accepts edits that only touch, such as a line added after a replaced one."""
    ours = edits(base, new)
    lines, merged, position = base.splitlines(), [], 0
    for start, end, added in sorted(ours + [e for e in edits(base, yours) if e not in ours]):
        if start < position:
            return None
        merged += lines[position:start] + added
        position = end
    return "".join(f"{line}\n" for line in merged + lines[position:])


def can_run(merged: str, base: str, new: str) -> bool:
    """Whether it parses, and uses no name that only the old script had."""

    def names(code: str) -> set[str]:
        return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}

    try:
        return not names(merged) & (names(base) - names(new) - set(dir(builtins)))
    except SyntaxError:
        return False


def merge_yaml(base: str, yours: str, new: str) -> str:
    """By keys, since `dvc stage add` lays the whole file out anew. Comments stay."""
    yaml = styled_yaml()
    try:
        return yaml_text(merge_values(*map(yaml.load, (base, yours, new))), yaml)
    except YAMLError as error:
        raise UserError(f"dvc.yaml is not valid YAML. Correct it here:\n{error}") from error


def name_taken(name: str) -> UserError:
    return UserError(
        f"The new pipeline adds {name}, and this workspace has one of its own. Rename yours, "
        "and upgrade again."
    )


def merge_values(base: Any, yours: Any, new: Any) -> Any:
    """Make our changes to `yours`, in place. Where both changed a value, the user's stays."""
    if all(isinstance(value, dict) for value in (base, yours, new)):
        for position, key in enumerate(new):
            if key in yours:
                if key not in base and isinstance(new[key], dict) and yours[key] != new[key]:
                    raise name_taken(f"'{key}' to dvc.yaml")
                yours[key] = merge_values(base.get(key, []), yours[key], new[key])
            elif key not in base:
                yours.insert(position, key, new[key])
        for key in set(base) - set(new):
            yours.pop(key, None)
        return yours
    if all(isinstance(value, list) for value in (base, yours, new)):
        for gone in [item for item in yours if item in base and item not in new]:
            yours.remove(gone)
        # At our position, not last: in an ignore file, the user's later lines must still win.
        for position, item in enumerate(new):
            if item not in base and item not in yours:
                yours.insert(position, item)
        return yours
    return new if yours == base else yours
