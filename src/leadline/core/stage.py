"""A stage's plan: its settings, and hashes of the code that it runs."""

from pathlib import Path
from typing import Any

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.files import hash_files, read_json

Plan = dict[str, Any]
LIBRARY = Path(__file__).parent.parent


def plan_path(stage: str, name: str | None = None) -> Path:
    return layout.PLAN / (f"{stage}/{name}.json" if name else f"{stage}.json")


def read_plan(stage: str, name: str | None = None) -> Plan:
    if not plan_path(stage, name).exists():
        raise UserError(f"{plan_path(stage, name)} is missing. Run `leadline run` first.")
    return read_json(plan_path(stage, name))


def hash_source(source: str) -> str:
    """Hash a subpackage, given as `leadline.name`, or a file in the workspace."""
    package, _, subpackage = source.partition(".")
    if package != "leadline":
        return hash_files(Path(source))
    files = (LIBRARY / subpackage).rglob("[!.]*.*")
    return hash_files(*sorted(file for file in files if "__pycache__" not in file.parts))
