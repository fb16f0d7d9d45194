"""One contract for every model kind."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from leadline.config.models import KINDS, Estimator
from leadline.metrics import formulas
from leadline.metrics.target import by_class
from leadline.models.fit import Fit
from leadline.models.learner import LearnerConfig, make_learner
from leadline.models.matrix import Matrix, Sample

# Forecasters need series and TabICL needs weights, so they have tests of their own.
TABULAR = [name for name, kind in KINDS.items() if not kind.is_forecaster and name != "tabicl"]
BOOSTERS = ["xgboost", "lightgbm", "catboost"]
TAKE_A_BASE = [name for name, kind in KINDS.items() if kind.takes_base]
TREE = {"kind": "random_forest", "params": {"n_estimators": 3}}
QUICK = {
    "group_majority": {"by": "a b"},
    "random_forest": {"n_estimators": 10},
    "extra_trees": {"n_estimators": 10},
    "kernel": {"steps": 5},
    "local_kernel": {"steps": 10},
    "mlp": {"epochs": 20, "batch_size": 32},
    "xgboost": {"n_estimators": 20},
    "lightgbm": {"n_estimators": 20},
    "catboost": {"iterations": 30, "learning_rate": 0.2},
    "network": {"epochs": 60, "width": 16},
    "tabm": {"epochs": 6, "k": 2, "d_block": 32, "batch_size": 16},
    "realmlp": {"n_epochs": 8, "batch_size": 64, "val_fraction": 0, "hidden_sizes": [32]},
    "bagging": {"n_estimators": 4, "estimator": TREE},
    "voting": {"estimators": [TREE, {"kind": "logistic"}]},
}


def spec_of(kind, **more):
    return Estimator(kind=kind, params=QUICK.get(kind, {}) | more)


def awkward(classes):
    """200 rows to fit and 100 to predict, with the inputs that broke other tools."""
    random = np.random.default_rng(1)
    level = random.integers(3, size=300)
    rows = pd.DataFrame(
        {
            "a b": np.array(["NA", "None", "x"])[level],
            "a_b": level + random.normal(0, 0.3, 300),
            'q[0]<,:"': random.choice(["u", "v", None], 300),
            "constant": 1.0,
            "empty": np.nan,
        }
    )
    rows.loc[297, "a b"], rows.loc[298, "a_b"], rows.loc[299, "a_b"] = "only in test", np.nan, 1e30
    labels = {0: 10.0 + 3 * level, 2: level > 0}.get(classes, level).astype(float)
    features = Matrix.of(rows)
    return (
        Sample(features, labels).take(np.arange(200)),
        features.take(slice(200, None)),
        labels[200:],
    )


@pytest.mark.parametrize(
    ("objective", "classes"), [("classes", 2), ("classes", 3), ("squared", 0), ("absolute", 0)]
)
@pytest.mark.parametrize("kind", TABULAR)
def test_a_kind_learns_from_awkward_rows_and_repeats_itself(kind, objective, classes):
    train, test, truth = awkward(classes)
    config = LearnerConfig(objective, classes, seed=0)

    fit = Fit(spec_of(kind), config, train)
    prediction = fit.predict(test)

    assert prediction.shape == (100, config.width) and np.isfinite(prediction).all()
    if classes:
        np.testing.assert_allclose(by_class(prediction).sum(axis=1), 1)
        assert (by_class(prediction).argmax(axis=1) == truth).mean() > 0.8
    else:
        assert np.median(np.abs(prediction[:, 0] - truth)) < 1.2
    again = pickle.loads(pickle.dumps(Fit(spec_of(kind), config, train)))
    np.testing.assert_array_equal(again.predict(test), prediction)


@pytest.mark.parametrize("kind", TABULAR)
def test_a_class_absent_from_training_keeps_its_column(kind):
    train, test, truth = awkward(3)
    train.labels[train.labels == 2] = 3
    train.weights = np.linspace(0.5, 2, 200)

    prediction = Fit(spec_of(kind), LearnerConfig("classes", 4, seed=0), train).predict(test)

    assert (prediction[:, 2] < 1e-5).all()
    assert (prediction[truth == 2].argmax(axis=1) == 3).mean() > 0.7


@pytest.mark.parametrize(
    "kind", ["random_forest", "extra_trees", "xgboost", "lightgbm", "catboost", "bagging"]
)
def test_a_larger_fit_predicts_as_the_smaller_one_would(kind):
    train, test, _ = awkward(2)
    config = LearnerConfig("classes", 2, seed=3)
    size = make_learner(spec_of(kind), config).size_argument

    large = Fit(spec_of(kind, **{size: 210 if kind == "catboost" else 12}), config, train)
    small = Fit(spec_of(kind, **{size: 5}), config, train)

    assert large.learner.holds_smaller_fits
    np.testing.assert_array_equal(large.predict(test, 5), small.predict(test))
    assert not np.array_equal(large.predict(test), small.predict(test))


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if kind.stops_early])
def test_early_stopping_ends_a_fit_to_noise(kind):
    train, _, _ = awkward(2)
    train.labels = np.random.default_rng(0).integers(2, size=200).astype(float)
    config = LearnerConfig("classes", 2, seed=0)
    spec = spec_of(kind, **{make_learner(spec_of(kind), config).size_argument: 300})

    fit = Fit(spec, config, train.take(np.arange(150)), train.take(np.arange(150, 200)), patience=3)

    losses = fit.learner.curves["held out"]
    assert fit.learner.best_size == np.argmin(losses) + 1 == len(losses) - 3


@pytest.mark.parametrize("kind", [name for name in TABULAR if name != "group_majority"])
def test_a_built_in_space_names_arguments_that_exist(kind):
    learners = [
        make_learner(spec_of(kind), LearnerConfig(*task, 0))
        for task in [("classes", 2), ("squared", 0)]
    ]

    assert all(set(learner.space) & set(learner.arguments()) for learner in learners)
    assert set(learners[0].space) <= {name for learner in learners for name in learner.arguments()}


@given(
    kind=st.sampled_from(["random_forest", "extra_trees"]),
    classes=st.sampled_from([0, 2, 3]),
    params=st.fixed_dictionaries(
        {},
        optional={
            "max_depth": st.integers(1, 6),
            "min_samples_split": st.integers(2, 30),
            "min_samples_leaf": st.sampled_from([1, 4, 0.05]),
            "max_features": st.sampled_from([1, 0.6, "sqrt", None]),
            "bootstrap": st.booleans(),
            "max_leaf_nodes": st.just(5),
        },
    ),
)
def test_a_forest_is_scikit_learns_own(kind, classes, params):
    train, test, _ = awkward(classes)
    train.labels = np.where(np.arange(200) % 4, train.labels, np.roll(train.labels, 1))

    fit = Fit(
        spec_of(kind, **params),
        LearnerConfig("classes" if classes else "squared", classes, 7),
        train,
    )

    x, new = fit.encoder.encode(train.features), fit.encoder.encode(test)
    own = fit.learner.estimator_class()(10, random_state=7, **params).fit(x, train.labels)
    expected = own.predict_proba(new)[:, -1] if classes else own.predict(new)
    np.testing.assert_allclose(fit.predict(test)[:, -1], expected, atol=1e-12)


def test_a_model_with_labels_alone_gives_votes():
    train, test, truth = awkward(3)
    params = {"estimator": DecisionTreeClassifier(), "code_size": 6}
    spec = Estimator(kind="sklearn.multiclass.OutputCodeClassifier", params=params)

    prediction = Fit(spec, LearnerConfig("classes", 3, seed=0), train).predict(test)
    assert set(prediction.ravel()) == {0, 1} and (prediction.argmax(axis=1) == truth).mean() > 0.9


def test_a_hard_vote_counts_ballots():
    train, test, _ = awkward(2)
    members = [TREE, {"kind": "logistic"}, {"kind": "svc"}]

    spec = spec_of("voting", voting="hard", estimators=members)
    prediction = Fit(spec, LearnerConfig("classes", 2, seed=0), train).predict(test)
    np.testing.assert_allclose(prediction * 3, np.rint(prediction * 3), atol=1e-9)


@pytest.mark.parametrize(
    ("objective", "classes"), [("classes", 2), ("classes", 3), ("classes", 4), ("absolute", 0)]
)
@pytest.mark.parametrize("kind", TAKE_A_BASE)
def test_a_booster_carries_on_from_its_base(kind, objective, classes):
    train, test, _ = awkward(min(classes, 3))
    train.labels = np.where(np.arange(200) % 4, train.labels, np.roll(train.labels, 1))
    config, base = LearnerConfig(objective, classes, seed=0), Estimator(kind="logistic")
    rate = {"learning_rate": 1e-6}

    def boosted(**params):
        spec = Estimator(kind=kind, params=QUICK[kind] | params, boost_from=base)
        return Fit(spec, config, train)

    def loss(fit):
        prediction = fit.predict(train.features)
        if classes:
            return formulas.logloss(train.labels, prediction, None)
        return formulas.mae(train.labels, prediction[:, 0], None)

    alone = Fit(base, config, train)
    if classes and kind in BOOSTERS:
        np.testing.assert_allclose(boosted(**rate).predict(test), alone.predict(test), atol=1e-3)
    assert loss(boosted()) < 0.995 * loss(alone)


@pytest.mark.parametrize("kind", TAKE_A_BASE)
def test_boosting_from_a_line_follows_it_past_the_training_rows(kind):
    x = np.arange(300.0)
    features = Matrix.of(pd.DataFrame({"x": x}))
    rows = Sample(features, 2 * x + np.random.default_rng(0).normal(size=300))
    spec = Estimator(kind=kind, params=QUICK[kind], boost_from={"kind": "linear"})

    fit = Fit(spec, LearnerConfig("squared", 0, seed=0), rows.take(np.arange(200)))
    np.testing.assert_allclose(fit.predict(features)[:, 0], 2 * x, atol=3)
