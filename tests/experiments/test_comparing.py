import contextlib
import io
import json

import numpy as np
import pandas as pd
import pytest
from experiments.driving import Bench
from hypothesis import given
from hypothesis import strategies as st
from workspaces import made_up_tables

from leadline.experiments import since_last
from leadline.experiments.changes import param_changes
from leadline.experiments.predictions import Unmatched, compare_submissions


def line_in(folder):
    with contextlib.chdir(folder):
        return since_last.line()


def test_attempts_revisions_and_the_workspace(bench):
    old = pd.read_csv(io.StringIO(bench.git("show", "attempt-1:submissions/submission.csv")))
    changed = int((old.y.astype(str) != bench.submission.y).sum())
    first, second = bench.attempts

    found = bench.json("compare", 1, 2)

    assert found["verdict"] == second["previous"]["verdict"] == "better"
    assert found["test"]["difference"] == pytest.approx(second["score"] - first["score"], abs=2e-6)
    assert found["predictions"]["changed"] == changed > 0
    assert found["leaderboard_noise"] == pytest.approx(1.96 * changed**0.5 / 60, rel=1e-3)
    assert [(c["name"], c["old"], c["new"]) for c in found["changes"]] == [
        ("models.rule.params.by", "c", "side")
    ]
    by_revision = bench.json("compare", "HEAD~", "workspace")
    assert by_revision | {"a": found["a"], "b": found["b"]} == found
    assert "Worse: attempt 1 loses to main" in bench.says("compare", "main", 1)
    assert "All 60 rows are the same" in bench.says("compare")
    assert line_in(bench.root) == "The same score as attempt 2, in every fold."
    assert "is no attempt, no git revision" in bench.refusal("compare", "mian")
    assert "no readable metrics/folds.json" in bench.refusal("compare", "HEAD~2")

    bench.write("params.yaml", bench.read("params.yaml").replace(b"side", b"coin"))
    assert "out of date" in bench.refusal("compare")
    bench.git("commit", "--all", "-m", "Not run")
    assert "committed without a rerun" in bench.says("compare", 2, "HEAD")
    assert line_in(bench.rerun().root).startswith("Worse than attempt 2: -0.")
    assert line_in(bench.copy(bench.root.parent / ".dvc/tmp/exps/queued").root) is None


def test_json_stays_json_when_a_keep_makes_it_blend_again(bench):
    bench.leadline("keep", "rule")

    assert [change["name"] for change in bench.json("compare")["changes"]] == ["kept"]


def test_other_folds_are_not_comparable(bench):
    with bench.params() as params:
        params["validation"]["seed"] = 1
    found = bench.rerun().json("compare")
    assert (found["verdict"], found["test"]) == ("not comparable", None)
    assert found["predictions"]["changed"] == 0
    assert "Not comparable with attempt 2: the folds differ" in bench.says("record", "-m", "Seed")
    assert "not comparable" in bench.says("history")


OWN_METRIC = """
import numpy as np

COST = 2

def cost(truth, labels, sample_weight=None):
    return np.average(np.where(truth, COST, 1) * (truth != labels), weights=sample_weight)
"""


@pytest.mark.parametrize("is_first_release", [False, True])
def test_other_weights_or_another_formula_are_not_comparable(tmp_path, is_first_release):
    train, test = made_up_tables()
    metric = {"use": "mine.cost", "takes": "label", "higher_is_better": False}
    bench = Bench.holding(tmp_path / "w", train.assign(w=1 + train.y), test, metric=metric)
    bench.write("mine.py", OWN_METRIC)
    bench.rerun().leadline("record", "-m", "First")
    if is_first_release:
        folds = json.loads(bench.read("metrics/folds.json"))
        kept = {key: folds[key] for key in folds.keys() - {"scoring", "blocks", "influences"}}
        bench.write("metrics/folds.json", json.dumps(kept))
        bench.git("commit", "--all", "-m", "As the first release wrote it")

    def obstacle():
        return bench.rerun().json("compare", "HEAD", "workspace")["obstacle"]

    bench.write("mine.py", OWN_METRIC + ("" if is_first_release else "\nUNUSED = 1  # Harmless.\n"))
    assert obstacle() is None
    bench.write("mine.py", OWN_METRIC.replace("COST = 2", "COST = 1.5"))
    assert obstacle() == "the metric's versions differ"
    bench.write("mine.py", OWN_METRIC)
    with bench.params() as params:
        params["data"]["weight"] = "w"
    assert obstacle() == "the row weights differ"


def test_a_lower_is_better_holdout_with_two_targets_and_two_ids(tmp_path):
    tables = made_up_tables(label=lambda signal: 1000 * signal, rows=600)
    train, test = (t.assign(shop=t.id % 7, id=t.id // 7) for t in tables)
    model = {"kind": "linear", "recipe": "plain"}
    bench = Bench.holding(
        tmp_path / "shops",
        train.assign(z=-train.y),
        test,
        data={"id": ["shop", "id"], "target": ["y", "z"], "task": "regression"},
        metric="rmse",
        validation={"scheme": "holdout"},
        recipes={"plain": {"steps": [{"select": ["b"]}]}},
        models={"line": model},
    )
    bench.rerun().leadline("record", "-m", "Noise alone")
    before = bench.submission
    with bench.params() as params:
        params["recipes"]["plain"]["steps"] = []
    found = bench.rerun().json("compare")

    assert found["verdict"] == "better"
    assert found["test"]["high"] < 0
    assert "150 out-of-fold rows" in found["test"]["method"]
    moves = (bench.submission[["y", "z"]].astype(float) - before[["y", "z"]].astype(float)).abs()
    assert found["predictions"]["shift"]["mean"] == pytest.approx(moves.mean().mean())
    most = before.loc[moves.max(axis=1).idxmax()]
    assert found["predictions"]["ids"][0] == f"{most.shop}/{most.id}"
    assert "rmse, lower is better" in bench.says("compare")


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=30), st.randoms())
def test_rows_are_matched_by_id_in_any_order(pairs, random):
    labels, ids = np.array(["no", 'yes, "sure"\n']), [f"0{n}" for n in range(len(pairs))]
    old, new = (pd.DataFrame({"Key": ids, "y": labels[side]}) for side in np.array(pairs, int).T)
    new = new.iloc[random.sample(range(len(new)), len(new))]
    files = [table.to_csv(index=False).encode() for table in (old, new)]
    for named in ("key", "renamed_by_the_sample"):
        found = compare_submissions(*files, {"metric": "accuracy", "data": {"id": named}})
        assert found.changed == sum(a != b for a, b in pairs)
        assert sum(switch["rows"] for switch in found.switches) == found.changed


def test_other_rows_or_columns_are_not_matched():
    params = {"metric": "auc", "data": {"id": "id"}}
    with pytest.raises(Unmatched, match="different rows"):
        compare_submissions(b"id,y\n1,0\n2,0\n", b"id,y\n1,0\n3,0\n", params)
    with pytest.raises(Unmatched, match="different columns"):
        compare_submissions(b"id,y\n1,0\n", b"id,z\n1,0\n", params)


def test_params_that_differ_are_told_briefly():
    steps = [{"drop": "a"}, {"bin": {"column": "b", "bins": 3}}, {"drop": "c"}]
    old = {"steps": steps, "more": steps, "max_features": 1, "gone": {"x": "a b"}, "n": 5}
    new = {
        "steps": [{"log": "z"}, *steps],
        "more": [steps[0], {"bin": {"column": "b", "bins": 4}}, steps[2]],
        "max_features": 1.0,
        "n": "5",
    }
    assert list(map(str, param_changes(old, new))) == [
        "steps: added {log: z}",
        "more[1].bin.bins: 3 → 4",
        "max_features: 1 → 1.0",
        'gone: removed {x: "a b"}',
        'n: 5 → "5"',
    ]


@pytest.mark.parametrize(
    "metric",
    ["auc", {"use": "auc", "by": "query"}, {"use": "mine.score", "takes": "value"}],
)
def test_numbers_are_compared_by_size_under_any_form_of_the_metric(metric):
    files = b"id,y\n1,0.25\n2,0.5\n", b"id,y\n1,0.75\n2,0.5\n"

    assert compare_submissions(*files, {"metric": metric}).shift.largest == 0.5
