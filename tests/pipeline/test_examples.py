"""The write-ups' published scores, and the default attempt."""

import pytest
from workspaces import CHECKOUT, Workspace

from leadline.artifacts.features import read_features
from leadline.artifacts.results import read_result


def scores_of(workspace):
    return {name: model["score"] for name, model in workspace.summary["models"].items()}


def test_the_default_attempt_is_the_one_in_git(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w").run_stages()

    assert workspace.summary["score"] >= 0.835
    assert scores_of(workspace)["sex_rule"] == pytest.approx(701 / 891, abs=1e-3)
    assert workspace.submission.shape == (418, 2)
    if (CHECKOUT / "params.yaml").read_bytes() != (workspace.root / "params.yaml").read_bytes():
        pytest.skip("params.yaml was edited, so the checkout's results are another attempt's.")
    for path, content in workspace.results.items():
        assert (CHECKOUT / path).read_bytes() == content, path


def test_feature_ladder(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w", "feature-ladder").run_stages()

    scores = scores_of(workspace)
    assert scores.pop("rung0_sex") == pytest.approx(701 / 891, abs=1e-3)
    assert scores.pop("rung8_bagging") == pytest.approx(0.821, abs=0.005)
    assert scores.pop("rung9_forest") == pytest.approx(0.8085, abs=0.008)
    assert scores == {
        "rung1_basics": 0.772172,
        "rung2_log_fare": 0.772172,
        "rung3_no_penalty": 0.774395,
        "rung4_cabins": 0.814831,
        "rung5_titles": 0.820449,
        "rung6_ages": 0.812597,
        "rung7_guessed_ages": 0.810337,
        "rung10_svc": 0.793558,
    }
    with workspace.entered():
        widths = [
            len(read_features(r).columns["all"]) for r in ("basics", "cabins", "titles", "ages")
        ]
    assert widths == [9, 27, 34, 56]


def test_digest_forest(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w", "digest-forest").run_stages()

    scores, models = scores_of(workspace), workspace.summary["models"]
    firm = {"neighbours": 0.789001, "svc": 0.819304, "logistic": 0.821549, "forest": 0.833895}
    assert {name: scores[name] for name in firm} == firm
    assert models["forest_grid"]["best_candidate"] == 0.833895
    assert models["xgboost_grid"]["best_candidate"] == 0.831650
    with workspace.entered():
        forest, xgboost = (read_result(f"{n}_grid").candidates[0] for n in ("forest", "xgboost"))
        assert len(read_features("predictors").columns["all"]) == 35
    assert forest["params"] == {"n_estimators": 350, "min_samples_split": 6, "min_samples_leaf": 2}
    assert xgboost["params"] == {"n_estimators": 230, "max_depth": 2, "learning_rate": 0.02}


def test_holdout_logistic_averages_what_the_write_up_does_over_many_splits(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w", "holdout-logistic")
    with workspace.params() as params:
        params["validation"]["repeats"] = 100

    assert workspace.run_stages().summary["score"] == pytest.approx(0.797, abs=0.008)


def test_binned_network(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w", "binned-network")
    with workspace.params() as params:
        params["models"]["network"]["params"].update(epochs=600, check_every=100)

    assert min(scores_of(workspace.run_stages()).values()) > 0.79
    with workspace.entered():
        assert len(read_features("flags").columns["all"]) == 25
        losses = read_result("network").curves["training"]
    assert len(losses) == 600 and losses[-1] < 0.7 * losses[0]
