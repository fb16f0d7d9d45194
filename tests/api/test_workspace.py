import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from workspaces import made_up_tables

import leadline
from leadline.api.results import RunResults
from leadline.api.running import RunLog
from leadline.ensemble.ensemble import Ensemble, Mix
from leadline.ensemble.evaluation import CvResult, Evaluation
from leadline.report.terminal import describe_blend, show_ranking

STEP = "def mark(rows):\n    return rows.assign(mark={})\n"


def test_importing_imports_nothing_heavy():
    code = "import sys, leadline; leadline.Workspace, leadline.init; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "dvc", "pydantic", "click"} & set(loaded)


def test_each_workspace_has_its_own_latest_code_and_the_caller_is_untouched(
    bench, tmp_path, monkeypatch
):
    other = bench.copy(tmp_path / "other")
    monkeypatch.setenv("PYTHONPATH", str(bench.root))
    before = Path.cwd(), sys.path.copy(), dict(os.environ)

    def mark(place, value):
        place.write("my_steps.py", STEP.format(value))
        os.utime(place.root / "my_steps.py", (0, 0))  # So that bytecode would look current.
        fold = leadline.Workspace(place.root).fold("plain", steps={"custom": "my_steps.mark"})
        return set(fold.x["mark"])

    assert [mark(bench, 1), mark(other, 2), mark(bench, 3)] == [{1}, {2}, {3}]
    assert (Path.cwd(), sys.path, dict(os.environ)) == before
    assert "my_steps" not in sys.modules
    assert bench.git("status", "--short") == "?? my_steps.py\n"


def test_folds_are_what_the_pipelines_models_get(bench, workspace):
    steps = [{"target_encode": "c"}]
    model = {"kind": "splines", "recipe": "plain"}
    tried, score = (
        workspace.fold("plain", 2, steps=steps),
        workspace.try_model(model, 2, steps=steps),
    )
    with bench.params() as params:
        params["recipes"]["plain"]["steps"], params["models"]["rule"] = steps, model
    bench.rerun()

    folds, oof = list(workspace.folds("plain")), workspace.out_of_fold("rule")

    for trial, stored in zip([*tried, tried.x_test], [*folds[2], folds[2].x_test], strict=True):
        assert trial.equals(stored)
    assert [*pd.concat(fold.y_held for fold in folds).items()] == [*oof["y_actual"].items()]
    assert not tried.x.index.isin(tried.x_held.index).any()
    train = made_up_tables(rows=900)[0].set_index("id")
    assert tried.x["a"].tolist() == train["a"][tried.x.index].tolist()
    third = oof[oof["fold"] == 2]
    assert score == pytest.approx(((third["y"] > 0.5) == third["y_actual"]).mean())


def test_a_tried_column_cannot_be_hidden_by_the_recipes_list(bench, workspace):
    with bench.params() as params:
        params["recipes"]["plain"]["columns"] = ["c"]
    step = {"compute": {"into": "d", "formula": "2 * a"}}

    with pytest.raises(leadline.UserError, match=r"Give `columns` too: \['c'\]"):
        workspace.fold("plain", steps=[step])
    assert list(workspace.fold("plain", steps=[step], columns=["c", "d"]).x) == ["c", "d"]


def test_predict_equals_the_submission_whatever_the_callers_threads(bench, workspace, monkeypatch):
    rows = pd.read_csv(bench.root / "data/raw/test.csv")
    rows["id"] = rows["id"].map("{:05}".format)
    bench.write("data/raw/test.csv", rows.to_csv(index=False))
    with bench.params() as params:
        params["metric"], params["models"]["rule"] = (
            "logloss",
            {"kind": "splines", "recipe": "plain"},
        )
    submission = bench.rerun().submission.astype({"y": float})
    for limit in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(limit, "8")

    assert workspace.predict(rows.set_index("id")).equals(submission)


def test_a_failure_has_its_stages_message(bench, workspace, capsys):
    bench.write("my_steps.py", "import sys\n\ndef stop(rows):\n    sys.exit(3)\n")
    with pytest.raises(leadline.UserError):
        workspace.fold("plain", steps=[{"custom": "my_steps.stop"}])
    with pytest.raises(leadline.UserError, match=r"^What you tried, step 1: .*'aa'") as raised:
        workspace.fold("plain", steps=[{"drop": "aa"}])
    assert raised.value._render_traceback_() == [f"UserError: {raised.value}"]
    with pytest.raises(TypeError, match="message"):
        workspace.record()

    workspace.edit({"data.target": "yy"})
    with pytest.raises(leadline.UserError, match=r"out of date.* Call `run\(\)` first"):
        workspace.results()
    with pytest.raises(leadline.UserError, match=r"^The stage ingest failed\. .*'yy'.*\?$"):
        workspace.run(quiet=True)
    assert capsys.readouterr().out == ""


def test_the_log_shows_what_a_user_needs_and_no_more(capsys):
    log = RunLog(quiet=False)
    for line in [
        *("'data/raw.dvc' didn't change, skipping", "Stage 'ingest' didn't change, skipping"),
        *("Running stage 'train@a':", "> python -m stages.train a", "  a  fold 1/5  0.8"),
        *("Error: mine, and harmless", "Updating lock file 'dvc.lock'", ""),
        *("Running stage 'train@b':", "My own print", "Traceback (most recent call last):"),
        *("KeyError: 'x'", "ERROR: failed to reproduce 'train@b': failed to run"),
    ]:
        log.read(line)

    shown = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert shown == ["train@a", "Error:", "train@a", "train@b", "My"]
    assert log.failure().endswith(
        "train@b failed. Traceback (most recent call last):\nKeyError: 'x'"
    )


@pytest.mark.parametrize(
    ("mixes", "shown"),
    [
        ([Mix({"a": 0.25, "b": 0.75})], "75% b, 25% a"),
        ([Mix({"a": 0.7, "b": 0.6}, intercept=[0.0])], "a stack, with the weights 0.70 a, 0.60 b"),
        ([Mix({"a": 1.0}), Mix({"a": 0.5, "b": 0.5})], "75% a, 25% b, on average over 2 targets"),
    ],
)
def test_only_an_averages_weights_are_shown_as_shares(mixes, shown):
    assert describe_blend(Ensemble("blend", mixes, [])) == shown


@pytest.mark.parametrize("tied", [{"a": 0.1}, {"a": 0.1, "blend": 0.2}])
def test_a_tie_is_named_only_where_there_is_one(tied, capsys):
    blend, model = (CvResult(n, "model", s, 0.1, [], []) for n, s in [("blend", 0.9), ("a", 0.8)])
    ensemble = Ensemble("a", [Mix({"a": 1.0})], [])

    show_ranking(Evaluation("accuracy", True, [blend, model], model, ensemble, tied=tied))

    assert ("Chosen:" in capsys.readouterr().out) == (len(tied) > 1)


def test_a_second_init_says_how_to_open_the_workspace(bench):
    with pytest.raises(leadline.UserError, match=r"leadline\.Workspace\('.*my workspace'\) opens"):
        leadline.init(bench.root)


def test_a_users_text_stays_text_in_a_cell():
    evil = "<img src=x>"
    page = RunResults(evil, True, 0.5, 0.1, evil, [evil], [{"model": evil}])._repr_html_()
    assert "<img" not in page
    assert page.count("&lt;img src=x&gt;") == 4
