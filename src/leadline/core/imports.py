"""Importing what params.yaml names, and the optional extras."""

import importlib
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
