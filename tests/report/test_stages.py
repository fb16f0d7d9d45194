"""What the report's stages depend on, what they spend, and how they refuse settings."""

import json
import sys

import pytest
from workspaces import Workspace, made_up_tables

from leadline.core.errors import UserError
from leadline.experiments.kept import keep_model
from leadline.report.importance import explain

MODELS = {
    "line": {"kind": "logistic", "recipe": "plain"},
    "rule": {"kind": "group_majority", "recipe": "plain", "params": {"by": "c"}},
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("made") / "w"
    return Workspace.holding(root, *made_up_tables(), models=MODELS, submit={"model": "line"})


@pytest.fixture
def workspace(made, tmp_path):
    return made.copy(tmp_path / "w")


def test_an_edit_reruns_only_what_it_changes(workspace):
    report = workspace.root / "reports/report.html"
    assert {"explore", "explain", "report"} < workspace.repro()
    first = report.read_bytes()

    with workspace.params() as params:
        params["models"]["rule"]["params"]["by"] = []
    assert workspace.repro() & {"explore", "explain", "report"} == {"report"}
    assert report.read_bytes() != first

    with workspace.params() as params:
        params["models"]["rule"]["params"]["by"] = "c"
    assert "Report:     reports/report.html" in workspace.run("dvc", "repro")
    assert report.read_bytes() == first


def test_the_leader_changes_with_its_own_fit(workspace):
    leader = workspace.run_stages().root / "data/leader.json"
    before = json.loads(leader.read_text())

    with workspace.params() as params:
        params["models"]["line"]["params"] = {"C": 0.01}
    workspace.run_stages()

    assert json.loads(leader.read_text())["model"] == before["model"] == "line"
    assert json.loads(leader.read_text())["fit"] != before["fit"]


def test_the_page_is_the_same_each_time_and_needs_no_model_library(workspace, reported):
    reported(workspace)
    report = workspace.root / "reports/report.html"
    first = report.read_bytes()
    script = (
        "import runpy, sys\n"
        "for name in 'report', 'explore', 'explain', 'report':\n"
        "    runpy.run_module(f'stages.{name}', run_name='__main__')\n"
        "    print(name, 'loaded', sorted({'sklearn', 'scipy'} & set(sys.modules)))"
    )

    assert "report loaded []" in workspace.run(sys.executable, "-c", script)
    assert report.read_bytes() == first


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ({"columns": ["aa"]}, "report.columns to 'aa'.*Did you mean 'a'"),
        ({"pairs": [["a", "cc"]]}, "report.pairs to 'cc'.*Did you mean 'c'"),
        ({"split_by": "cc"}, "report.split_by to 'cc'.*Did you mean 'c'"),
        ({"pair_plot": ["a", "bb"]}, "report.pair_plot to 'bb'"),
        ({"bands": {"c": [1]}}, "report.bands to 'c', which does not hold numbers"),
        ({"densities": ["c"]}, "report.densities to 'c', which does not hold numbers"),
        ({"recipe": "plane"}, "report.recipe: .*Did you mean 'plain'"),
        ({"steps": [{"fill": "aa"}]}, "report.steps, step 1: there is no column 'aa'"),
        ({"steps": ["fill"]}, "report.steps: write each step as"),
        ({"pairs": [["a"]]}, "report.pairs.0"),
        ({"importance": "yes"}, "report.importance: 'yes' is not a choice"),
        ({"pair": []}, "unknown key 'pair'. Did you mean 'pairs'"),
    ],
)
def test_wrong_settings_are_named(workspace, explored, report, message):
    with workspace.params() as params:
        params["report"] = report

    with pytest.raises(UserError, match=message):
        explored(workspace)


def test_a_wrong_column_stops_the_run_before_training(workspace):
    with workspace.params() as params:
        params["report"] = {"columns": ["aa"]}

    output = workspace.run("dvc", "repro", fails=True)

    assert "Did you mean 'a'" in output
    assert "train@" not in output


def test_costly_analyses_wait_to_be_asked(workspace, reported, monkeypatch):
    monkeypatch.setattr(explain, "FITTING_BUDGET", 1)
    figures = reported(workspace).figures
    assert "set report.learning_curve to true" in figures["Learning curve"].text
    from_saved = figures["Permutation importance"].bars
    assert list(from_saved) == ["a", "c", "b"]

    with workspace.params() as params:
        params["training"] = {"save_models": False}
    assert "set report.importance to true" in reported(workspace).text

    with workspace.params() as params:
        params["report"] = {"importance": True}
    assert reported(workspace, train=False).figures["Permutation importance"].bars == from_saved


def test_the_learning_curve_ends_at_the_score(workspace, reported):
    with workspace.params() as params:
        # A tenth of a fold has too few rows for so many neighbours.
        params["models"]["line"] = {"kind": "knn", "recipe": "plain", "params": {"n_neighbors": 25}}

    reported(workspace)

    curve = json.loads((workspace.root / "data/explained.json").read_text())["curve"]
    assert curve["rows"] == [52, 88, 124, 160]
    assert curve["validation"][-1][0] == pytest.approx(workspace.summary["score"], abs=1e-6)


def test_searches_loss_curves_and_blends(workspace, reported):
    with workspace.params() as params:
        search = {"method": "grid", "space": {"C": [1e-6, 1.0]}}
        params["models"]["line"]["search"] = search
        params["models"]["trees"] = {"kind": "lightgbm", "recipe": "plain", "early_stopping": True}
        params["submit"]["model"] = "blend"
        params["report"] = {"learning_curve": False}

    page = reported(workspace)

    header, best, worst = page.section("Searches").figures["line"].rows
    assert (header, best[1], worst[1]) == (["", "C", "Score"], "1", "1e−06")
    expected = workspace.summary["models"]["line"]["best_candidate"]
    assert float(best[2]) == pytest.approx(expected, abs=1e-4)
    [(name, figure)] = page.section("Loss curves").figures.items()
    [curve], [[(marked, _), _]] = figure.lines, figure.points("guide")
    assert (name, marked) == ("trees", pytest.approx(curve[curve[:, 1].argmin(), 0], abs=3))
    assert f"chose round {round(marked)} of" in figure.text
    assert "binary_logloss on the early-stopping rows" in figure.text
    header, *rows = page.figures["Validation accuracy"].rows
    shares = [float(row[-1][:-1]) for row in rows if row[-1] != "–"]
    assert (header[-1], sum(shares)) == ("Share of blend", pytest.approx(100, abs=0.2))
    assert "it has the most weight" in page.section("Inside trees").text


def test_kept_predictions_are_judged_but_not_explained(workspace, reported):
    with workspace.run_stages().entered():
        keep_model("line", "old")
    with workspace.params() as params:
        del params["models"]["line"]
        params["submit"]["model"] = "old"

    page = reported(workspace)

    assert page.figures["Validation accuracy"].rows[1][:2] == ["old", "kept"]
    assert page.section("Where old errs").figures["Class report"].rows[-1][-1] == "240"
    assert "no model to run" in page.section("Importance").text
