"""A workspace, from Python."""

import os
from pathlib import Path
from typing import Any

from leadline.api.isolation import call_isolated
from leadline.core import layout
from leadline.core.errors import UserError


class Workspace:
    """The workspace that is, or holds, the folder `path`."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self.path = find_root(Path(path).expanduser().resolve())

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def _call(self, function: str, /, *arguments: Any, **options: Any) -> Any:
        return call_isolated(self.path, f"leadline.{function}", *arguments, **options)


def find_root(start: Path) -> Path:
    for folder in (start, *start.parents) if start.is_dir() else ():
        if (folder / layout.PIPELINE).exists() and (folder / layout.STAGES).is_dir():
            return folder
    raise UserError(
        f"{start} is not in a workspace. Go to one, or make one with `leadline init DIR`."
    )
