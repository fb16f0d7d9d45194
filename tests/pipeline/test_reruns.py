"""Never stale and never wasteful, through real DVC."""

import hashlib
import json
import os
import shutil
import sys

import pytest
from workspaces import Workspace, made_up_tables

from leadline.core.dvc import opened_dvc
from leadline.core.layout import LIBRARY

RECIPES = {"plain": {"steps": []}, "own": {"steps": [{"custom": "mine.add"}]}}
MODELS = {
    "rule": {"kind": "group_majority", "recipe": "plain", "params": {"by": "c"}},
    "curves": {"kind": "splines", "recipe": "own", "params": {"bend": 1}},
}
OWN_STEP = """
import sys
sys.path.append("lib")
from power import N

def add(rows):
    return rows.assign(p=rows.a**N)
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("reruns") / "w"
    workspace = Workspace.holding(root, *made_up_tables(), recipes=RECIPES, models=MODELS)
    (root / "mine.py").write_text(OWN_STEP)
    (root / "lib").mkdir()
    (root / "lib/power.py").write_text("N = 2\n")
    # A library of its own, as in a checkout, so that a test can edit it.
    shutil.copytree(LIBRARY, root / "src/leadline")
    workspace.repro()
    workspace.commit()
    return workspace


@pytest.fixture
def workspace(finished, tmp_path):
    return finished.copy(tmp_path / "w")


def fits(stages):
    return {stage for stage in stages if stage.startswith(("featurize", "train"))}


def test_editing_a_model_trains_it_alone_and_undoing_trains_nothing(workspace):
    before = workspace.results
    assert workspace.repro() == set()

    with workspace.params() as params:
        params["models"]["curves"]["params"]["stiffness"] = 5000
    assert fits(workspace.repro()) == {"train@curves"}
    assert "models.curves.score" in workspace.run("dvc", "metrics", "diff")
    assert "models.curves.params.stiffness" in workspace.run("dvc", "params", "diff")

    workspace.run("git", "checkout", "params.yaml")
    assert fits(workspace.repro()) == set()
    assert workspace.results == before


def test_what_dvc_alone_would_miss_and_what_changes_no_result(workspace):
    with workspace.params() as params:
        params["models"]["curves"]["params"]["bend"] = 1.0
        params["compute"] = {"workers": 1}

    assert fits(workspace.repro()) == {"train@curves"}


def test_new_labels_or_folds_retrain_though_the_features_are_the_same(workspace):
    train, _ = made_up_tables()
    with workspace.params() as params:
        params["validation"]["scheme"] = "plain"
        del params["models"]["curves"], params["recipes"]["own"]
    assert "train@rule" in workspace.repro()

    train.assign(y=1 - train.y).to_csv(workspace.root / "data/raw/train.csv", index=False)
    assert "train@rule" in workspace.repro()


def test_new_data_under_the_old_size_and_mtime_is_read_and_reaches_dvc(workspace):
    workspace.repro()
    train, before = workspace.root / "data/raw/train.csv", workspace.summary["score"]
    status = train.stat()

    train.write_bytes(train.read_bytes().replace(b",1\n", b",0\n", 40))
    os.utime(train, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert "train@rule" in workspace.repro()
    assert workspace.summary["score"] != before
    md5 = hashlib.md5(train.read_bytes()).hexdigest()
    with workspace.entered(), opened_dvc() as dvc:
        assert dvc.md5("data/raw/train.csv") == md5


def test_a_stage_of_the_users_may_write_the_data(workspace):
    (workspace.root / "data/raw/train.csv").rename(workspace.root / "all.csv")
    workspace.commit()
    command = "head -n 150 all.csv > data/raw/train.csv"
    workspace.run(
        "dvc", "stage", "add", "-n", "cut", "-d", "all.csv", "-O", "data/raw/train.csv", command
    )

    assert "Running stage 'ingest'" in workspace.run("dvc", "repro", "ingest")
    assert "Running stage 'ingest'" not in workspace.run("dvc", "repro", "ingest")


def test_a_removed_model_leaves_no_trace(workspace):
    with workspace.params() as params:
        del params["models"]["curves"], params["recipes"]["own"]

    assert fits(workspace.repro()) == set()
    assert not [*workspace.root.glob("data/**/curves*"), *workspace.root.glob("data/**/own*")]
    assert b"curves" not in b"".join(workspace.results.values())
    assert "curves" not in (workspace.root / "dvc.lock").read_text()


def test_edits_to_code_and_recipes_rerun_what_uses_them_and_equal_a_run_from_nothing(workspace):
    # The same size and mtime, so Python would trust the bytecode that it has.
    helper, newer = workspace.root / "lib/power.py", workspace.root / "newer.py"
    workspace.run("python", "-m", "compileall", "-q", "-f", "lib")
    newer.write_text("N = 3\n")
    shutil.copystat(helper, newer)
    newer.replace(helper)
    assert fits(workspace.repro()) == {"featurize@own", "train@curves"}

    with workspace.params() as params:
        params["recipes"]["plain"]["steps"] = [{"map": {"column": "c", "values": {"red": "blue"}}}]
    assert fits(workspace.repro()) == {"featurize@plain", "train@rule"}

    def edit(module):
        with (workspace.root / "src/leadline" / module).open("a") as file:
            file.write("# An edit.\n")

    edit("ensemble/blending.py")
    edit("cli/main.py")
    edit("models/kinds/catboost.py")
    assert "evaluate" in (ran := workspace.repro()) and not fits(ran)
    edit("models/training/fitting.py")
    assert fits(workspace.repro()) == {"train@rule", "train@curves"}

    incremental = workspace.results
    with workspace.params() as params:
        params["compute"] = {"workers": 1}
    for folder in ("data/tables", "data/steps", "metrics", "submissions"):
        shutil.rmtree(workspace.root / folder)
    assert workspace.run_stages().results == incremental


def test_own_code_counts_wherever_it_lies(workspace, tmp_path):
    def plan():
        search = os.pathsep.join([str(tmp_path), *sys.path])
        workspace.run("python", "-m", "stages.plan", env={"PYTHONPATH": search})
        return (workspace.root / "data/plan/featurize/own.json").read_bytes()

    (workspace.root / "lib/power.py").unlink()
    for place in (tmp_path, workspace.root / "src"):
        (place / "power.py").write_text("N = 2")
        before = plan()
        (place / "power.py").write_text("N = 3")
        assert plan() != before


def test_a_queued_experiment_runs_the_code_that_was_queued(workspace):
    workspace.run(
        "dvc", "exp", "run", "--queue", "-n", "stiff", "-S", "+models.curves.params.stiffness=5000"
    )
    (workspace.root / "src/leadline/models/training/fitting.py").write_text(
        "raise SystemExit('live')"
    )

    workspace.run("dvc", "exp", "run", "--run-all")
    ref = workspace.run("git", "for-each-ref", "--format=%(objectname)", "refs/exps/*/*/stiff")
    summary = json.loads(workspace.run("git", "show", f"{ref.strip()}:metrics/summary.json"))
    assert summary["models"]["curves"]["score"] < workspace.summary["models"]["curves"]["score"]


def test_dvcs_own_commands_work_in_a_fresh_clone(workspace, tmp_path):
    workspace.run("git", "clone", "--quiet", ".", str(tmp_path / "clone"))
    clone = Workspace(tmp_path / "clone")

    assert "models.rule.score" in clone.run("dvc", "metrics", "show")
    assert "train@curves" in clone.run("dvc", "dag", "--dot")
    plots = json.loads(clone.run("dvc", "plots", "show", "--json"))
    assert set(plots) == {"data"} and {
        "metrics/plots/roc.csv",
        "metrics/plots/confusion.csv",
    } <= set(plots["data"])
