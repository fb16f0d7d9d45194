"""Where a workspace is, and how its methods come to run there."""

import inspect
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from leadline.api.isolation import call_isolated
from leadline.api.running import run_pipeline
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.experiments import OnlyKeptChanged

PathLike = str | os.PathLike[str]
Method = TypeVar("Method", bound=Callable[..., Any])


class WorkspaceBase:
    path: Path

    def __init__(self, path: PathLike = ".") -> None:
        self.path = find_root(Path(path).expanduser().resolve())
        self._entered_from: Path | None = None

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def _enter(self, origin: Path) -> Self:
        """Give this whole process to the workspace. Relative paths still start at `origin`."""
        self._entered_from = origin
        os.chdir(self.path)
        sys.path += [str(self.path / root) for root in layout.CODE_ROOTS]
        return self

    def _put_own_code_first(self) -> None:
        """As in a stage, so that no module of the same name elsewhere takes its place."""
        sys.path[:0] = [str(self.path / root) for root in reversed(layout.CODE_ROOTS)]

    def _require_fresh(self, **options: bool) -> None:
        from leadline.experiments.freshness import require_fresh

        require_fresh(**options)

    def _resolve(self, path: PathLike) -> Path:
        return Path(self._entered_from or "", Path(path).expanduser()).resolve()


def find_root(start: Path) -> Path:
    for folder in (start, *start.parents) if start.is_dir() else ():
        if (folder / layout.PIPELINE).exists() and (folder / layout.STAGES).is_dir():
            return folder
    raise UserError(
        f"{start} is not in a workspace. Go to one, or make one with `leadline init DIR`."
    )


def isolated(method: Method) -> Method:
    """Run a method in a process that has entered the workspace: this one, or else a new one.

    Such a method imports what it needs in its body, so that the caller's process imports little.
    """

    @wraps(method)
    def call(self: WorkspaceBase, *arguments: Any, **options: Any) -> Any:
        if not self._entered_from:
            inspect.signature(method).bind(self, *arguments, **options)
            request = Path.cwd(), method.__name__, arguments, options
            return call_isolated(self.path, "leadline.api.workspace:enter_and_call", *request)
        try:
            return method(self, *arguments, **options)
        except OnlyKeptChanged:
            # Not to standard output, where a command may be about to print JSON.
            with redirect_stdout(sys.stderr):
                print("Blending again, since the kept predictions changed.")
                run_pipeline(self.path)
            return method(self, *arguments, **options)

    return cast(Method, call)
