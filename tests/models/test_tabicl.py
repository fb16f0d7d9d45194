"""TabICL through its real loading code, on tiny checkpoints with random weights."""

import pickle
from pathlib import Path

import huggingface_hub
import numpy as np
import pandas as pd
import pytest
import tabicl
import torch
from models.test_kinds import awkward
from tabicl._model.tabicl import TabICL

from leadline.config.models import Estimator
from leadline.core.errors import UserError
from leadline.models.fit import Fit
from leadline.models.kinds import tabicl as kind
from leadline.models.learner import LearnerConfig
from leadline.models.matrix import Matrix, Sample

TINY = {"embed_dim": 16, "col_num_inds": 4, "num_quantiles": 19, "zero_init": False}
TINY |= {f"{part}_{size}": 1 for part in ("col", "row", "icl") for size in ("num_blocks", "nhead")}
CLASSIFIER, REGRESSOR = "data/raw/classifier.ckpt", "data/raw/regressor.ckpt"


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/raw").mkdir(parents=True)
    torch.manual_seed(0)
    for path, classes in (CLASSIFIER, 10), (REGRESSOR, 0):
        config = TINY | {"max_classes": classes}
        torch.save({"config": config, "state_dict": TabICL(**config).state_dict()}, path)


def fitted(checkpoint, objective="classes", classes=2, quantile=0.5):
    train, test, _ = awkward(classes)
    spec = Estimator(kind="tabicl", params={"checkpoint": checkpoint, "n_estimators": 2})
    return Fit(spec, LearnerConfig(objective, classes, 0, quantile=quantile), train), train, test


@pytest.mark.parametrize("classes", [2, 3])
def test_it_predicts_as_its_makers_estimator_and_is_saved_without_weights(classes):
    fit, train, test = fitted(CLASSIFIER, classes=classes)
    x, new = (fit.encoder.encode(rows, np.float32) for rows in (train.features, test))
    own = tabicl.TabICLClassifier(2, model_path=CLASSIFIER, random_state=0, device="cpu")

    prediction, saved = fit.predict(test), pickle.dumps(fit)

    expected = own.fit(x, train.labels).predict_proba(new)
    np.testing.assert_allclose(prediction[:, -1], expected[:, -1], atol=1e-5)
    assert prediction[:, -1].std() > 1e-4 and b"torch" not in saved
    np.testing.assert_array_equal(pickle.loads(saved).predict(test), prediction)


def test_a_row_is_predicted_alike_in_any_company(monkeypatch):
    fit, _, test = fitted(REGRESSOR, "squared", 0)
    monkeypatch.setattr(kind, "MIN_PREDICTED_AT_ONCE", 1)

    thrice = fit.predict(test.take(np.arange(300) % 100))
    np.testing.assert_allclose(thrice[200:205], fit.predict(test.take(slice(5))), atol=1e-4)


def test_the_metric_chooses_the_quantile():
    fits = [fitted(REGRESSOR, *task) for task in [("quantile", 0, 0.1), ("absolute", 0)]]

    low, median = (fit.predict(test) for fit, _, test in fits)
    assert (low < median).all()


def test_the_weights_are_downloaded_by_name_or_the_refusal_says_how(monkeypatch):
    def download(repository, name):
        if (repository, name) != ("jingang/TabICL", tabicl.TabICLClassifier().checkpoint_version):
            raise FileNotFoundError
        return CLASSIFIER

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)

    fit, _, test = fitted(None)
    np.testing.assert_array_equal(fit.predict(test), fitted(CLASSIFIER)[0].predict(test))
    with pytest.raises(UserError, match=f"fetch {tabicl.TabICLRegressor().checkpoint_version}"):
        fitted(None, "squared", 0)


@pytest.mark.parametrize(
    ("checkpoint", "message"),
    [
        (REGRESSOR, "for another task"),
        ("data/raw/page.html", "cannot be loaded"),
        ("data/raw/absent.ckpt", "no file in data/raw"),
        ("data/raw/../outside.ckpt", "write data/raw/outside.ckpt"),
    ],
)
def test_a_wrong_checkpoint_is_named(checkpoint, message):
    for path in "data/raw/page.html", "data/outside.ckpt":
        Path(path).write_text("<html>")

    with pytest.raises(UserError, match=message):
        fitted(checkpoint)


def test_past_its_limits_it_is_refused_and_a_bag_fits():
    rows = Sample(Matrix.of(pd.DataFrame({"x": np.arange(20_001.0)})), np.arange(20_001) % 2.0)
    alone, config = (
        {"kind": "tabicl", "params": {"checkpoint": CLASSIFIER}},
        LearnerConfig("classes", 2, 0),
    )
    bag = Estimator(
        kind="bagging", params={"estimator": alone, "n_estimators": 2, "max_samples": 50}
    )

    with pytest.raises(UserError, match=r"up to 20,000 rows.*`bagging`"):
        Fit(Estimator(**alone), config, rows)
    assert Fit(bag, config, rows).predict(rows.features.take(slice(3))).shape == (3, 1)
