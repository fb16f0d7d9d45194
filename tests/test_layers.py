"""Imports run one way, and each stage's plan hashes all the code that the stage can run."""

import subprocess
import sys
from functools import cache

import pytest
from workspaces import CHECKOUT

from leadline.core.stage import LIBRARY
from leadline.pipeline.plan.plans import EVERY_STAGE, SUBPACKAGES
from leadline.pipeline.plan.sources import imports_of

LAYERS = [
    *("core", "config", "metrics", "validation", "artifacts", "data", "features", "models"),
    *("ensemble", "pipeline", "experiments", "report", "project", "api", "cli"),
]


@cache
def imported_by(file):
    return {name.split(".")[1] for name in imports_of(file) if name.startswith("leadline.")}


@pytest.mark.parametrize(
    "folder", sorted(path.parent.name for path in LIBRARY.glob("*/__init__.py"))
)
def test_a_subpackage_imports_only_lower_ones(folder):
    files = [file for file in (LIBRARY / folder).rglob("*.py") if file.parent.name != "stages"]
    imported = set().union(*map(imported_by, files))

    assert imported <= set(LAYERS[: LAYERS.index(folder) + 1])


def loaded_by(module):
    code = f"import sys, {module}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, text=True).split()


@pytest.mark.parametrize("stage", SUBPACKAGES)
def test_a_stages_plan_covers_what_it_imports(stage):
    loaded = loaded_by(f"leadline.pipeline.stages.{stage}")
    used = {name.split(".")[1] for name in loaded if name.startswith("leadline.")}

    assert used | imported_by(CHECKOUT / f"stages/{stage}.py") <= {
        *EVERY_STAGE,
        *SUBPACKAGES[stage],
    }
    assert not {"xgboost", "lightgbm", "catboost", "torch"} & set(loaded)
    assert stage == "digest" or "sklearn" not in loaded


@pytest.mark.parametrize("module", ["leadline.pipeline.stages.plan", "leadline.cli.main"])
def test_what_runs_every_time_imports_nothing_heavy(module):
    assert not {"numpy", "pandas", "dvc"} & set(loaded_by(module))
