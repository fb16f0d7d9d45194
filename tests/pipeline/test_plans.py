"""A plan changes with whatever its stage runs or reads, and with little else."""

import os

import pytest
from workspaces import Workspace, made_up_tables

from leadline.config.load import load_params
from leadline.config.models import KINDS
from leadline.config.steps import STEPS
from leadline.core import hashing
from leadline.core.errors import UserError
from leadline.experiments.freshness import stage_of
from leadline.pipeline.plan import sources
from leadline.pipeline.plan.plans import make_plans, plan


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def plans_of(workspace):
    with workspace.entered():
        return {stage_of(path): planned for path, planned in make_plans(load_params())}


def changed_by(workspace, change):
    before = plans_of(workspace)
    change()
    return {stage for stage, planned in plans_of(workspace).items() if planned != before[stage]}


@pytest.fixture
def make(tmp_path):
    def make(*steps, **params):
        recipes = {"plain": {"steps": list(steps)}}
        return Workspace.holding(tmp_path / "w", *made_up_tables(), recipes=recipes, **params)

    return make


HERE = "from pathlib import Path; import os, sys; HERE = Path(__file__).parent\n"
WAYS_TO_A_HELPER = [
    ("lib/helper.py", "import sys; sys.path.append('lib'); import helper"),
    ("lib/helper.py", "import site; site.addsitedir('./lib/'); from helper import *"),
    ("a/b/helper.py", HERE + "sys.path.insert(0, str(HERE / 'a' / 'b')); import helper"),
    ("lib/helper.py", HERE + "sys.path += [f'{HERE}/lib']; import helper"),
    ("lib/pack/helper.py", "import sys; sys.path.append('lib')\ndef f():\n import pack.helper"),
    ("../common/helper.py", HERE + "sys.path.append(str(HERE.parent / 'common')); import helper"),
    ("../common/helper.py", "import sys; sys.path.append('../common'); import helper"),
    ("told/helper.py", "import os, sys; sys.path.append(os.environ['HELPERS']); import helper"),
    ("elsewhere/helper.py", "import sys, paths; sys.path.append(paths.LIB); import helper"),
    ("helper.py", "import importlib\nif __name__ != '__main__': importlib.import_module('helper')"),
    ("plugins/helper.py", "import importlib\ndef f(n): importlib.import_module(f'plugins.{n}')"),
    ("lib/helper.py", "import runpy; runpy.run_path('lib/helper.py')"),
    ("lib/helper.py", "exec(open('lib/helper.py').read())"),
    ("pack/inner/helper.py", "import pack.inner.relative"),
    ("data/raw/lookup.csv", "import os; open(os.path.join('data', 'raw', 'lookup.csv'))"),
]


@pytest.mark.parametrize(("helper", "code"), WAYS_TO_A_HELPER)
def test_an_edit_to_a_helper_reruns_the_step_that_reaches_it(make, monkeypatch, helper, code):
    monkeypatch.setenv("HELPERS", "told")
    workspace = make({"custom": "mine.add"})
    others = {"paths.py": "LIB = 'elsewhere'", "pack/inner/relative.py": "from . import helper"}
    write(workspace.root, {"mine.py": code, helper: "N = 2", "old/helper.py": ""} | others)

    changed = changed_by(workspace, lambda: write(workspace.root, {helper: "N = 3"}))

    assert changed == {"check", "featurize@plain"}
    named = plans_of(workspace)["featurize@plain"]["sources"]
    assert helper in named and "old/helper.py" not in named


def test_an_import_that_cannot_be_followed_is_refused_with_a_fix_that_works(make):
    code = (
        "import sys\nsys.path.append('bil'[::-1])\nimport far_helper\ndef add(rows): return rows\n"
    )
    workspace = make({"custom": "mine.add"})
    write(workspace.root, {"mine.py": code, "lib/far_helper.py": ""})

    with pytest.raises(UserError, match=r'USES = "lib/far_helper\.py"'):
        workspace.run_stages()
    write(workspace.root, {"mine.py": code + 'USES = "lib/far_helper.py"'})
    assert workspace.run_stages().summary["score"] > 0.5


def test_data_behind_a_linked_folder_counts(make, tmp_path):
    step = {"join": {"path": "data/raw/linked/side.csv", "by": "c"}}
    workspace = make(step, data={"train": "data/raw/linked/train.csv"})
    write(tmp_path, {"disk/train.csv": "1", "disk/side.csv": "1"})
    (workspace.root / "data/raw/linked").symlink_to(tmp_path / "disk")

    assert changed_by(workspace, lambda: write(tmp_path, {"disk/train.csv": "2"})) == {"ingest"}
    assert changed_by(workspace, lambda: write(tmp_path, {"disk/side.csv": "2"})) == {
        *("side_tables", "check", "featurize@plain")
    }


def test_files_are_found_at_any_depth_but_a_category_named_path_is_no_file(make):
    lookups = [{"path": "data/raw/b.csv"}]
    workspace = make(
        {"join": {"path": ["data/raw/a.csv"], "lookups": lookups}},
        {"custom": {"use": "mine.add", "params": {"table": "data/raw/c.csv"}}},
        {"map": {"column": "c", "values": {"path": "road", "files": "paper"}}},
    )
    files = {f"data/raw/{name}.csv": "" for name in "abc"}
    write(workspace.root, files)

    plans = plans_of(workspace)

    assert files.keys() <= plans["featurize@plain"]["sources"].keys()
    assert plans["side_tables"]["paths"] == ["data/raw/a.csv", "data/raw/b.csv"]


def test_a_large_file_is_read_again_only_after_a_write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hashing, "MAX_ALWAYS_READ", 0)
    reads, hash_files = [], hashing.hash_files
    monkeypatch.setattr(hashing, "hash_files", lambda path: reads.append(path) or hash_files(path))
    file = tmp_path / "train.csv"
    file.write_text("old")
    os.utime(file, (1, 1))

    first = hashing.content_hash(file)
    assert hashing.content_hash(file) == first and len(reads) == 1

    status = file.stat()
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_text("new")
        os.utime(file, (1, 1))
    assert hashing.content_hash(file) != first
    assert file.stat().st_mtime != 1


@pytest.mark.parametrize(
    ("library", "stages"),
    [
        ("xgboost", {"check", "train@boosted"}),
        ("optuna", {"train@searched"}),
        ("jinja2", {"explore", "report"}),
        ("pydantic", set()),
    ],
)
def test_a_library_upgrade_changes_the_plans_that_use_it(make, monkeypatch, library, stages):
    search = {"method": "optuna", "space": {"C": [1, 2]}}
    models = {
        "boosted": {"kind": "xgboost", "recipe": "plain"},
        "searched": {"kind": "logistic", "recipe": "plain", "search": search},
    }
    installed = sources.version_of

    def upgrade():
        monkeypatch.setattr(sources, "version_of", lambda n: "99" if n == library else installed(n))

    assert changed_by(make(models=models), upgrade) == stages


def test_a_metric_that_reads_columns_retrains_on_new_data(make):
    workspace = make(metric={"use": "accuracy", "by": "c"})

    changed = changed_by(workspace, lambda: write(workspace.root, {"data/raw/train.csv": "new"}))

    assert changed == {"ingest", "train@rule"}


def test_every_step_and_kind_brings_its_own_module_and_library(make):
    with make().entered():
        sources.forget_files()
        for name, step in STEPS.items():
            _, planned = plan("featurize", "r", [("here", {name: {}})])
            assert f"leadline.features.steps.{step.rpartition('.')[0]}" in planned["sources"]
        for kind, library in [
            ("lightgbm",) * 2,
            ("catboost",) * 2,
            ("tabm",) * 2,
            ("network", "torch"),
        ]:
            _, planned = plan("train", "m", modules=[KINDS[kind].module])
            assert library in planned["versions"] and "xgboost" not in planned["versions"]
