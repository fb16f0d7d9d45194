"""The presets as `init` writes them, really trained on small made-up tables."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, mean_absolute_error, roc_auc_score
from workspaces import Workspace, made_up_tables

from leadline.config.load import load_params
from leadline.project.presets.params_file import compose_params
from leadline.project.survey.survey import survey


def initialised(folder, table, test_rows, metric, preset, **options):
    """A workspace in which the table's last rows are test."""
    (folder / "download").mkdir()
    table[:-test_rows].to_csv(folder / "download/train.csv", index=False)
    table[-test_rows:].drop(columns="y").to_csv(folder / "download/test.csv", index=False)
    workspace = Workspace.titanic(folder / "workspace")
    shutil.rmtree(workspace.root / "data/raw")
    found = survey(folder / "download", workspace.root, metric, **options)
    (workspace.root / "params.yaml").write_text(compose_params(found, metric, preset)[0], "utf-8")
    with workspace.params() as params:
        # Every model keeps its settings, but is fitted fewer times.
        params["validation"] |= {"folds": 2, "repeats": 1}
        params["compute"] = {"workers": 1}
        for model in params["models"].values():
            model.pop("seeds", None)
    return workspace


def members(workspace):
    with workspace.entered():
        return set(load_params().models)


def plain_table(label):
    return made_up_tables(label, rows=520)[0]


def text_table(texts, rows=400):
    """One of the words in `texts` tells the label, among others that tell nothing."""
    random = np.random.default_rng(0)
    labels, filler = random.integers(2, size=rows), [f"word{n}" for n in range(300)]
    cells = [" ".join([texts[y], *random.choice(filler, 8)]) for y in labels]
    return pd.DataFrame({"id": range(rows), "body": cells, "y": labels})


def test_default_learns_two_classes(tmp_path):
    table = plain_table(lambda signal: (signal > 0).astype(int))

    workspace = initialised(tmp_path, table, 100, "auc", "default").run_stages()

    assert roc_auc_score(table.y[-100:], workspace.submission.y.astype(float)) > 0.93
    assert workspace.summary["score"] > 0.93
    assert not {"text", "discriminant", "embeddings"} & members(workspace)


def test_best_learns_long_tailed_values(tmp_path):
    pytest.importorskip("tabm")
    table = plain_table(np.exp)

    workspace = initialised(tmp_path, table, 100, "mae", "best").run_stages()

    truth = table.y[-100:]
    error = mean_absolute_error(truth, workspace.submission.y.astype(float))
    assert error < 0.75 * (truth - truth.median()).abs().mean()


def test_best_learns_three_classes(tmp_path):
    pytest.importorskip("tabm")
    table = plain_table(lambda signal: np.array(["k", "l", "m"])[np.digitize(signal, [-1, 1])])

    workspace = initialised(tmp_path, table[:220], 100, "logloss", "best").run_stages()

    assert log_loss(table.y[120:220], workspace.submission.iloc[:, 1:].astype(float)) < 0.65


def test_default_learns_many_classes_from_few_rows(tmp_path):
    random, labels = np.random.default_rng(0), np.tile(np.arange(24), 8)
    points = random.normal(size=(24, 8))[labels] + 0.3 * random.normal(size=(len(labels), 8))
    table = pd.DataFrame(points).add_prefix("x").assign(y=[f"c{n:02}" for n in labels])

    workspace = initialised(tmp_path, table.reset_index(names="id"), 48, "accuracy", "default")

    assert "discriminant" in members(workspace)
    assert (workspace.run_stages().submission.y == table.y[-48:].to_numpy()).mean() > 0.9


def test_default_learns_from_two_texts_beside_a_number(tmp_path):
    table = text_table(["awful", "great"])
    table["title"] = table.body.str[6:]
    table["size"] = np.random.default_rng(1).normal(size=len(table))
    table["y"] = 4 * table.y + 2 * table["size"]

    workspace = initialised(tmp_path, table, 100, "rmse", "default")
    with workspace.params() as params:
        params["models"] = {n: m for n, m in params["models"].items() if m["kind"] != "catboost"}
    workspace.run_stages()

    # Either column alone would leave an error of 2.
    assert np.std(workspace.submission.y.astype(float) - table.y[-100:].to_numpy()) < 1
    assert "text" in members(workspace)


@pytest.mark.parametrize(
    ("words", "model"),
    [(["it is bad", "it is good"], "all-MiniLM"), (["es malo", "es bueno"], "multilingual")],
)
def test_a_pretrained_model_suits_the_language(tmp_path, words, model):
    workspace = initialised(tmp_path, text_table(words), 100, "auc", "default", pretrained=True)

    with workspace.params() as params:
        assert model in params["recipes"]["embedded"]["steps"][0]["embed"]["model"]


@pytest.mark.parametrize("preset", ["fast", "default", "best"])
def test_nothing_is_downloaded_unasked(tmp_path, preset):
    workspace = initialised(tmp_path, text_table(["bad", "good"]), 100, "auc", preset)

    assert "text" in members(workspace)
    assert "embed" not in (workspace.root / "params.yaml").read_text("utf-8")


@pytest.mark.parametrize("pretrained", [False, True])
def test_tabicl_joins_a_small_plain_table_only_when_asked(tmp_path, pretrained):
    workspace = initialised(
        tmp_path, plain_table(np.exp), 100, "mae", "fast", pretrained=pretrained
    )

    assert ("tabicl" in members(workspace)) == pretrained
