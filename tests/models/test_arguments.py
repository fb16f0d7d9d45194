"""Arguments as people paste them."""

import re

import numpy as np
import pandas as pd
import pytest
from models.test_kinds import BOOSTERS
from models.training_data import refitted, training_data
from ruamel.yaml import YAML

from leadline.config.data import Data
from leadline.config.models import ComputeSettings, Model
from leadline.core.errors import UserError
from leadline.models.kinds import lightgbm
from leadline.models.training.search import built_in_space
from leadline.pipeline.checking.models import check_arguments

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame({"a": RANDOM.normal(size=400), "b c": RANDOM.normal(size=400)}).assign(
    shop=RANDOM.choice(["x", "y", "z"], 400)
)
VALUES = (np.sin(3 * TABLE.a) + TABLE.a - TABLE["b c"] + RANDOM.normal(0, 0.5, 400))[:300]
CLASSES = {0: (), 2: ("1", "2"), 3: ("cat", "dog", "eel")}


def data_of(kind, params, classes=2, metric=None, **settings):
    """Checked as the check stage would."""
    labels = pd.qcut(VALUES, classes, labels=False) if classes else VALUES
    metric = metric or ("logloss" if classes else "rmse")
    data = training_data(
        TABLE, labels, metric, CLASSES[classes], kind=kind, params=params, **settings
    )
    planned = {"model": "m", "estimator": {"kind": kind}, "names": params, "needs_space": False}
    check_arguments(planned, data.task.scorers[0])
    return data


def predicted(kind, params, classes=2, **settings):
    return refitted(data_of(kind, {"n_estimators": 20} | params, classes, **settings))[1]


def test_lightgbm_still_tells_its_aliases():
    names = lightgbm.main_names()

    assert names["n_estimators"] == names["num_boost_round"] == "num_iterations"
    assert names["subsample"] == "bagging_fraction" and "n_jobs" not in names


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *(
            ("lightgbm", n)
            for n in ("n_estimators", "num_iterations", "num_boost_round", "nrounds")
        ),
        *(("catboost", n) for n in ("iterations", "n_estimators", "num_trees", "num_boost_round")),
        *(("xgboost", n) for n in ("n_estimators", "num_boost_round", "num_round")),
    ],
)
def test_the_refit_takes_the_folds_rounds_under_any_name(kind, name):
    _, prediction = refitted(data_of(kind, {name: 300}, early_stopping=True), sizes=[20])

    np.testing.assert_array_equal(prediction, predicted(kind, {}))


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        *((kind, {name: 7}) for kind in BOOSTERS for name in ("seed", "random_state")),
        ("lightgbm", {"bagging_seed": 7}),
        ("catboost", {"random_seed": 7}),
        ("random_forest", {"random_state": 7}),
    ],
)
def test_a_pasted_seed_is_the_first_of_the_seeds(kind, params):
    sampled = {"subsample": 0.5} if kind in BOOSTERS else {}
    [name] = params
    each = [predicted(kind, sampled | {name: seed}) for seed in (7, 8)]

    assert not np.allclose(*each)
    np.testing.assert_allclose(predicted(kind, sampled | params, seeds=2), np.mean(each, axis=0))


def test_a_members_pasted_seed_moves_too():
    forest = {"kind": "random_forest", "params": {"n_estimators": 3, "random_state": 1}}
    data = data_of("voting", {"estimators": [forest]}, seeds=2)

    first, second = (fit.predict(data.matrix("all")) for fit in refitted(data)[0].fits[0])
    assert not np.allclose(first, second)


@pytest.mark.parametrize("kind", [*BOOSTERS, "random_forest", "logistic"])
def test_class_weights_go_by_label(kind):
    def shares(weights, classes):
        params = {"class_weight": weights} | ({} if kind == "logistic" else {"max_depth": 2})
        return refitted(data_of(kind, params | size, classes))[1].mean(axis=0)

    size = {} if kind == "logistic" else {"n_estimators": 20}
    assert shares({"1": 20}, 2)[0] < 0.35 and shares({"2": 20}, 2)[0] > 0.65
    assert shares({"dog": 20}, 3)[1] > 0.5
    np.testing.assert_array_equal(shares({"1": 20}, 3), shares({"dog": 20}, 3))
    with pytest.raises(UserError, match=r"'0', which is no label.*Choose from: 1, 2"):
        shares({"0": 1, "1": 5}, 2)


@pytest.mark.parametrize("kind", ["lightgbm", "logistic"])
def test_a_class_weight_keeps_its_class_when_a_fold_lacks_another(kind):
    labels = 1 + (VALUES > 0)
    params = {"class_weight": {"cat": 50, "eel": 1e-3}}
    params |= {"max_depth": 1} if kind == "lightgbm" else {}

    _, shares = refitted(
        training_data(TABLE, labels, "logloss", CLASSES[3], kind=kind, params=params)
    )
    assert shares[:, 1].mean() > 0.7


@pytest.mark.parametrize("kind", BOOSTERS)
def test_balanced_weights_even_out_a_rare_class(kind):
    params = {"class_weight": "balanced", "n_estimators": 30, "learning_rate": 0.3}
    table, labels = TABLE.assign(a=np.arange(400) // 200.0)[["a"]], np.arange(400) % 10 == 0
    data = training_data(table, labels[:300], "auc", "ab", kind=kind, params=params)

    np.testing.assert_allclose(refitted(data)[1], 0.5, atol=0.02)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("kind", "objective"),
    [
        *(("xgboost", name) for name in ("binary:logitraw", "multi:softmax", "multi:softprob")),
        *(("lightgbm", name) for name in ("binary", "multiclass")),
        *(("catboost", name) for name in ("CrossEntropy", "MultiClass")),
    ],
)
def test_the_log_loss_gives_probabilities_in_any_guise(kind, objective, classes):
    pasted = predicted(kind, {"objective": objective, "num_class": 3}, classes)

    np.testing.assert_array_equal(pasted, predicted(kind, {}, classes))


@pytest.mark.parametrize(
    ("kind", "objective", "classes"),
    [
        ("lightgbm", "multiclassova", 3),
        ("lightgbm", "cross_entropy", 2),
        ("catboost", "MultiClassOneVsAll", 3),
        ("catboost", "Focal:focal_alpha=0.5;focal_gamma=1", 2),
    ],
)
def test_other_objectives_with_probabilities_are_kept(kind, objective, classes):
    shares = predicted(kind, {"objective": objective}, classes)

    assert ((shares > 0) & (shares < 1)).all()
    assert classes == 2 or np.allclose(shares.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("kind", "objective", "classes"),
    [
        *(("xgboost", name, 2) for name in ("rank:pairwise", "binary:hinge", "reg:squarederror")),
        *(("lightgbm", name, 2) for name in ("lambdarank", "regression", "cross_entropy_lambda")),
        *(("xgboost", name, 0) for name in ("rank:pairwise", "multi:softmax", "survival:cox")),
        *(("catboost", name, 0) for name in ("RMSEWithUncertainty", "LogLinQuantile")),
        ("lightgbm", "binary", 0),
        ("catboost", "YetiRank", 2),
    ],
)
def test_an_objective_that_predicts_something_else_is_refused(kind, objective, classes):
    with pytest.raises(UserError, match=f"'{objective}', under which .* Remove it"):
        predicted(kind, {"objective": objective}, classes)


def test_an_imported_booster_cannot_pass_margins_as_probabilities():
    with pytest.raises(UserError, match="predicts a probability of -"):
        predicted("xgboost.XGBClassifier", {"objective": "binary:logitraw"})


def test_several_values_a_row_are_refused():
    with pytest.raises(UserError, match="gives 2 values a row"):
        predicted("xgboost", {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}, 0)


@pytest.mark.parametrize("metric", ["rmse", "mae", "pinball@0.8"])
@pytest.mark.parametrize("kind", BOOSTERS)
def test_monotone_constraints_go_by_column_name(kind, metric):
    grid = pd.DataFrame({"a": np.linspace(-2, 2, 50), "b c": 0.0, "shop": "x"})
    table = pd.concat([TABLE[:300], grid], ignore_index=True)[["shop", "b c", "a"]]

    def steps(**constraint):
        params = {"n_estimators": 60, "learning_rate": 0.3} | constraint
        data = training_data(table, VALUES, metric, kind=kind, params=params)
        return np.diff(refitted(data)[1][:, 0])

    rising = steps(monotone_constraints={"A": 1})
    assert steps().min() < -0.01 and rising.min() > -1e-6 and rising.sum() > 1


@pytest.mark.parametrize(
    ("signs", "message"),
    [({"b_c": 1}, "Did you mean 'b c'"), ({"shop": 1}, "columns of numbers"), ({"a": 2}, "Give 1")],
)
def test_a_wrong_constraint_is_named(signs, message):
    with pytest.raises(UserError, match=message):
        predicted("xgboost", {"monotone_constraints": signs})


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_interaction_constraints_go_by_name_or_position(kind):
    named = predicted(kind, {"interaction_constraints": [["a"], ["b c", "shop"]]})

    np.testing.assert_array_equal(
        named, predicted(kind, {"interaction_constraints": [[0], [1, 2]]})
    )
    assert not np.allclose(named, predicted(kind, {}))


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("xgboost", {"booster": "dart", "rate_drop": 0.5}),
        ("lightgbm", {"boosting_type": "dart", "rate_drop": 0.9}),
        ("xgboost", {"eta": 0.01}),
        ("catboost", {"class_weights": [1, 5]}),
        ("catboost", {"ignored_features": ["a"]}),
    ],
)
def test_a_pasted_argument_takes_effect(kind, params):
    without = dict(list(params.items())[:-1])

    assert not np.allclose(predicted(kind, params), predicted(kind, without))


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("xgboost", {"use_label_encoder": False, "enable_categorical": True, "verbosity": 0}),
        ("lightgbm", {"force_row_wise": True, "verbose": -1, "importance_type": "gain"}),
        ("catboost", {"silent": True, "logging_level": "Silent", "verbose": 100}),
        *(
            (kind, {"random_state": None, "class_weight": None, "learning_rate": None})
            for kind in BOOSTERS
        ),
    ],
)
def test_housekeeping_arguments_change_nothing(kind, params):
    np.testing.assert_allclose(predicted(kind, params), predicted(kind, {}))


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        *((name, "compute") for name in ("n_jobs", "nthread", "thread_count")),
        *((name, "early_stopping") for name in ("early_stopping_rounds", "od_wait")),
        *((name, "columns") for name in ("cat_features", "categorical_feature")),
        ("task_type", "device"),
    ],
)
@pytest.mark.parametrize("kind", BOOSTERS)
def test_a_replaced_argument_names_a_setting_that_works(kind, name, setting):
    with pytest.raises(UserError, match="Remove it") as refusal:
        data_of(kind, {name: 1})
    if (kind, setting) == ("lightgbm", "device"):
        assert "trains on the CPU" in str(refusal.value)
        return

    advised = YAML(typ="safe").load(re.search(r"`(\w+: .*?)`", str(refusal.value))[1])
    assert list(advised) == [setting]
    if setting == "compute":
        assert ComputeSettings(**advised["compute"]).workers == 2
    elif setting == "columns":
        assert Data(train="a", test="b", target="y", task="binary", **advised).columns == {
            "NAME": "category"
        }
    elif setting == "device":
        assert Model(kind=kind, recipe="base", **advised).device == "cuda"
    else:
        params = {"n_estimators": 1000, "learning_rate": 0.5}
        assert refitted(data_of(kind, params, **advised))[0].fits[0][0].learner.best_size < 200


def test_every_fault_is_told_at_once():
    with pytest.raises(UserError) as refusal:
        data_of("lightgbm", {"n_jobs": 2, "eta": 0.1, "learning_rate": 0.2, "num_leafs": 9})

    threads, twice, misspelt = str(refusal.value).splitlines()
    assert "workers" in threads and "two names" in twice and "'num_leaves'" in misspelt


@pytest.mark.parametrize("kind", BOOSTERS)
def test_a_built_in_space_leaves_alone_what_is_fixed_under_another_name(kind):
    assert "learning_rate" not in built_in_space(data_of(kind, {"eta": 0.1}))
