"""Every kind that can use a GPU, on one. Without a GPU these are skipped."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from models.test_kinds import TABULAR, awkward, spec_of

from leadline.config.models import KINDS, Estimator
from leadline.metrics.target import by_class
from leadline.models.fit import Fit
from leadline.models.learner import LearnerConfig, make_learner

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
ON_CUDA = [kind for kind in TABULAR if KINDS[kind].runs_on_cuda]
TASKS = [
    ("classes", 2),
    ("classes", 3),
    ("squared", 0),
    ("absolute", 0),
    ("poisson", 0),
    ("quantile", 0),
]
PREDICT = """
import pickle, sys, numpy as np
fit, test, expected = pickle.load(sys.stdin.buffer)
np.testing.assert_allclose(fit.predict(test), expected, rtol=1e-4, atol=1e-5)
"""


@pytest.mark.parametrize(("objective", "classes"), TASKS)
@pytest.mark.parametrize("kind", ON_CUDA)
def test_a_kind_learns_on_a_gpu(kind, objective, classes):
    train, test, truth = awkward(classes)
    train.weights = np.linspace(0.5, 2, 200)
    spec, config = spec_of(kind).on_cuda(), LearnerConfig(objective, classes, seed=0)
    make_learner(spec, config).check_device()

    prediction = Fit(spec, config, train).predict(test)

    if classes:
        assert (by_class(prediction).argmax(axis=1) == truth).mean() > 0.8
    else:
        assert np.median(np.abs(prediction[:, 0] - truth)) < 1.2


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", ["xgboost", "catboost"])
def test_a_booster_stops_early_and_starts_from_a_base_on_a_gpu(kind, classes):
    train, test, truth = awkward(classes)
    params = {"n_estimators": 300, "subsample": 0.8, "colsample_bylevel": 0.5}
    spec = Estimator(kind=kind, params=params, boost_from={"kind": "splines"}).on_cuda()
    noisy = train.take(np.arange(150, 200))
    noisy.labels = np.roll(noisy.labels, 1)

    fit = Fit(spec, LearnerConfig("classes", classes, 0), train.take(np.arange(150)), noisy, 3)

    assert fit.learner.best_size < 300
    assert (by_class(fit.predict(test)).argmax(axis=1) == truth).mean() > 0.8


@pytest.mark.parametrize("kind", ON_CUDA)
def test_what_a_gpu_fitted_predicts_alike_without_one(kind):
    train, test, _ = awkward(3)
    fit = Fit(spec_of(kind).on_cuda(), LearnerConfig("classes", 3, seed=0), train)

    done = subprocess.run(
        [sys.executable, "-c", PREDICT],
        input=pickle.dumps((fit, test, fit.predict(test))),
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
    )

    assert done.returncode == 0, done.stderr.decode()
