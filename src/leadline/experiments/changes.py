"""What differs between two snapshots: params, code, data and libraries."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from leadline.experiments.contents import KEPT, md5_of_bytes
from leadline.experiments.snapshot import Snapshot
from leadline.pipeline.template import shipped_versions

MAX_VALUE_LENGTH = 160


@dataclass
class Change:
    subject: Literal["param", "kept", "file", "library"]
    name: str
    action: Literal["added", "removed", "changed"]
    old: Any = None
    new: Any = None

    def __str__(self) -> str:
        if self.subject == "file":
            return f"{self.name} changed"
        if self.action == "changed":
            return f"{self.name}: {spelled(self.old)} → {spelled(self.new)}"
        value = self.new if self.action == "added" else self.old
        return f"{self.name}: {self.action} {spelled(value)}"


def changes_between(old: Snapshot, new: Snapshot) -> list[Change]:
    known = old.params is not None and new.params is not None
    changes = list(param_changes(old.params, new.params)) if known else []
    before, after = old.results.kept, new.results.kept
    changes += [Change("kept", KEPT, "added", new=name) for name in after if name not in before]
    changes += [Change("kept", KEPT, "removed", old=name) for name in before if name not in after]
    told = {change.name for change in changes}
    # What only one side uses is already told by the params that name it.
    for name in sorted((old.inputs.keys() & new.inputs.keys()) - told):
        md5s = {old.inputs[name], new.inputs[name]}
        # An upgrade rewrites every script, which the change of leadline's version tells at once.
        if len(md5s) > 1 and not md5s <= set(map(md5_of_bytes, shipped_versions(name))):
            changes.append(Change("file", name, "changed", old.inputs[name], new.inputs[name]))
    for name in sorted(old.versions.keys() & new.versions.keys()):
        if old.versions[name] != new.versions[name]:
            changes.append(
                Change("library", name, "changed", old.versions[name], new.versions[name])
            )
    return changes


def param_changes(old: Any, new: Any, name: str = "") -> Iterator[Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = f"{name}.{key}" if name else str(key)
            if key not in old:
                yield Change("param", inner, "added", new=new[key])
            elif key not in new:
                yield Change("param", inner, "removed", old=old[key])
            else:
                yield from param_changes(old[key], new[key], inner)
    elif isinstance(old, list) and isinstance(new, list):
        yield from list_changes(old, new, name)
    # 1, 1.0 and true are equal to Python, but not to an estimator.
    elif repr(old) != repr(new):
        yield Change("param", name, "changed", old, new)


def list_changes(old: list[Any], new: list[Any], name: str) -> Iterator[Change]:
    """A step put into a recipe is one change, not a change of every later step."""
    matcher = difflib.SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), False)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if action == "equal":
            continue
        if list(map(kind_of, gone)) == list(map(kind_of, come)):
            for index, pair in enumerate(zip(gone, come, strict=True), new_start):
                yield from param_changes(*pair, f"{name}[{index}]")
        else:
            yield from (Change("param", name, "removed", old=item) for item in gone)
            yield from (Change("param", name, "added", new=item) for item in come)


def kind_of(item: Any) -> set[Any] | None:
    return set(item) if isinstance(item, dict) else None


def spelled(value: Any) -> str:
    """Much as it is written in params.yaml."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    if not re.fullmatch(r'"(true|false|null|[-\d.e]+)"', text):
        text = re.sub(r'"((?:[^"\\]|\\.)*)"', unquoted, text)
    return text if len(text) <= MAX_VALUE_LENGTH else text[: MAX_VALUE_LENGTH - 1] + "…"


def unquoted(string: re.Match[str]) -> str:
    return string[1] if re.fullmatch(r"[\w./+@-]+", string[1]) else string[0]
