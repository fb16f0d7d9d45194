"""An exported folder predicts what its workspace does, with nothing of the workspace at hand."""

import io
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from forecasting.panels import panel
from workspaces import CHECKOUT, Workspace, made_up_tables

from leadline.core.errors import UserError
from leadline.pipeline.predict import predict_file
from leadline.project.export import wheels, writing
from leadline.project.export.portable import PortablePickler
from leadline.project.export.writing import export

LOWEST = CHECKOUT / ".venv/lowest/bin/python"  # `make lowest` makes it.
OWN_CODE = """
import pandas as pd
from helpers.rates import FILE

def with_rate(rows):
    rates = pd.read_csv(FILE).set_index("c").rate
    return rows.assign(rate=rows.c.map(rates).astype(float))
"""
KINDS = {
    "xgboost": {"n_estimators": 15},
    "lightgbm": {"n_estimators": 15},
    "catboost": {"iterations": 15},
    "random_forest": {"n_estimators": 5},
    "text": {"columns": ["review"]},
    **{kind: {} for kind in ("logistic", "svc", "knn", "splines")},
}


def exported(workspace, folder, wheels_for=None):
    with workspace.entered():
        return " ".join(export(folder, wheels_for))


def run_export(folder, *arguments, python=sys.executable, fails=False):
    """With no git, no DVC and no installed leadline. The folder must stay as it is."""
    blocked = folder.parent / "blocked"
    blocked.mkdir(exist_ok=True)
    for name in ("dvc", "optuna", "python_calamine"):
        (blocked / f"{name}.py").write_text(f"raise ModuleNotFoundError(name='{name}')")
    where = "import numpy, os; print(os.path.dirname(numpy.__path__[0]))"
    libraries = subprocess.check_output([python, "-c", where], text=True).strip()
    places = {"PATH": "", "PYTHONPATH": os.pathsep.join([str(blocked), libraries])}

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = contents()
    # -S leaves out the file that adds the checkout to the path.
    command = [python, "-S", folder / "predict.py", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, cwd=folder.parent, env=os.environ | places, **options)
    assert bool(done.returncode) == fails and "Traceback" not in done.stdout, done.stdout
    assert contents() == before
    return done.stdout


def visits_of(rows, signal):
    visits = pd.DataFrame({"id": rows.id, "spent": signal, "till": "7"}).loc[rows.index.repeat(2)]
    return visits.assign(spent=visits.spent + np.random.default_rng(0).random(len(visits)))


@pytest.fixture(scope="module")
def entry(tmp_path_factory):
    """A thresholded blend of many kinds, over a join and the user's code. And its export."""
    root, (train, test) = tmp_path_factory.mktemp("entry"), made_up_tables()
    train, test = (
        rows.assign(review=np.where(rows.a > 0, "a fine film, no. ", "a dull film, no. "))
        for rows in (train, test)
    )
    train, test = (rows.assign(review=rows.review + rows.id.astype(str)) for rows in (train, test))
    steps = [
        {"join": {"path": "data/raw/visits.csv", "by": "id", "aggregates": "auto"}},
        {"custom": {"use": "mine.with_rate"}},
        {"target_encode": {"columns": "c"}},
    ]
    workspace = Workspace.holding(
        root / "w",
        train,
        test,
        test[["id"]].assign(y=0),
        metric="f1",
        recipes={"plain": {"steps": steps, "scale": {"method": "standard"}}},
        models={k: {"kind": k, "recipe": "plain", "params": p} for k, p in KINDS.items()},
        blend={"method": "mean", "members": list(KINDS)},
        submit={"model": "blend"},
        compute={"workers": 1},
    )
    visits = pd.concat([visits_of(train, 3 * train.y), visits_of(test, 3 * (test.a > 0))])
    visits.iloc[::3, 2] = "west"
    visits.to_csv(workspace.root / "data/raw/visits.csv", index=False)
    (workspace.root / "data/raw/rates.csv").write_text("c,rate\nred,1\ngreen,2\nblue,4\n")
    (workspace.root / "mine.py").write_text(OWN_CODE)
    (workspace.root / "helpers").mkdir()
    (workspace.root / "helpers/rates.py").write_text("FILE = 'data/raw/rates.csv'\n")
    (workspace.root / "data/raw/kaggle.json").write_text('{"key": "made-up-secret"}')
    workspace.run_stages()
    with pytest.raises(UserError, match=r"git add --force helpers/rates\.py"):
        exported(workspace, root / "entry")
    subprocess.run(["git", "add", "helpers/rates.py"], cwd=workspace.root, check=True)
    held = exported(workspace, root / "entry")
    # Nothing may be read from where it was.
    return Workspace(workspace.root.rename(root / "moved")), root / "entry", held


@pytest.fixture
def test_file(entry, tmp_path):
    return Path(shutil.copy(entry[0].root / "data/raw/test.csv", tmp_path))


def test_it_gives_the_submission_and_holds_only_what_it_says(entry, test_file, tmp_path):
    workspace, folder, held = entry

    run_export(folder, test_file, "-o", tmp_path / "out.csv")

    assert (tmp_path / "out.csv").read_bytes() == workspace.results["submissions/submission.csv"]
    files = list(filter(Path.is_file, folder.rglob("*")))
    assert {".ubj", ".txt", ".cbm"} <= {file.suffix for file in folder.glob("**/fitted/*")}
    assert not any(b"made-up-secret" in file.read_bytes() for file in files)
    assert "all of train's rows" in held and "data/raw/visits.csv" in held
    needed = (folder / "requirements.txt").read_text()
    assert "catboost==" in needed and "dvc" not in needed


@pytest.mark.skipif(not LOWEST.exists(), reason="It needs `make lowest` to have run.")
def test_the_lowest_versions_give_the_same_submission(entry, test_file, tmp_path):
    run_export(entry[1], test_file, "-o", tmp_path / "out.csv", python=LOWEST)

    assert (tmp_path / "out.csv").read_bytes() == entry[0].results["submissions/submission.csv"]


def test_a_hidden_test_brings_its_own_side_tables_and_sample(entry, test_file, tmp_path):
    hidden = pd.read_csv(test_file).assign(id=range(5000, 5060), a=0.0, c="green", review="film")
    hidden.to_csv(test_file, index=False)
    truth = hidden.id % 2
    # Here every till looks like a number, which it is not.
    visits_of(hidden, 3 * truth).to_csv(tmp_path / "visits.csv", index=False)
    hidden[["id"]][::-1].assign(y=0).to_csv(tmp_path / "other.csv", index=False)

    run_export(
        entry[1], test_file, "-o", tmp_path / "o", "--table", f"sample.csv={tmp_path}/other.csv"
    )

    answers = pd.read_csv(tmp_path / "o")
    assert answers.id.tolist() == hidden.id.tolist()[::-1]
    assert (answers.y == answers.id % 2).mean() > 0.9


def test_mistakes_get_a_message(entry, test_file, tmp_path):
    def refusal(*arguments, out=tmp_path / "out.csv"):
        return run_export(entry[1], *arguments, "-o", out, fails=True)

    assert "There is no file" in refusal(tmp_path / "absent.csv")
    assert "Did you mean 'visits.csv'" in refusal(test_file, "--table", "visit.csv=x")
    assert "names no file" in refusal(test_file, "--table", "visits.csv")
    assert "would replace" in refusal(test_file, out=test_file)
    assert "would replace" in refusal(test_file, out=entry[1] / "out.csv")
    (tmp_path / "visits.csv").write_text("id,till\n1,west\n")
    assert "visits.csv lacks spent" in refusal(test_file)
    assert not (tmp_path / "out.csv").exists()


@pytest.fixture
def simple(tmp_path):
    return Workspace.holding(tmp_path / "w", *made_up_tables(), compute={"workers": 1})


def test_a_model_that_predicts_otherwise_under_other_versions_is_refused(simple, tmp_path):
    held = exported(simple.run_stages(), folder := tmp_path / "entry")
    assert "no table of training rows" in held
    assert not list(folder.glob("workspace/data/tables/*.parquet"))
    manifest = json.loads((folder / "export.json").read_text())
    manifest["versions"]["pandas"] = "1.0"
    (folder / "export.json").write_text(json.dumps(manifest))
    arguments = simple.root / "data/raw/test.csv", "-o", "out.csv"

    assert "predict the same" in run_export(folder, *arguments)
    np.save(trial := folder / "workspace/data/trial/prediction.npy", np.load(trial) + 0.01)
    refusal = run_export(folder, *arguments, fails=True)
    assert "(exported with 1.0)" in refusal and "--wheels" in refusal


def test_exporting_again_replaces_only_what_an_export_wrote(simple, tmp_path):
    simple.run_stages()
    with pytest.raises(UserError, match="no earlier export"):
        exported(simple, simple.root)
    with pytest.raises(UserError, match="The pipeline reads data"):
        exported(simple, simple.root / "data/raw/entry")
    with pytest.raises(UserError, match="no Python from"):
        exported(simple, tmp_path / "entry", "312")
    folder = tmp_path / "entry"
    for name in ("workspace/data/trial/rows.parquet", "wheels/old.whl", "dataset-metadata.json"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()

    exported(simple, folder)

    assert (folder / "dataset-metadata.json").exists() and not (folder / "wheels").exists()


@pytest.mark.parametrize(
    ("code", "files", "message"),
    [
        (f"TOKEN = 'hf_{'x' * 34}'", [], r"a token or a key in mine\.py"),
        ("", ["access_token"], "may hold no credential"),
        ("open('no' + 'tes.txt').close()", [], r"(?s)Away from the workspace.*notes\.txt"),
    ],
)
def test_what_cannot_be_exported_leaves_nothing(simple, tmp_path, code, files, message):
    (simple.root / "mine.py").write_text(f"{code}\ndef same(rows): return rows\n")
    for name in ("access_token", "notes.txt"):
        (simple.root / name).write_text("made up")
    with simple.params() as params:
        params["recipes"]["plain"]["steps"] = [{"custom": {"use": "mine.same", "files": files}}]

    with pytest.raises(UserError, match=message):
        exported(simple.run_stages(), tmp_path / "entry")
    assert list(tmp_path.iterdir()) == [simple.root]


def test_a_forecast_takes_its_history_along(tmp_path):
    train, future = panel(series=45, periods=40)
    time = {"column": "date", "series": "shop", "frequency": "month", "horizon": 6, "folds": 2}
    workspace = Workspace.holding(
        tmp_path / "w",
        train,
        future[future.date < future.date.max()].drop(columns="y"),
        data={"id": ["shop", "date"], "task": "regression"},
        metric="mae",
        validation={"scheme": "time"} | time,
        recipes={"plain": {"steps": [{"lags": {"lags": [1, 2]}}, {"timeline": {}}]}},
        models={
            "trees": {"kind": "lightgbm", "recipe": "plain", "params": {"n_estimators": 20}},
            "naive": {"kind": "seasonal_naive", "recipe": "plain", "params": {"season": 12}},
        },
        blend={"method": "mean", "members": ["trees", "naive"]},
        submit={"model": "blend"},
        compute={"workers": 1},
    ).run_stages()
    future.drop(columns="y").to_csv(longer := tmp_path / "longer.csv", index=False)
    with workspace.entered():
        predict_file(longer, tmp_path / "here.csv")

    assert "all of train's rows" in exported(workspace, tmp_path / "entry")
    for python in filter(os.path.exists, {sys.executable, str(LOWEST)}):
        run_export(tmp_path / "entry", longer, "-o", "there.csv", python=python)
        here, there = (pd.read_csv(tmp_path / f"{place}.csv") for place in ("here", "there"))
        pd.testing.assert_frame_equal(here, there)


HUB_STEP = """
from pathlib import Path
from huggingface_hub import hf_hub_download

def scaled(rows):
    file = hf_hub_download("maker/model", "weight.txt", local_files_only=True)
    return rows.assign(c=(rows.a * float(Path(file).read_text()) > 0).astype(float))
"""


def test_a_pretrained_model_comes_from_the_folder(simple, tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    model, revision = tmp_path / "hub/models--maker--model", "a" * 40
    for name, text in {"refs/main": revision, f"snapshots/{revision}/weight.txt": "-1"}.items():
        (model / name).parent.mkdir(parents=True)
        (model / name).write_text(text)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(model.parent))
    monkeypatch.setenv("HF_HUB_CACHE", str(model.parent))
    (simple.root / "mine.py").write_text(HUB_STEP)
    with simple.params() as params:
        params["recipes"]["plain"]["steps"] = [{"custom": {"use": "mine.scaled"}}]

    assert "pretrained weights: maker/model" in exported(simple.run_stages(), tmp_path / "entry")
    shutil.rmtree(model)
    run_export(tmp_path / "entry", simple.root / "data/raw/test.csv", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == simple.results["submissions/submission.csv"]


def test_wheels_are_pinned_with_what_they_require_and_without_cuda():
    pins = wheels.pins(["scikit-learn", "xgboost", "torch"], "3.12")

    assert f"numpy=={np.__version__}" in pins
    assert {pin.partition("==")[0] for pin in pins} >= {"scipy", "joblib", "xgboost-cpu"}
    assert not any("torch" in pin or "nvidia" in pin for pin in pins)


def test_a_version_of_python_may_be_a_number(tmp_path, monkeypatch):
    def write_folder(folder, wheels_for):
        folder.mkdir()
        return [wheels_for]

    monkeypatch.setattr(writing, "write_folder", write_folder)

    assert writing.export(tmp_path / "entry", 3.12) == ["3.12"]


def test_tables_are_pickled_whole_and_without_pandas_insides(tmp_path):
    index = pd.MultiIndex.from_arrays([["a", "a", None], [1.5, 2, 3]], names=["x", None])
    columns = {"text": ["é", None, ""], "when": pd.date_range("2020", periods=3), 3: [1, 2, 3]}
    table = pd.DataFrame(columns, index).assign(mixed=["a", 1, None])

    PortablePickler(file := io.BytesIO(), tmp_path, Path("x")).dump([table, table[[]]])

    for loaded, saved in zip(pickle.loads(file.getvalue()), [table, table[[]]], strict=True):
        pd.testing.assert_frame_equal(loaded, saved)
    assert b"Arrow" not in file.getvalue() and b"BlockManager" not in file.getvalue()


def test_the_commands_allow_another_patch_version_but_no_more(simple, tmp_path):
    def pretending(version):
        found = tmp_path / version / f"pandas-{version}.dist-info"
        found.mkdir(parents=True)
        (found / "METADATA").write_text(f"Name: pandas\nVersion: {version}\n")
        return {"PYTHONPATH": str(found.parent)}

    simple.run("leadline", "run", "submit")
    major, minor, _ = pd.__version__.split(".")
    patch, predict = pretending(f"{major}.{minor}.99"), ("predict", "data/raw/test.csv", "-o", "o")

    simple.run("leadline", *predict, env=patch)
    assert "Next: python" in simple.run("leadline", "export", "entry", env=patch)
    assert "entry" not in simple.run("git", "status", "--short")
    refusal = simple.run("leadline", *predict, env=pretending(f"{major}.99.0"), fails=True)
    assert "pandas went from" in refusal
