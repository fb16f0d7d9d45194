"""Nothing that is tuned, chosen or read from labels may make the CV score optimistic."""

import numpy as np
import pandas as pd
import pytest
from workspaces import Workspace, made_up_tables

from leadline.artifacts.folds import read_folds
from leadline.pipeline.predict import predict_file

LEAKY_IF_CARELESS = [
    {"target_encode": {"columns": "ticket", "smoothing": 1}},
    {"group_outcome": {"by": "ticket", "into": "mates"}},
    {"select_best": 4},
]
SEARCH = {"method": "random", "trials": 6, "folds": 1}


def noise(seed, rows=200):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows + 20, 40)).round(2)).add_prefix("x")
    table = table.assign(
        id=table.index, ticket=[f"t{n}" for n in random.integers(60, size=rows + 20)]
    )
    return table[:rows].assign(y=random.permutation(rows) % 2), table[rows:]


def test_coin_flips_score_chance_after_search_stopping_blending_and_thresholds(tmp_path):
    models = {
        "searched": {"kind": "knn", "recipe": "keen", "search": SEARCH},
        "stopped": {"kind": "lightgbm", "recipe": "keen", "early_stopping": {"patience": 5}},
        "pseudo": {"kind": "naive_bayes", "recipe": "keen", "pseudo_labels": 0.6},
        "linear": {"kind": "linear", "recipe": "keen"},
    }
    settings = {
        "metric": "mcc",
        "recipes": {"keen": {"steps": LEAKY_IF_CARELESS}},
        "models": models,
    }

    runs = [
        Workspace.holding(tmp_path / str(seed), *noise(seed), **settings).run_stages().summary
        for seed in range(10)
    ]

    # One run's error is 0.07, and so that of the mean is 0.022.
    assert np.mean([run["score"] for run in runs]) < 0.035
    assert np.mean([run["blend"]["score"] for run in runs]) < 0.05
    searched = pd.DataFrame([run["models"]["searched"] for run in runs]).mean()
    assert searched["score"] < 0.05 and searched["score"] < searched["best_candidate"]


@pytest.mark.parametrize(
    "options",
    [
        {"early_stopping": {"refit": True}, "pseudo_labels": 0.7},
        {"search": {"method": "optuna", "trials": 3, "folds": 2}},
    ],
)
def test_a_folds_predictions_do_not_depend_on_its_labels(tmp_path, options):
    train, test = noise(0)
    train["fold"] = train.index % 3
    settings = {
        "validation": {"scheme": "column", "column": "fold"},
        "recipes": {"keen": {"steps": [*LEAKY_IF_CARELESS, {"generate": {"top": 2}}]}},
        "models": {
            "m": {"kind": "lightgbm", "recipe": "keen", "params": {"n_estimators": 20}} | options
        },
    }
    flipped = train.assign(y=train.y.where(train.fold > 0, 1 - train.y))

    first, second = (
        pd.read_parquet(
            Workspace.holding(tmp_path / name, rows, test, **settings).run_stages().root
            / "data/models/m/oof.parquet"
        )
        for name, rows in {"first": train, "second": flipped}.items()
    )
    own = first["id"].astype(int) % 3 == 0
    assert first[own].equals(second[own]) and not first[~own].equals(second[~own])


def test_shuffled_titanic_labels_score_chance(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w")
    train = pd.read_csv(workspace.root / "data/raw/train.csv")
    train["Survived"] = np.random.default_rng(0).permutation(train["Survived"])
    train.to_csv(workspace.root / "data/raw/train.csv", index=False)
    with workspace.params() as params:
        params["metric"], params["validation"]["repeats"] = "auc", 1
        del params["data"]["sample"]

    workspace.repro()
    assert workspace.summary["score"] == pytest.approx(0.5, abs=0.05)


def test_a_rare_class_runs_and_keeps_its_column(tmp_path, capsys):
    train, test = made_up_tables(lambda signal: np.where(signal > 0, "a", "b"))
    train.loc[0, "y"] = "rare"
    settings = {"data": {"task": "multiclass"}, "metric": "logloss"}
    workspace = Workspace.holding(tmp_path / "w", train, test, **settings).run_stages()

    assert "rare" in capsys.readouterr().out
    assert len(workspace.submission.columns) == 4
    with workspace.entered():
        assert len(read_folds().oof_rows) == len(train)


def test_a_count_cannot_tell_who_stays_on(tmp_path):
    """A customer who leaves has no later rows, so a count over all rows gives the label away."""
    random, rows, active = np.random.default_rng(0), [], list(range(150))
    for week in range(12):
        leaves = random.integers(2, size=len(active))
        rows += [(f"c{c}", week, left) for c, left in zip(active, leaves, strict=True)]
        stayers = [c for c, left in zip(active, leaves, strict=True) if not left]
        active = stayers + list(range(1000 * (week + 1), 1000 * (week + 1) + leaves.sum()))
    table = pd.DataFrame(rows, columns=["customer", "week", "y"]).reset_index(names="id")
    steps = [{"count": "customer"}, {"aggregate": {"columns": "week", "by": "customer"}}]
    settings = {
        "metric": "auc",
        "validation": {"scheme": "time", "column": "week", "folds": 3, "share": 0.4},
        "recipes": {"counted": {"steps": [*steps, {"drop": "customer"}]}},
        "models": {"m": {"kind": "lightgbm", "recipe": "counted"}},
    }
    train, test = table[table.week < 10], table[table.week >= 10].drop(columns="y")

    workspace = Workspace.holding(tmp_path / "w", train, test, **settings).run_stages()
    assert workspace.summary["score"] == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("test_has_copies", [False, True])
def test_copies_of_a_row_help_only_if_they_would_in_test(tmp_path, capsys, test_has_copies):
    train, test = noise(0)
    train = pd.concat([train] * 3, ignore_index=True).assign(id=range(600))
    test = (train[:20].drop(columns="y") if test_has_copies else test).assign(id=range(600, 620))
    models = {"m": {"kind": "knn", "recipe": "plain", "params": {"n_neighbors": 1}}}

    workspace = Workspace.holding(tmp_path / "w", train, test, models=models).run_stages()
    assert workspace.summary["score"] == pytest.approx(0.95 if test_has_copies else 0.5, abs=0.09)
    assert "away almost exactly" not in capsys.readouterr().out


def test_predict_gives_the_submission_when_a_function_looks_across_rows(tmp_path):
    train, test = made_up_tables()
    steps = [{"add_rows": "data/raw/more.csv"}, {"target_encode": "c"}, {"custom": "mine.ranked"}]
    settings = {
        "metric": "auc",
        "recipes": {"plain": {"steps": steps}},
        "models": {"m": {"kind": "logistic", "recipe": "plain", "predict": "both"}},
    }
    workspace = Workspace.holding(tmp_path / "w", train, test, **settings)
    made_up_tables(seed=1)[0].to_csv(workspace.root / "data/raw/more.csv", index=False)
    (workspace.root / "mine.py").write_text(
        "def ranked(rows):\n"
        "    return rows.assign(a=rows.a.rank() / 99, c_target=rows.c_target.rank() / 99)\n"
    )

    with workspace.run_stages().entered():
        predict_file(workspace.root / "data/raw/test.csv", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == workspace.results["submissions/submission.csv"]
