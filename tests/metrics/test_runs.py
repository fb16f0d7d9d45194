"""Metrics that read more than a row's label, from raw files to the score and the submission."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from workspaces import Workspace, made_up_tables

from leadline.artifacts.folds import read_folds
from leadline.core.errors import UserError

TREES = {"trees": {"kind": "lightgbm", "recipe": "plain", "params": {"n_estimators": 40}}}
TWO = TREES | {"line": {"kind": "splines", "recipe": "plain"}}
VALUES = {"task": "regression"}


def run(tmp_path, train, test, code="", **params):
    workspace = Workspace.holding(tmp_path / "w", train, test, **{"models": TWO} | params)
    (workspace.root / "mine.py").write_text(code)
    return workspace.run_stages("explore", "explain", "report")


def folds_of(workspace, train):
    """Each fold's training rows, and its scored rows with the predictions of `trees` as p."""
    with workspace.entered():
        folds, oof = read_folds(), pd.read_parquet("data/models/trees/oof.parquet")
    scored = train.iloc[folds.oof_rows].assign(p=oof["y"].to_numpy())
    for number, split in enumerate(folds.splits):
        yield train.iloc[folds.training_rows(split)], scored[folds.oof_splits == number]


@pytest.mark.parametrize(
    ("use", "reference"),
    [
        ("ndcg@5", lambda rows: metrics.ndcg_score([rows.y], [rows.p], k=5)),
        ("spearman", lambda rows: stats.spearmanr(rows.y, rows.p).statistic),
        ("mae", lambda rows: (rows.y - rows.p).abs().mean()),
    ],
)
def test_a_metric_by_query(tmp_path, use, reference):
    train, test = made_up_tables(lambda signal: np.digitize(signal, [-1, 0, 1, 2]))
    train["query"] = "q" + (train.id // 12).astype(str)
    validation = {"scheme": "group", "column": "query", "folds": 3}
    metric = {"use": use, "by": "Query"}
    workspace = run(tmp_path, train, test, data=VALUES, metric=metric, validation=validation)

    scores = [s.groupby("query").apply(reference).mean() for _, s in folds_of(workspace, train)]
    assert workspace.summary["models"]["trees"]["score"] == pytest.approx(np.mean(scores), abs=1e-6)


LOST_SALES = """
def lost_sales(truth, values, rows):
    assert set(rows["c"]) <= {"red", "green", "blue"}
    short = truth - values
    return (rows["price"] * (9 * short.clip(0) - short.clip(None, 0))).mean()
"""


def test_a_custom_metric_reads_its_columns_and_trains_on_its_loss(tmp_path):
    train, test = made_up_tables(lambda signal: signal, rows=600)
    train["price"] = 1 + train.id % 3
    metric = {"use": "mine.lost_sales", "takes": "value", "higher_is_better": False}
    metric |= {"loss": "pinball@0.9", "columns": ["price", "c"]}
    workspace = run(tmp_path, train, test, LOST_SALES, data=VALUES, metric=metric, models=TREES)

    folds = [scored for _, scored in folds_of(workspace, train)]
    costs = [(s.price * np.maximum(9 * (s.y - s.p), s.p - s.y)).mean() for s in folds]
    assert workspace.summary["score"] == pytest.approx(np.mean(costs), abs=1e-6)
    assert np.mean([(s.y < s.p).mean() for s in folds]) > 0.8

    with workspace.params() as params:
        params["metric"]["columns"] = "prize"
    with pytest.raises(UserError, match=r"metric\.columns to 'prize'.*Did you mean 'price'"):
        workspace.run_stages()


PICKY = """
def recall(truth, labels):
    return int(labels[truth == 1].sum()) / int(truth.sum())
"""


def test_a_custom_metric_need_not_score_a_part_of_a_fold_or_take_extra_rows_weights(tmp_path):
    train, test = made_up_tables()
    train["y"] = train.id.isin(train.id[train.c == "red"][:3]).astype(int)
    metric = {"use": "mine.recall", "takes": "label", "higher_is_better": True}
    recipes = {"plain": {"steps": [{"add_rows": {"path": "data/raw/more.csv", "weight": 0.5}}]}}
    workspace = Workspace.holding(tmp_path / "w", train, test, metric=metric, recipes=recipes)
    (workspace.root / "mine.py").write_text(PICKY)
    more = made_up_tables(seed=1)[0].drop(columns="id")
    more["y"] = (more.c == "red").astype(int)
    more.to_csv(workspace.root / "data/raw/more.csv", index=False)

    # Each fold has one positive, so the jackknife leaves it out once.
    assert workspace.run_stages().summary["score"] == 1


def test_risks_of_censored_times(tmp_path):
    train, test = made_up_tables(lambda signal: np.exp(signal).round(3))
    train["died"] = (train.id % 4 > 0).astype(int)
    metric = {"use": "c_index_risk", "columns": "died"}
    workspace = run(tmp_path, train, test, data=VALUES, metric=metric)

    assert workspace.summary["score"] > 0.75
    assert stats.spearmanr(workspace.submission.y.astype(float), test.a).statistic < -0.6


@pytest.mark.parametrize(("metric", "power", "lag"), [("mase", 1, 4), ("rmsse", 2, 1)])
def test_scaled_errors_of_a_panel(tmp_path, metric, power, lag):
    panel = pd.DataFrame(itertools.product(range(44), range(6)), columns=["week", "shop"])
    noise = np.random.default_rng(0).normal(size=len(panel)) / 3
    panel = panel.assign(id=panel.index, phase=panel.week % 4)
    panel["y"] = (panel.shop * (5 + panel.phase + noise)).round(3)
    train, test = panel[panel.week < 40], panel[panel.week >= 40].drop(columns="y")
    validation = {"scheme": "time", "column": "week", "series": "shop", "seasons": [4]}
    validation |= {"folds": 2, "horizon": 4}
    workspace = run(tmp_path, train, test, data=VALUES, metric=metric, validation=validation)

    scores = []
    for past, scored in folds_of(workspace, train):
        scales = (past.groupby("shop").y.diff(lag).abs() ** power).groupby(past.shop).mean()
        errors = ((scored.y - scored.p).abs() ** power).groupby(scored.shop).mean()
        scores.append(((errors / scales).drop(0) ** (1 / power)).mean())
    assert workspace.summary["models"]["trees"]["score"] == pytest.approx(np.mean(scores), abs=1e-5)


def test_multi_label_f1(tmp_path):
    train, test = made_up_tables(lambda signal: (signal > 2).astype(int))
    train = train.assign(z=(train.b > 1).astype(int), coin=(train.id % 9 == 0).astype(int))
    data = {"target": ["y", "z", "coin"]}
    workspace = run(tmp_path, train, test, data=data, metric="f1_micro", models=TREES)

    with workspace.entered():
        folds = read_folds()
        answers = np.column_stack([np.load(f"data/evaluation/answers_{i}.npy") for i in range(3)])
    truth = train[data["target"]].to_numpy()[folds.oof_rows]
    splits = (folds.oof_splits == number for number in range(3))
    scores = [metrics.f1_score(truth[own], answers[own], average="micro") for own in splits]
    assert workspace.summary["score"] == pytest.approx(np.mean(scores), abs=1e-6)


@pytest.mark.parametrize(
    ("metric", "advice"),
    [
        ("wmae", "data.weight"),
        ("mase", "scheme: time"),
        ({"use": "ndcg@3", "by": "c"}, "scheme: group, column: c"),
        ({"use": "c_index", "columns": "c"}, "holds 'blue'"),
    ],
)
def test_a_metric_asks_for_what_it_needs(tmp_path, metric, advice):
    with pytest.raises(UserError, match=advice):
        run(tmp_path, *made_up_tables(lambda signal: signal), data=VALUES, metric=metric)
