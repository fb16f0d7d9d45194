"""Importing what params.yaml names, and the optional extras."""

import importlib
import os
import sysconfig
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any

from leadline.core.errors import UserError, suggest


def import_object(path: str) -> Any:
    """The object at `module.name`. The module is installed, or a file in the workspace."""
    module_name, _, name = path.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise UserError(
            f"params.yaml names '{path}', but {module_name} cannot be imported: {error}. "
            "Correct the path or the file, or install the package."
        ) from error
    if not hasattr(module, name):
        public = [known for known in dir(module) if not known.startswith("_")]
        raise UserError(
            f"params.yaml names '{path}', but {module_name} has no '{name}'. "
            + suggest(name, public)
        )
    return getattr(module, name)


def import_extra(module: str, extra: str, needed_by: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = (error.name or module).partition(".")[0]
        raise UserError(
            f"{needed_by} needs {package}, which is not installed. It comes with leadline's "
            f"'{extra}' extra; to add it now, run: pip install -c constraints.txt {package}"
        ) from error


def is_installed(path: str | Path) -> bool:
    """Whether this belongs to Python or to a released library, which nobody edits."""
    in_packages = {"site-packages", "dist-packages"} & set(Path(path).parts)
    return bool(in_packages) or os.fspath(path).startswith(sysconfig.get_path("stdlib"))


def discard_old_bytecode(file: Path) -> None:
    """Python trusts bytecode if its source has the same size and second, as it may after `mv`."""
    with suppress(OSError):
        bytecode = Path(cache_from_source(os.fspath(file)))
        changed = max(file.stat().st_ctime_ns, file.lstat().st_ctime_ns)
        if bytecode.stat().st_mtime_ns <= changed and not is_installed(file):
            bytecode.unlink()
