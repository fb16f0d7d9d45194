"""Every sort of task, from raw files to the submission and `predict`."""

import numpy as np
import pandas as pd
import pytest
from workspaces import Workspace, made_up_tables

from leadline.artifacts.features import read_features
from leadline.artifacts.folds import read_folds
from leadline.config.metric import metric_of
from leadline.core.errors import UserError
from leadline.core.stage import read_plan
from leadline.models.training.training_data import TrainingData
from leadline.pipeline.predict import predict_file
from leadline.project.create import create_for_download

MODELS = {
    "constant": {"kind": "group_majority", "recipe": "plain"},
    "splines": {"kind": "splines", "recipe": "plain", "predict": "folds"},
    "lightgbm": {"kind": "lightgbm", "recipe": "plain", "early_stopping": True, "predict": "both"},
}
RECIPES = {"plain": {"steps": [{"target_encode": "c"}, {"count": "c"}], "scale": "quantile"}}
LABELS = {
    "binary": lambda signal: np.where(signal > 0.8, "Y", "N"),
    "multiclass": lambda signal: np.array(["NA", "None", "c", "d"])[
        np.digitize(signal, [-1, 0, 1.5])
    ],
    "ordinal": lambda signal: np.digitize(signal, [-2, -1, 0, 1, 2]) + 1,
    "regression": lambda signal: np.exp(signal / 2).round(3) + 0.1,
}
METRICS = {
    "binary": "accuracy f1 f2 mcc auc gini average_precision balanced_logloss brier",
    "multiclass": "balanced_accuracy f1_macro f1_micro f1_weighted kappa logloss map@3 ndcg@2",
    "ordinal": "qwk",
    "regression": "rmse mse rmsle msle mae medae wape mape smape rmspe r2 pinball@0.3 "
    "poisson_deviance pearson spearman gini c_index",
}


def assert_predict_gives_the_submission(workspace):
    with workspace.entered():
        predict_file(workspace.root / "data/raw/test.csv", workspace.root / "again.csv")
    again = (workspace.root / "again.csv").read_bytes()
    assert again == workspace.results["submissions/submission.csv"]


@pytest.mark.parametrize(("task", "metric"), [(t, m) for t in METRICS for m in METRICS[t].split()])
def test_each_metric_beats_a_constant_guess_and_predict_agrees(tmp_path, task, metric):
    train, test = made_up_tables(LABELS[task])
    settings = {"data": {"task": task}, "metric": metric, "recipes": RECIPES, "models": MODELS}
    workspace = Workspace.holding(tmp_path / "w", train, test, **settings).run_stages()

    summary, lower = workspace.summary, not metric_of(metric).higher_is_better
    gain = summary["score"] - summary["models"]["constant"]["score"]
    assert (-gain if lower else gain) > 0.1
    assert workspace.submission["id"].tolist() == test["id"].astype(str).tolist()
    if metric in ("accuracy", "f1_macro", "qwk"):
        assert set(workspace.submission["y"]) <= set(train["y"].astype(str))
    assert_predict_gives_the_submission(workspace)


@pytest.mark.parametrize(
    "blend", [{"method": m} for m in ("greedy", "mean", "rank", "stack")] + [{"calibrate": True}]
)
def test_each_blend_serves_two_weighted_targets(tmp_path, blend):
    train, test = made_up_tables()
    train = train.assign(z=(train.b > 0).astype(int), w=np.linspace(1, 3, len(train)))
    settings = {"metric": "auc", "recipes": RECIPES, "models": MODELS, "blend": blend}
    data, submit = {"target": ["y", "z"], "weight": "w"}, {"model": "blend"}
    workspace = Workspace.holding(tmp_path / "w", train, test, data=data, submit=submit, **settings)

    assert workspace.run_stages().summary["score"] > 0.9
    assert np.corrcoef(workspace.submission["z"].astype(float), test.b > 0)[0, 1] > 0.8
    assert_predict_gives_the_submission(workspace)


OWN_CODE = """
from sklearn.linear_model import LogisticRegression

def add_share(rows, of):
    return rows.assign(share=rows.groupby(of)[of].transform("size") / len(rows))

class Blunt(LogisticRegression):
    def fit(self, table, labels):
        return super().fit(table[["a", "share"]], labels)

    def predict_proba(self, table):
        return super().predict_proba(table[["a", "share"]])

def cost(truth, labels):
    return (5 * (truth == "Y") * (labels == "N") + (truth == "N") * (labels == "Y")).mean()
"""


def test_the_users_step_estimator_and_metric(tmp_path):
    train, test = made_up_tables(LABELS["binary"])
    workspace = Workspace.holding(
        tmp_path / "w",
        train,
        test,
        metric={"use": "mine.cost", "takes": "label", "higher_is_better": False},
        recipes={"own": {"steps": [{"custom": {"use": "mine.add_share", "params": {"of": "c"}}}]}},
        models={"blunt": {"kind": "mine.Blunt", "recipe": "own", "input": "table"}},
    )
    (workspace.root / "mine.py").write_text(OWN_CODE)

    assert workspace.run_stages().summary["score"] < 0.5
    # Missing a Y costs five times as much, so the tuned threshold says Y more often than it occurs.
    assert (workspace.submission["y"] == "Y").mean() > (train.y == "Y").mean()
    assert_predict_gives_the_submission(workspace)


def test_joined_columns_and_extra_rows_reach_the_models_but_no_validation(tmp_path):
    train, test = made_up_tables()
    steps = [
        {"add_rows": "data/raw/more.csv"},
        {"join": {"path": "data/raw/sales.csv", "by": "c", "aggregates": {"amount": ["sum"]}}},
    ]
    workspace = Workspace.holding(tmp_path / "w", train, test, recipes={"plain": {"steps": steps}})
    more = pd.concat([made_up_tables(rows=50, seed=1)[0], train[:20]]).drop(columns="id")
    more.to_csv(workspace.root / "data/raw/more.csv", index=False)
    (workspace.root / "data/raw/sales.csv").write_text("c,amount\nred,1\nred,2\nblue,5\n")

    with workspace.run_stages().entered():
        features, scored = read_features("plain"), pd.read_parquet("data/models/rule/oof.parquet")
    assert len(features.extra_labels) == 50  # The copies of train's rows are left out.
    assert sorted(scored["id"].astype(int)) == list(range(len(train)))
    sums = features.table().groupby("c")["amount_sum"].first().fillna(-1)
    assert sums.to_dict() == {"blue": 5, "green": -1, "red": 3}
    assert_predict_gives_the_submission(workspace)


@pytest.mark.parametrize(
    "validation",
    [
        {"scheme": "group", "column": "key", "repeats": 2},
        {"scheme": "group", "column": "code", "pattern": "^(.+)_"},
        {"scheme": "time", "column": "key"},
        {"scheme": "time", "column": "key", "within": "c"},
    ],
)
def test_a_fold_trains_on_no_extra_row_of_its_groups_or_its_future(tmp_path, validation):
    random = np.random.default_rng(0)
    (train, test), more = made_up_tables(), made_up_tables(rows=200, seed=1)[0].drop(columns="id")
    for table, keys in ((train, 30), (more, 40)):
        table["key"] = random.integers(keys, size=len(table))
        table["code"] = [f"g{key}_{random.integers(99)}" for key in table.key]
    recipes = {"plain": {"steps": [{"add_rows": "data/raw/more.csv"}]}}
    workspace = Workspace.holding(
        tmp_path / "w", train, test, validation=validation, recipes=recipes
    )
    more.to_csv(workspace.root / "data/raw/more.csv", index=False)

    with workspace.run_stages().entered():
        folds = TrainingData.load(read_plan("train", "rule")).folds
    rows = pd.concat([train, more], ignore_index=True)
    assert len(folds.training_rows(None)) == len(rows) and folds.oof_rows.max() < len(train)
    for split in folds.splits:
        scored, fit_on = rows.iloc[folds.scored_rows(split)], folds.training_rows(split)
        if validation["scheme"] == "group":
            assert set(fit_on) == set(np.flatnonzero(~rows.key.isin(scored.key)))
            continue
        start = (
            rows.c.map(scored.groupby("c").key.min())
            if "within" in validation
            else scored.key.min()
        )
        assert not (rows.key >= start)[fit_on].any()
        assert (fit_on >= len(train)).sum() > 50


def test_extra_rows_without_a_time_are_refused_under_validation_in_time(tmp_path):
    train, test = made_up_tables()
    recipes = {"plain": {"steps": [{"add_rows": "data/raw/more.csv"}]}}
    validation = {"scheme": "time", "column": "id"}
    workspace = Workspace.holding(
        tmp_path / "w", train, test, validation=validation, recipes=recipes
    )
    train.drop(columns="id").to_csv(workspace.root / "data/raw/more.csv", index=False)

    with pytest.raises(UserError, match=r"forward in 'id', but .*more.csv has none in rows 1, 2"):
        workspace.run_stages()


@pytest.mark.parametrize("scheme", ["group", "stratified_group", "time", "column", "holdout"])
def test_validation_schemes(tmp_path, scheme):
    train, test = made_up_tables()
    train["key"] = np.random.default_rng(0).integers(
        4 if scheme == "column" else 30, size=len(train)
    )
    validation = {"scheme": scheme} | ({"repeats": 2} if scheme == "holdout" else {"column": "key"})
    settings = {"validation": validation, "recipes": RECIPES, "models": MODELS}

    with Workspace.holding(tmp_path / "w", train, test, **settings).run_stages().entered():
        folds = read_folds()
    assert len(folds.splits) == {"column": 4, "holdout": 2}.get(scheme, 5)
    for split in folds.splits:
        fit_on, scored = (
            train.key[rows(split)] for rows in (folds.training_rows, folds.scored_rows)
        )
        assert not set(fit_on.index) & set(scored.index)
        assert scheme == "holdout" or not set(fit_on) & set(scored)
        assert scheme != "time" or fit_on.max() < scored.min()


def test_what_no_fold_changes_is_stored_once(tmp_path):
    workspace = Workspace.holding(tmp_path / "w", *made_up_tables(), recipes=RECIPES).run_stages()

    with workspace.entered():
        features = read_features("plain")
    assert list(features.own["all"]) == ["a", "b", "c", "c_target", "c_count"]
    assert list(features.own["r0f0"]) == ["c_target"]


@pytest.mark.parametrize("labels", [("False", "True"), ("-1", "1")])
def test_an_awkward_download_from_init_to_predict(tmp_path, labels):
    train, test = made_up_tables(
        lambda signal: np.array(labels)[(signal > 0).astype(int)], rows=450
    )
    (tmp_path / "download").mkdir()
    for name, rows in {"train": train, "test": test}.items():
        rows = rows.assign(
            id=[f"{number:020d}" for number in rows["id"]],
            b=["inf", "1e300", "-1e39", "?", *rows.b[4:]],
            note=[
                f"the {c} one, number {n} of {n % 7}"
                for c, n in zip(rows.c, rows["id"], strict=True)
            ],
            when=pd.Timestamp("2021-01-01") + pd.to_timedelta(rows["id"] * 37 % 90, "D"),
            whole=[1, 2, "" if name == "test" else 3] * (len(rows) // 3),
            empty="",
            constant=5,
        )
        rows.to_csv(tmp_path / f"download/{name}.csv", index=False)
    create_for_download(tmp_path / "w", tmp_path / "download", "accuracy", "fast")

    workspace = Workspace(tmp_path / "w").run_stages()

    assert workspace.summary["score"] > 0.82
    assert workspace.submission["id"][0] == "00000000000000000450"
    assert set(workspace.submission["y"]) == set(labels)
    assert_predict_gives_the_submission(workspace)
