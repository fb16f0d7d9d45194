"""Checks of what params.yaml refers to in the workspace."""

import os
from pathlib import Path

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


def check_members(params: Params) -> None:
    kept = [about.parent.name for about in layout.KEPT.glob("[!.]*/about.json")]
    for name in sorted(set(kept) & set(params.models)):
        raise UserError(f"models.{name} has the name of kept/{name}. Rename one of them.")
    members = [*params.models, *kept]
    named = [("blend.members", name, members) for name in params.blend.members or []]
    named.append(("submit.model", params.submit.model, [*members, *RESERVED_NAMES]))
    for setting, name, known in named:
        if name not in known:
            raise UserError(
                f"params.yaml, {setting}: there is no model '{name}'. {suggest(name, known)}"
            )
