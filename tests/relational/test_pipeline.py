import numpy as np
import pandas as pd
import pytest
from workspaces import Workspace, made_up_tables

from leadline.artifacts.features import read_features
from leadline.artifacts.tables import read_task
from leadline.core.errors import UserError
from leadline.pipeline.predict import predict_file
from leadline.pipeline.running import call_stage

MODELS = {"trees": {"kind": "lightgbm", "recipe": "plain", "params": {"n_estimators": 20}}}
JOIN = {"join": {"path": "data/raw/visits.csv", "by": "id", "aggregates": "auto", "prefix": "v_"}}


def with_visits(root, steps, **params):
    """Coin tosses, which the visits after each row's date give away."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"id": range(900), "y": random.integers(2, size=900)})
    rows["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows.id // 10, "D")
    visits = rows.sample(6000, replace=True, random_state=0)
    offsets = random.integers(-20, 20, size=6000)
    visits["date"] += pd.to_timedelta(offsets, "D")
    visits["spent"] = random.random(6000) + visits.pop("y") * (offsets >= 0)
    params |= {"recipes": {"plain": {"steps": steps}}, "models": MODELS, "metric": "auc"}
    workspace = Workspace.holding(root, rows[:750], rows[750:].drop(columns="y"), **params)
    visits.to_csv(root / "data/raw/visits.csv", index=False)
    return workspace


@pytest.mark.parametrize(
    "validation", [{"scheme": "stratified", "folds": 3}, {"scheme": "time", "column": "date"}]
)
def test_later_visits_tell_nothing_and_predict_gives_the_submission(tmp_path, validation):
    steps = [JOIN, {"select_by_gain": {"columns": "v_*", "k": 5}}]
    workspace = with_visits(tmp_path / "w", steps, validation=validation).run_stages()

    assert workspace.summary["score"] < 0.58
    with workspace.entered():
        assert len(read_features("plain").table().filter(like="v_").columns) == 5
        call_stage("side_tables")
        (workspace.root / "data/raw/visits.csv").unlink()
        predict_file(workspace.root / "data/raw/test.csv", tmp_path / "again.csv")
    assert pd.read_csv(tmp_path / "again.csv", dtype=str).equals(workspace.submission)


def test_a_join_cannot_slip_past_the_rule_by_losing_the_date(tmp_path):
    with pytest.raises(UserError, match="removed the rows' own date, 'date'"):
        with_visits(tmp_path / "w", [{"drop": "date"}, JOIN]).run_stages()


def test_extra_rows_are_flagged_weighted_and_counted(tmp_path, capsys):
    train, test = made_up_tables()
    step = {"add_rows": {"path": "data/raw/more.csv", "flag": "is_extra", "weight": 0.25}}
    recipes = {"plain": {"steps": [step]}}
    workspace = Workspace.holding(tmp_path / "w", train, test, recipes=recipes, models=MODELS)
    more = pd.concat([made_up_tables(rows=50, seed=1)[0], train[:20].round(2)]).drop(columns="id")
    more.to_csv(workspace.root / "data/raw/more.csv", index=False)

    with workspace.run_stages().entered():
        features = read_features("plain")
        weights = read_task("auc", features.extra_labels).weights

    assert features.table().is_extra.tolist() == [0] * 240 + [1] * 50 + [0] * 60
    assert weights.tolist() == [1] * 240 + [0.25] * 50
    assert "adds 50 rows. Left out as copies of train's: 20." in "".join(capsys.readouterr())


def test_selection_keeps_what_tells_the_training_rows_apart(fit):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        random.normal(size=(600, 21)), columns=["own", *map("s_{}".format, range(20))]
    )
    labels = (rows.s_7.abs() + rows.s_13 > 1)[:500]

    made = fit({"select_by_gain": {"columns": "s_*", "k": 2}}, rows, labels)

    assert list(made) == ["own", "s_7", "s_13"]
