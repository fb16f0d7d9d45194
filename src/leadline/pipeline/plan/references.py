"""Checks of what params.yaml refers to in the workspace."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from leadline.config.params import RESERVED_NAMES, Params
from leadline.core import layout
from leadline.core.errors import UserError, suggest


def require_raw(path: str | Path, place: str) -> None:
    """Elsewhere, DVC would neither notice an edit to the file nor keep it with an attempt."""
    if not Path(os.path.normpath(path)).is_relative_to(layout.RAW):
        raise UserError(
            f"params.yaml, {place}: '{path}' is not in {layout.RAW.as_posix()}. Put the file "
            f"there, and write {(layout.RAW / Path(path).name).as_posix()}."
        )


def files_read(arguments: dict[str, Any], place: str) -> list[str]:
    """What a step's `path` and `files` arguments name, at any depth."""
    for path in names_in(arguments.get("path")):
        require_raw(path, place)
    stated = names_in(arguments.get("path")) + names_in(arguments.get("files"))
    # Deeper down, `path` may also be a column's name or a category.
    files = [
        name
        for name in named_files(arguments)
        if name in stated or Path(name).is_relative_to(layout.RAW) or os.path.isfile(name)  # noqa: PTH113
    ]
    for file in files:
        if not Path(file).is_file():
            beside = [path.as_posix() for path in layout.RAW.rglob("*.*")]
            raise UserError(
                f"params.yaml, {place}: there is no file {file}. {suggest(file, beside)}"
            )
    return files


def named_files(given: Any) -> Iterator[str]:
    if isinstance(given, dict):
        yield from names_in(given.get("path")) + names_in(given.get("files"))
    if isinstance(given, dict | list):
        for inner in given.values() if isinstance(given, dict) else given:
            yield from named_files(inner)


def names_in(given: Any) -> list[str]:
    return [
        name for name in (given if isinstance(given, list) else [given]) if isinstance(name, str)
    ]


def check_members(params: Params) -> None:
    kept = [about.parent.name for about in layout.KEPT.glob("[!.]*/about.json")]
    if name := min(set(kept) & set(params.models), default=None):
        raise UserError(f"models.{name} has the name of kept/{name}. Rename one of them.")
    members = [*params.models, *kept]
    named = [("blend.members", name, members) for name in params.blend.members or []]
    named.append(("submit.model", params.submit.model, [*members, *RESERVED_NAMES]))
    for setting, name, known in named:
        if name not in known:
            raise UserError(
                f"params.yaml, {setting}: there is no model '{name}'. {suggest(name, known)}"
            )
