"""Imports run one way, and each stage's plan hashes all the code that the stage can run."""

import subprocess
import sys
from functools import cache

import pytest
from workspaces import CHECKOUT

from leadline.config.models import Estimator
from leadline.core.stage import LIBRARY
from leadline.pipeline.plan.plans import EVERY_STAGE, SUBPACKAGES, plan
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
    imported = set().union(*map(imported_by, (LIBRARY / folder).rglob("*.py")))

    assert imported <= set(LAYERS[: LAYERS.index(folder) + 1])


def loaded_by(module):
    code = f"import sys, {module}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, text=True).split()


@pytest.mark.parametrize("stage", SUBPACKAGES)
def test_a_stages_plan_covers_what_it_imports(stage):
    loaded = loaded_by(f"stages.{stage}")
    used = {name.split(".")[1] for name in loaded if name.startswith("leadline.")}

    assert used | imported_by(CHECKOUT / f"stages/{stage}.py") <= {
        *EVERY_STAGE,
        *SUBPACKAGES[stage],
    }
    assert not {"xgboost", "lightgbm", "catboost", "torch"} & set(loaded)
    assert stage == "digest" or "sklearn" not in loaded


@pytest.mark.parametrize("module", ["stages.plan", "leadline.cli.main"])
def test_what_runs_every_time_imports_nothing_heavy(module):
    assert not {"numpy", "pandas", "dvc"} & set(loaded_by(module))


@pytest.mark.parametrize(
    ("estimator", "imports", "is_spared"),
    [
        ({"kind": "lightgbm", "boost_from": {"kind": "splines"}}, [], True),
        ({"kind": "lightgbm", "boost_from": {"kind": "logistic"}}, [], False),
        ({"kind": "lightgbm.LGBMClassifier"}, [], False),
        ({"kind": "xgboost"}, ["some_package.metric"], False),
    ],
)
def test_scikit_learn_is_spared_only_where_nothing_can_need_it(estimator, imports, is_spared):
    _, planned = plan("train", "model", (), [Estimator(**estimator)], imports)

    assert ("sklearn" in planned.get("does_without", [])) == is_spared
