"""What surrounds every stage script: its plan, the workspace lock and plain errors."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from leadline.core import layout
from leadline.core.errors import UserError, plain_errors
from leadline.core.files import hash_files, read_json
from leadline.core.process import end_with_dvc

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


@contextmanager
def running() -> Iterator[None]:
    """Be the workspace's only stage. One that outlived a killed DVC is waited for."""
    end_with_dvc()
    with plain_errors(), FileLock(layout.LOCKS / "stage"):
        yield
    gc.freeze()  # Spares a last collection at exit.


def do_without_imports(plan: Plan) -> None:
    """LightGBM and XGBoost import scikit-learn if they can, which takes half a second."""
    for name in plan.get("does_without", []):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def run(stage: str, main: Callable[..., None]) -> None:
    """Call `main` with the stage's plan, and with its recipe or model if it has one."""
    names = sys.argv[1:]
    with running():
        plan = read_plan(stage, *names)
        do_without_imports(plan)
        main(plan, *names)
        # Otherwise DVC would file this result under the old code and serve it after an undo.
        for source, planned in plan["sources"].items():
            if hash_source(source) != planned:
                raise UserError(f"{source} was edited during the run. Run again.")
