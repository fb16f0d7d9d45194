"""A stage's plan: its settings, and hashes of the code and the files that it reads."""

from pathlib import Path
from typing import Any

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.files import hash_files, read_json
from leadline.core.hashing import content_hash

Plan = dict[str, Any]


def plan_path(stage: str, name: str | None = None) -> Path:
    return layout.PLAN / (f"{stage}/{name}.json" if name else f"{stage}.json")


def read_plan(stage: str, name: str | None = None) -> Plan:
    if not plan_path(stage, name).exists():
        raise UserError(f"{plan_path(stage, name)} is missing. Run `leadline run` first.")
    return read_json(plan_path(stage, name))


def module_file(module: str) -> Path | None:
    """The file of a module of leadline's, found without importing it."""
    package, *inner = module.split(".")
    stem = layout.LIBRARY.joinpath(*inner)
    files = [stem / "__init__.py", stem.with_suffix(".py")] if package == "leadline" else []
    return next(filter(Path.is_file, files), None)


def hash_source(source: str) -> str | None:
    """Hash a module, given as `leadline.name`, or a file in the workspace. None if it is gone."""
    if file := module_file(source):
        # A package also stands for the templates in its folder.
        beside = sorted(file.parent.glob("[!.]*.*")) if file.stem == "__init__" else []
        return hash_files(file, *(other for other in beside if other.suffix != ".py"))
    return content_hash(Path(source)) if Path(source).is_file() else None
