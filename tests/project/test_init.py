import sys

import numpy as np
import pandas as pd
import pytest
from workspaces import CHECKOUT, Workspace, made_up_tables

from leadline.config.load import load_params
from leadline.core.errors import UserError
from leadline.project.create import create_for_download, create_for_titanic


def test_init_never_overwrites_and_a_failure_leaves_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")

    with pytest.raises(UserError, match="never overwrites"):
        create_for_titanic(tmp_path, None)
    with pytest.raises(UserError, match="Did you mean 'feature-ladder'"):
        create_for_titanic(tmp_path / "new", "feature-later")
    with pytest.raises(UserError):
        create_for_download(tmp_path / "new", tmp_path / "notes.txt", "auc")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.fixture
def download(tmp_path):
    """Names that YAML, DVC or a pattern could take for something else."""
    names = {"a": "no", "b": "a: *b #c", "c": "2020-01-01", "y": "Цель"}
    train, test = (rows.rename(columns=names) for rows in made_up_tables())
    (tmp_path / "my download").mkdir()
    for name, rows in {"train": train, "test": test}.items():
        rows = rows.assign(**{"code [1]": [f"K/{n % 7}/{n % 2}" for n in rows["id"]]})
        rows.to_csv(tmp_path / f"my download/{name}.csv", index=False)
    return tmp_path / "my download"


@pytest.fixture
def eager_global_ignore(tmp_path, monkeypatch):
    (tmp_path / "ignore").write_text("data/\n*.lock\n*.dvc\n*.csv\n*.json\nmetrics\nsubmissions\n")
    (tmp_path / ".gitconfig").write_text(f"[core]\nexcludesFile = {tmp_path / 'ignore'}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL")


@pytest.mark.usefixtures("eager_global_ignore")
def test_a_download_runs_with_no_editing_and_its_data_stays_out_of_git(tmp_path, download):
    options = ("--from", download, "--metric", "auc", "--preset", "fast")
    assert "Цель" in Workspace(tmp_path).run("leadline", "init", "my entry", *options)
    workspace = Workspace(tmp_path / "my entry")

    assert workspace.run("git", "status", "--short") == ""
    assert workspace.run("git", "ls-files", "data") == "data/raw.dvc\n"
    assert "submitted" in workspace.run("leadline", "run")
    assert workspace.summary["score"] > 0.9
    workspace.run("leadline", "record", "-m", "Baseline")
    workspace.run("leadline", "predict", download / "test.csv", "-o", "again.csv")
    assert (workspace.root / "again.csv").read_bytes() == workspace.results[
        "submissions/submission.csv"
    ]


def test_a_label_that_follows_a_pair_of_large_categories_is_found(tmp_path):
    random = np.random.default_rng(0)
    shop = random.integers(250, size=6000)
    item = (shop + random.integers(3, size=6000)) % 250
    likes = random.integers(2, size=(250, 250))[shop, item]
    rows = pd.DataFrame({"id": range(6000), "shop": shop, "item": item}).astype(str)
    rows = rows.assign(shop="s" + rows.shop, item="i" + rows["item"], y=likes)
    (tmp_path / "download").mkdir()
    rows[:5000].to_csv(tmp_path / "download/train.csv", index=False)
    rows[5000:].drop(columns="y").to_csv(tmp_path / "download/test.csv", index=False)

    create_for_download(tmp_path / "w", tmp_path / "download", "accuracy", "fast")

    assert "pairs: true" in (tmp_path / "w/params.yaml").read_text("utf-8")
    answers = Workspace(tmp_path / "w").run_stages().submission["y"].astype(int)
    assert (answers == likes[5000:]).mean() > 0.97


@pytest.mark.parametrize("preset", ["default", "best"])
def test_each_preset_passes_the_checks(tmp_path, download, preset):
    create_for_download(tmp_path / "w", download, "logloss", preset)

    Workspace(tmp_path / "w").run("leadline", "run", "check")
    kinds = load_params(tmp_path / "w/params.yaml").models.values()
    assert any(model.kind == "xgboost" for model in kinds) == (preset == "best")


def test_a_wheel_installed_elsewhere_makes_runs_and_upgrades_workspaces(tmp_path):
    here, site = Workspace(tmp_path), tmp_path / "site"
    here.run(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=CHECKOUT
    )
    [wheel] = tmp_path.glob("*.whl")
    here.run(
        sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel
    )
    installed = {"env": {"PYTHONPATH": str(site)}}

    here.run("python", "-m", "leadline", "init", "w", **installed)
    workspace = Workspace(tmp_path / "w")
    workspace.run("python", "-m", "leadline", "run", **installed)

    assert wheel.name in (workspace.root / "requirements.txt").read_text()
    assert "scikit-learn==" in (workspace.root / "constraints.txt").read_text()
    assert workspace.results == Workspace.titanic(tmp_path / "here").run_stages().results

    old = Workspace.released(tmp_path / "old")
    assert "Upgraded" in old.run("python", "-m", "leadline", "upgrade", **installed)
    assert wheel.name in (old.root / "requirements.txt").read_text()
