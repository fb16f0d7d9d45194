"""The whole report, for each kind of task and for odd tables."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from workspaces import Workspace, made_up_tables

from leadline.report.data import gathering
from leadline.report.diagnostics import oof
from leadline.report.diagnostics.classes import reliability

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:leadline.report")
LOGISTIC = {"line": {"kind": "logistic", "recipe": "plain"}}
PLAIN = {"scheme": "plain", "folds": 3}
NO_CURVE = {"learning_curve": False}


def held_out(workspace, train):
    stored = pd.read_parquet(workspace.root / "data/evaluation/oof.parquet")
    return train.set_index(train.id.astype(str)).y[stored.id].to_numpy(), stored


def has_only_numbers(page):
    drawn = [
        node.attributes.get(key, "") for node in page.all() for key in ("d", "style", "x", "y")
    ]
    return not re.search(r"\b(nan|inf)\b", " ".join([*drawn, next(page.all("main")).text]))


def test_binary_figures_agree_with_scikit_learn(tmp_path, reported):
    train, test = made_up_tables()
    workspace = Workspace.holding(tmp_path / "w", train, test, models=LOGISTIC, metric="auc")

    page = reported(workspace)

    truth, stored = held_out(workspace, train)
    expected = metrics.classification_report(truth, stored.y > 0.5, output_dict=True)
    names = ["0", "1", "macro avg", "weighted avg"]
    for row, name in zip(page.figures["Class report"].rows[1:], names, strict=True):
        assert list(map(float, row[1:])) == pytest.approx(list(expected[name].values()), abs=0.005)
    shares = metrics.confusion_matrix(truth, stored.y > 0.5, normalize="true")
    assert [row[1:] for row in page.figures["Confusion"].rows[2:]] == [
        [f"{share:.1%}" for share in row] for row in shares
    ]
    assert f"AUC {metrics.roc_auc_score(truth, stored.y):.3f}" in page.figures["ROC"].text
    worst = stored.id[np.abs(truth - stored.y).idxmax()]
    assert page.figures["The rows most badly missed"].rows[1][0] == worst
    assert float(page.facts["Constant guess"]) == 0.5
    assert list(page.figures["Permutation importance"].bars) == ["a", "c", "b"]
    assert "line leans most on a and c." in page.text


def test_a_hundred_classes(tmp_path, reported):
    train, test = made_up_tables(lambda s: "k" + (s.rank() // 6.01).astype(int).astype(str), 600)
    models = {"near": {"kind": "naive_bayes", "recipe": "plain"}}
    given = {"data": {"task": "multiclass"}, "metric": "map@3", "models": models}

    page = reported(Workspace.holding(tmp_path / "w", train, test, report=NO_CURVE, **given))

    assert "The 12 weakest of 100 classes" in page.figures["Class report"].text
    assert len(page.figures["Commonest confusions"].rows) == 1 + 12
    assert "No class has the 30 rows" in page.figures["Calibration by class"].text
    assert "classes pooled" in page.figures["ROC"].text
    assert has_only_numbers(page)


def test_a_few_classes_are_shown_as_shares(tmp_path, reported):
    train, test = made_up_tables(lambda s: pd.cut(s, [-99, -1, 1, 99], labels=["lo", "mid", "hi"]))
    given = {"data": {"task": "multiclass"}, "metric": "logloss", "models": LOGISTIC}

    workspace = Workspace.holding(tmp_path / "w", train, test, report=NO_CURVE, **given)

    page = reported(workspace)

    *_, red = page.section("y by each column").figures["c"].all("tr")
    widths = [float(piece.attributes["width"]) for piece in red.all("rect")]
    shares = train.y[train.c == "red"].astype(str).value_counts(normalize=True).sort_index()
    assert widths == pytest.approx(list(shares), abs=1e-3)
    assert page.figures["ROC"].text.count("AUC") == 3
    truth, stored = held_out(workspace, train)
    _, low, _ = page.figures["Calibration by class"].plots
    assert "share that are lo" in low.text
    [curve] = low.lines
    expected = reliability(stored["y=lo"].to_numpy(), truth == "lo", None)
    assert curve == pytest.approx(np.column_stack(expected), abs=0.005)


def test_ordered_classes_are_averaged_as_their_numbers(tmp_path, reported):
    train, test = made_up_tables(lambda signal: signal.round().clip(-2, 2).astype(int) + 5)
    given = {"data": {"task": "ordinal"}, "metric": "qwk", "models": LOGISTIC}

    page = reported(Workspace.holding(tmp_path / "w", train, test, **given))

    mean, _ = page.section("y by each column").figures["c"].bars["red"]
    assert float(mean) == pytest.approx(train.y[train.c == "red"].mean(), abs=1e-3)
    assert [row[0] for row in page.figures["Confusion"].rows[2:]] == list("34567")
    assert "ROC" not in page.figures


@pytest.mark.parametrize("metric", ["rmsle", "mae", "mape"])
def test_regression(tmp_path, reported, metric):
    train, test = made_up_tables(lambda signal: np.exp(signal / 4 + 3).round(2))
    train.loc[17, "y"] = 900 if metric != "mape" else 0.01
    given = {"data": {"task": "regression"}, "metric": metric, "models": LOGISTIC}

    page = reported(Workspace.holding(tmp_path / "w", train, test, validation=PLAIN, **given))

    assert page.figures["The rows most badly missed"].rows[1][:2] == ["17", f"{train.y[17]:g}"]
    assert {"Actual against predicted", "Residuals", "Spread of residuals"} < set(page.figures)
    assert has_only_numbers(page)


def test_several_targets_with_weights_forward_in_time(tmp_path, reported):
    train, test = made_up_tables()
    days = pd.Series(pd.date_range("2020-01-01", periods=300))
    train = train.assign(day=days, z=(train.b > 0) * 1, u=train.y, v=train.y, w=1 + train.id % 3)
    given = {
        "data": {"target": ["y", "z", "u", "v"], "weight": "w"},
        "validation": {"scheme": "time", "column": "day", "folds": 2},
        "models": LOGISTIC,
    }

    workspace = Workspace.holding(tmp_path / "w", train, test.assign(day=days), **given)

    page = reported(workspace)

    assert list(page.section("z by each column").figures)[1] == "b"
    assert "weighted. The first 3 of 4 targets" in page.section("Where line errs on y").text
    scores = {name: float(score) for name, (score,) in page.figures["Score by target"].bars.items()}
    assert list(scores) == ["y", "z", "u", "v"]
    assert scores["z"] > scores["y"] == scores["u"]
    assert np.mean(list(scores.values())) == pytest.approx(workspace.summary["score"], abs=1e-3)
    assert page.facts["Validation"] == "2 folds forward in day"
    assert "Test lies in the future" in page.section("What to look at").text


def test_users_text_stays_text(tmp_path, reported):
    markup, attribute = "<script>alert(1)</script>", '"><img src=x onerror=y>{{ 7*7 }}'
    train, test = made_up_tables(lambda signal: np.where(signal > 0, "<b>да</b>", "否&amp;"))
    train, test = (
        table.replace({"red": attribute, "blue": "蓝色"}).rename(
            columns={"a": markup, "b": "Возраст"}
        )
        for table in (train, test)
    )
    given = {"models": LOGISTIC, "report": {"title": "</title><u>"}}
    workspace = Workspace.holding(tmp_path / "w", train, test, **given)

    page = reported(workspace)

    assert not list(page.all("script", "img", "b", "u", "link"))
    assert not [n for n in page.all() if {"src", "onerror"} & set(n.attributes)]
    assert next(page.all("h1")).text == "</title><u>"
    columns = page.section("y by each column").figures
    assert {markup, "Возраст"} < set(columns)
    assert set(columns["c"].bars) == {attribute, "green", "蓝色"}
    assert set(columns["All rows"].bars) == {"<b>да</b>", "否&amp;"}
    assert all(re.fullmatch("#[a-z0-9-]+", a.attributes["href"]) for a in page.all("a"))


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_odd_columns_are_harmless(tmp_path, reported, task):
    train, test = (
        table.assign(
            empty=np.nan,
            constant=7,
            huge=np.where(table.a > 0, 1e308, -1e308) * (table.id % 17) / 17,
            tiny=table.a * 1e-315,
            close=1e15 + table.id % 20 / 8,
            endless=np.where(table.a > 1, np.inf, table.b),
            lone=np.where(table.id == 3, 1.5, np.nan),
            spike=np.where(table.id < 14, table.id, 99),
            moment=pd.Timestamp("1999-12-31") + pd.to_timedelta(table.id % 50, "s"),
            unique="x" * 500 + table.id.astype(str),
        )
        for table in made_up_tables(rows=137)
    )
    names = [name for name in test if name not in ("id", "c", "moment", "unique")]
    report = {"densities": names, "split_by": "lone", "columns": list(test)}
    report |= {"pair_plot": ["empty", "huge", "tiny", "close", "moment"], "recipe": "plain"}
    given = {"data": {"task": task}, "validation": PLAIN}
    given["metric"] = "f1" if task == "binary" else "r2"
    workspace = Workspace.holding(tmp_path / "w", train, test.head(1), **given)

    assert has_only_numbers(reported(workspace))
    with workspace.params() as params:
        params["report"] = report
    page = reported(workspace, train=False)

    assert has_only_numbers(page)
    assert page.section("y by each column").figures["empty"].bars["(missing)"][1] == "137"


def test_a_table_that_says_nothing(tmp_path, reported):
    train, test = (t.drop(columns=["a", "b"]).assign(c="same") for t in made_up_tables(rows=12))

    page = reported(Workspace.holding(tmp_path / "w", train, test))

    assert "not clearly better than a constant guess" in page.section("What to look at").text
    assert has_only_numbers(page)


def test_big_tables_are_sampled_and_say_so(tmp_path, reported, monkeypatch):
    monkeypatch.setattr(gathering, "MIN_ROWS", 100)
    monkeypatch.setattr(gathering, "MAX_CELLS", 1)
    monkeypatch.setattr(oof, "MAX_CELLS", 150)
    noise = np.random.default_rng(1).normal(size=(300, 60)).round(2)
    noise = pd.DataFrame(noise).add_prefix("noise")
    train, test = (noise.join(table, how="right") for table in made_up_tables())

    page = reported(Workspace.holding(tmp_path / "w", train, test, report=NO_CURVE))

    assert "a random 100 of train's 240 rows" in page.section("Columns").text
    assert "a random 150 of 240 rows" in page.section("Where rule errs").text
    assert list(page.section("y by each column").figures)[1] == "a"
    listed = [row[0] for row in page.figures["Types and counts"].rows]
    assert {"a", "c"} < set(listed)
    assert "The 24 most predictive of 64 columns" in page.figures["Types and counts"].text


def test_a_users_metric_that_refuses_constants(tmp_path, reported):
    train, test = made_up_tables(lambda signal: signal.round(2))
    given = {
        "data": {"task": "regression"},
        "metric": {
            "use": "own.spread",
            "takes": "value",
            "loss": "rmse",
            "higher_is_better": False,
        },
        "models": {"few": {"kind": "lightgbm", "recipe": "plain", "params": {"n_estimators": 5}}},
    }
    workspace = Workspace.holding(tmp_path / "w", train, test, validation=PLAIN, **given)
    (workspace.root / "own.py").write_text(
        "def spread(truth, values):\n"
        "    return float(abs(truth - values).mean()) / float(values.max() - values.min())\n"
    )

    page = reported(workspace)

    assert "Constant guess" not in page.facts
    assert "few leans most on a" in page.text
    assert "Means over 3 folds" in page.figures["Learning curve"].text


def test_noise_is_not_pointed_at(tmp_path, reported):
    train, test = made_up_tables(lambda signal: np.random.default_rng(3).integers(2, size=240))

    page = reported(Workspace.holding(tmp_path / "w", train, test))

    assert "Most predictive" not in page.section("What to look at").text


@pytest.mark.parametrize(
    ("validation", "words", "scored_rows"),
    [
        ({"scheme": "holdout", "repeats": 4}, "a holdout of 25%, repeated 4 times", 60),
        ({"scheme": "plain", "folds": 4, "shuffle": False}, "4 folds, unshuffled", 240),
        ({"scheme": "group", "column": "c", "folds": 3}, "3 folds by c", 240),
        ({"scheme": "column", "column": "c"}, "3 folds given by c", 240),
    ],
)
def test_each_scored_row_counts_once(tmp_path, reported, validation, words, scored_rows):
    models = {"margin": {"kind": "svc", "recipe": "plain"}}
    given = {"validation": validation, "models": models}

    page = reported(Workspace.holding(tmp_path / "w", *made_up_tables(), **given))

    assert page.facts["Validation"] == words
    assert page.figures["Class report"].rows[-1][-1] == str(scored_rows)
    assert next(iter(page.figures["Permutation importance"].bars)) == "a"
