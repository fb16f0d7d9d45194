"""Counts, quantiles, awkward labels and pseudo-labels."""

import numpy as np
import pandas as pd
import pytest
from models.test_kinds import BOOSTERS, QUICK, TABULAR
from models.training_data import refitted, training_data

from leadline.models.kinds.mlp import TAKES_WEIGHTS

RANDOM = np.random.default_rng(0)
LEVEL = RANDOM.integers(3, size=2000)
TABLE = pd.DataFrame({"a b": np.array(["u", "v", "w"])[LEVEL], "noise": RANDOM.normal(size=2000)})
TRAIN = 500
SKEWED = 10 * LEVEL + RANDOM.exponential(3, 2000)
LONGER = {"xgboost": {"max_depth": 2}, "lightgbm": {"n_estimators": 60, "num_leaves": 3}}


def predicted(kind, labels, metric, **settings):
    params = QUICK.get(kind, {}) | LONGER.get(kind, {}) | settings.pop("params", {})
    data = training_data(TABLE, labels[:TRAIN], metric, kind=kind, params=params, **settings)
    return refitted(data)[1][:, 0]


@pytest.mark.parametrize("kind", TABULAR)
def test_a_quantile_model_covers_its_share_of_new_rows(kind):
    covered = SKEWED[TRAIN:] <= predicted(kind, SKEWED, "pinball@0.9")

    assert covered.mean() == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize(
    "settings",
    [
        {"params": {"objective": "l2"}},
        {"params": {"objective": "l2"}, "early_stopping": {"share": 0.3}},
        {"params": {"objective": "quantile"}},
        {"boost_from": {"kind": "linear"}},
        {"log_target": True},
    ],
)
def test_a_quantile_survives_other_settings(settings):
    covered = SKEWED[TRAIN:] <= predicted("lightgbm", SKEWED, "pinball@0.2", **settings)

    assert covered.mean() == pytest.approx(0.2, abs=0.06)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("quantile", "sign"), [(0.9, 1), (0.1, -1)])
@pytest.mark.parametrize("kind", BOOSTERS)
def test_a_quantile_is_learned_where_the_overall_one_is_the_cap(kind, quantile, sign, weighted):
    grades = sign * LEVEL
    params = {"n_estimators": 40, "learning_rate": 0.3}
    data = training_data(TABLE, grades[:TRAIN], f"pinball@{quantile}", kind=kind, params=params)
    data.task.weights = np.linspace(1, 2, TRAIN) if weighted else None

    assert np.abs(refitted(data)[1][:, 0] - grades[TRAIN:]).mean() < 0.1


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("kind", TABULAR)
def test_a_poisson_model_predicts_positive_means(kind, scale):
    if kind == "mlp" and not TAKES_WEIGHTS:
        pytest.skip("It needs scikit-learn 1.7.")
    rates = scale * np.array([0.2, 2, 6])
    counts = np.random.default_rng(0).poisson(rates[LEVEL])

    prediction = predicted(kind, counts, "poisson_deviance")

    assert (prediction > 0).all()
    means = pd.Series(prediction).groupby(LEVEL[TRAIN:]).mean()
    np.testing.assert_allclose(means, rates, atol=0.6 * scale)


@pytest.mark.parametrize("settings", [{"boost_from": {"kind": "linear"}}, {"offset": "noise"}])
def test_what_is_left_of_a_count_may_be_negative(settings):
    counts = np.random.default_rng(0).poisson(3 * LEVEL)

    prediction = predicted("xgboost", counts, "poisson_deviance", **settings)
    assert prediction.min() > 0 and prediction.mean() == pytest.approx(counts.mean(), rel=0.15)


@pytest.mark.parametrize(("start", "step"), [(1.7e12, 1000), (0, 1e-9)])
@pytest.mark.parametrize("kind", [*BOOSTERS, "random_forest"])
def test_labels_that_differ_in_their_last_digits_are_learned(kind, start, step):
    prediction = predicted(kind, start + step * LEVEL, "rmse")

    np.testing.assert_allclose((prediction - start) / step, LEVEL[TRAIN:], atol=0.1)


def test_realmlp_weighs_rows():
    labels, params = np.arange(TRAIN) % 2, QUICK["realmlp"] | {"val_fraction": 0.25}
    data = training_data(TABLE, labels, "logloss", "ab", kind="realmlp", params=params)
    data.task.weights = 1 + 8.0 * labels

    assert refitted(data)[1].mean() == pytest.approx(0.9, abs=0.07)


def test_catboost_tells_large_categories_apart():
    shops = np.arange(2000) % 40
    table, sales = pd.DataFrame({"shop": shops.astype(str)}), 1.15**shops
    data = training_data(table, sales[:1600], kind="catboost", params=QUICK["catboost"])

    errors = refitted(data)[1][:, 0] - sales[1600:]
    assert errors.std() < 0.4 * sales.std()


@pytest.mark.parametrize(
    ("in_time", "refit", "reads_test"),
    [(False, False, True), (True, False, False), (True, True, True)],
)
def test_in_time_only_the_refit_takes_pseudo_labels_from_test(in_time, refit, reads_test):
    def coefficients(table):
        settings = {"kind": "logistic", "pseudo_labels": 0.6, "in_time": in_time}
        data = training_data(table, LEVEL[:TRAIN] > 0, "auc", "ab", **settings)
        return refitted(data, refit=refit)[0].fits[0][0].learner.estimator.coef_

    changed = TABLE.assign(noise=np.where(np.arange(2000) < TRAIN, TABLE.noise, 3.0))
    assert np.array_equal(coefficients(TABLE), coefficients(changed)) != reads_test
