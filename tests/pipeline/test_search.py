import pytest
from workspaces import Workspace, made_up_tables

from leadline.artifacts.results import read_result
from leadline.models.kinds.forests import Forest
from leadline.models.training import trials
from leadline.project.pin import pin_winner


def searched(root, kind, search, workers=1, **params):
    models = {"m": {"kind": kind, "recipe": "plain", "search": search, "params": params}}
    settings = {"metric": "logloss", "models": models, "compute": {"workers": workers}}
    workspace = Workspace.holding(root, *made_up_tables(), **settings).run_stages()
    with workspace.entered():
        return workspace, read_result("m")


@pytest.fixture
def fits(monkeypatch):
    """The trials that were run."""
    done, run_trial = [], trials.run_trial
    monkeypatch.setattr(trials, "run_trial", lambda data, t: done.append(t) or run_trial(data, t))
    return done


def test_candidates_that_differ_in_size_share_a_fit_and_score_the_same(tmp_path, fits, monkeypatch):
    grid = {"method": "grid", "folds": 2, "space": {"n_estimators": [3, 9, 6], "max_depth": [1, 3]}}

    _, shared = searched(tmp_path / "shared", "random_forest", grid)
    fits_when_shared = len(fits)
    monkeypatch.setattr(Forest, "holds_smaller_fits", False)
    _, apart = searched(tmp_path / "apart", "random_forest", grid)

    assert shared == apart
    assert (fits_when_shared, len(fits) - fits_when_shared) == (18, 54)


def test_optuna_prunes_and_is_the_same_on_any_number_of_cores(tmp_path, fits, monkeypatch):
    search = {"method": "optuna", "trials": 10}

    one, result = searched(tmp_path / "one", "logistic", search)
    monkeypatch.undo()
    monkeypatch.setattr(
        "leadline.core.parallel.local.START_METHOD", "spawn"
    )  # As on macOS and Windows.
    two, _ = searched(tmp_path / "two", "logistic", search, workers=2)

    assert len(fits) < 10 * (3 * 3 + 3)
    assert result.candidates[0]["params"]["C"] > 0.1
    assert one.results == two.results


def test_pinning_writes_the_winner_and_keeps_comments(tmp_path):
    search = {
        "method": "random",
        "trials": 3,
        "space": {"C": {"low": 0.01, "high": 9.0, "log": True}},
    }
    workspace, result = searched(tmp_path / "w", "logistic", search, tol=0.001)
    file = workspace.root / "params.yaml"
    file.write_text("# My note.\n" + file.read_text())

    with workspace.entered():
        pin_winner("m")

    with workspace.params() as params:
        assert params["models"]["m"]["params"] == {"tol": 0.001} | result.candidates[0]["params"]
    assert file.read_text().startswith("# My note.") and "search" not in file.read_text()
    assert workspace.run_stages().summary["score"] == pytest.approx(
        result.candidates[0]["score"], abs=1e-6
    )
