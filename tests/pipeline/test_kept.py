from functools import partial

import numpy as np
import pandas as pd
import pytest
from workspaces import Workspace, made_up_tables

from leadline.api import frames
from leadline.api.frames import out_of_fold
from leadline.artifacts.folds import read_folds
from leadline.artifacts.kept import kept_faults
from leadline.core.errors import UserError
from leadline.experiments.kept import current_task, export_folds, keep_outside
from leadline.pipeline.predict import predict_file

MODELS = {
    "rule": {"kind": "group_majority", "recipe": "plain", "params": {"by": "c"}},
    "curves": {"kind": "splines", "recipe": "plain"},
}


@pytest.fixture
def workspace(tmp_path):
    return Workspace.holding(tmp_path / "w", *made_up_tables(), metric="logloss", models=MODELS)


def test_a_kept_model_outlives_its_removal_and_predict_says_it_cannot_run(workspace):
    workspace.repro()
    score = workspace.summary["models"]["curves"]["score"]

    assert "kept/curves-1" in workspace.run("leadline", "keep", "curves")
    assert "kept/plain" in workspace.run("leadline", "keep", "rule", "--as", "plain")
    with workspace.params() as params:
        del params["models"]["curves"]
    assert not any("train" in stage for stage in workspace.repro())

    assert workspace.summary["kept"] == {"curves-1": {"score": score}}
    assert workspace.summary["score"] == pytest.approx(score, abs=0.02)
    output = workspace.run("leadline", "predict", "data/raw/test.csv", "-o", "new.csv", fails=True)
    assert "curves-1, of which only predictions were kept" in output


def bring(workspace, change=lambda oof: oof):
    """Keep a notebook's predictions, made from the true signal, in a shuffled order."""
    train, test = made_up_tables()
    truthful = {
        side: 1 / (1 + np.exp(-2.8 * (1.5 * rows.a + 2 * (rows.c == "red") - 0.7)))
        for side, rows in {"oof": train, "test": test}.items()
    }
    with workspace.run_stages().entered():
        [column] = export_folds(workspace.root / "folds.csv")
        oof = pd.read_csv("folds.csv").pipe(
            lambda f: f.assign(**{column: truthful["oof"][f["id"]].to_numpy()})
        )
        change(oof.sample(frac=1, random_state=0)).to_csv("oof.csv", index=False)
        test[["id"]].assign(y=truthful["test"])[::-1].to_csv("test.csv", index=False)
        keep_outside("notebook", workspace.root / "oof.csv", workspace.root / "test.csv")
    return truthful["test"]


def test_outside_predictions_are_matched_by_id_and_left_out_once_the_folds_change(
    workspace, capsys
):
    expected = bring(workspace)
    with workspace.params() as params:
        params["submit"]["model"] = "notebook"

    assert workspace.run_stages().submission["y"].astype(float).tolist() == pytest.approx(
        expected.tolist()
    )
    assert workspace.summary["score"] < 0.25

    with workspace.params() as params:
        params["submit"]["model"], params["validation"]["seed"] = "auto", 5
    assert "kept" not in workspace.run_stages().summary
    assert "kept/notebook was made with other folds" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda oof: oof.assign(fold=oof["id"] % 3), "in other folds"),
        (lambda oof: oof[oof["id"] != 7], "has no row for id 7"),
        (lambda oof: pd.concat([oof, oof[:1]]), "more than once"),
        (lambda oof: oof.assign(y=oof.y * 100), "must give probabilities"),
        (lambda oof: oof.rename(columns={"y": "guess"}), "has no column 'y'"),
    ],
)
def test_outside_predictions_are_checked_on_the_way_in(workspace, change, message):
    with pytest.raises(UserError, match=message):
        bring(workspace, change)
    assert [path.name for path in (workspace.root / "kept").iterdir()] == ["README.md"]


def test_a_notebook_may_give_tables_or_an_array_for_each_fold(workspace):
    with workspace.run_stages().entered():
        oof, test = out_of_fold("curves"), frames.test_predictions("curves")
        by_fold = [np.c_[1 - rows.y, rows.y] for _, rows in oof.groupby("fold")]
        keep_outside("arrays", by_fold, test.y.tolist())
        keep_outside("tables", oof[::-1], test.y[::-1])

        for name in ("arrays", "tables"):
            assert out_of_fold(name).equals(oof)
            assert frames.test_predictions(name).equals(test)
        for wrong, message in [
            (oof.y.to_numpy(), "a list with the predictions for each of the 3 folds"),
            ([by_fold[0][1:], *by_fold[1:]], r"oof\[0\] has the shape \(79, 2\). It needs 80"),
            ([rows * np.nan for rows in by_fold], "missing or infinite"),
        ]:
            with pytest.raises(UserError, match=message):
                keep_outside("wrong", wrong, test)


def test_predict_needs_saved_models(workspace):
    with workspace.params() as params:
        params["training"] = {"save_models": False}

    with workspace.run_stages().entered(), pytest.raises(UserError, match="save_models"):
        predict_file(workspace.root / "data/raw/test.csv", workspace.root / "new.csv")


@pytest.mark.parametrize("out", ["data/raw/train.csv", "params.yaml"])
def test_no_export_replaces_an_input(workspace, out):
    file = workspace.root / out
    before = file.read_bytes()

    with workspace.entered():
        for export in (export_folds, partial(predict_file, workspace.root / "data/raw/test.csv")):
            with pytest.raises(UserError, match="would replace or change the input"):
                export(file)
    assert file.read_bytes() == before


def rewrite(workspace, side, change):
    path = workspace.root / f"data/raw/{side}.csv"
    change(pd.read_csv(path)).to_csv(path, index=False)


def faults_of(workspace):
    with workspace.run_stages().entered():
        return kept_faults(current_task(), read_folds())


@pytest.mark.parametrize(
    ("side", "change", "columns"),
    [
        ("test", lambda rows: rows.assign(a=rows.a.to_numpy()[::-1]), "a"),
        ("test", lambda rows: rows.assign(b=rows.b + 0.001 * (rows.index == 7)), "b"),
        ("test", lambda rows: rows.replace("green", "olive"), "c"),
        ("train", lambda rows: rows.assign(a=-rows.a, c=rows.c.mask(rows.index == 0)), "a, c"),
    ],
)
def test_kept_predictions_are_of_their_rows_not_just_their_ids(workspace, side, change, columns):
    bring(workspace)
    rewrite(workspace, side, change)

    fault = f"kept/notebook was made with other values in {side}'s {columns}"
    assert faults_of(workspace) == {"notebook": fault}


def test_a_new_column_or_another_type_is_no_change_of_rows(workspace):
    bring(workspace)
    for side in ("train", "test"):
        rewrite(workspace, side, lambda rows: rows.assign(twice=2 * rows.a))
    with workspace.params() as params:
        params["data"]["columns"] = {"b": "category"}

    assert faults_of(workspace) == {"notebook": None}


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("about.json", '{"format": 2}', "A newer leadline wrote kept/notebook. Upgrade"),
        ("about.json", '{"format": 1, "basis": {}}', "kept/notebook is damaged"),
        ("about.json", "{", "kept/notebook is damaged"),
        ("test.parquet", None, "kept/notebook is damaged"),
    ],
)
def test_the_format_of_kept_predictions_is_checked(workspace, file, content, message):
    bring(workspace)
    (path := workspace.root / "kept/notebook" / file).unlink()
    if content:
        path.write_text(content)

    with pytest.raises(UserError, match=message):
        workspace.run_stages()
