import numpy as np
import pandas as pd
import pytest

from leadline.config.validation import Validation
from leadline.core.errors import UserError
from leadline.features.recipe import Pool
from leadline.features.registry import build_step
from leadline.metrics.target import Target
from leadline.validation.folds import Folds
from leadline.validation.timeline import Timeline

NAN = np.nan
# Train is periods 0 to 5 of two shops, in no order, and test periods 6 to 8 of three.
TRAIN = pd.DataFrame(
    {
        "shop": ["a"] * 6 + ["b"] * 5,
        "t": [*range(6), 0, 1, 2, 3, 5],
        "y": [*range(1, 7), 0, 7, 0, 0, 0],
    }
).sample(frac=1, random_state=0)
TEST = pd.DataFrame({"shop": list("aaabbc"), "t": [6, 7, 8, 6, 7, 6]})


def made(*specs, train=TRAIN, test=TEST, in_time=True, gap=0):
    rows = pd.concat([train.drop(columns="y"), test], ignore_index=True).astype({"t": float})
    rows["price"] = 10 * rows.t
    validation = Validation(
        scheme="time", column="t", series="shop", frequency=1, horizon=3, seasons=[2], gap=gap
    )
    folds, timeline = Folds(np.zeros((1, len(train)))), Timeline.of(validation, rows, len(train))
    targets = [Target("y", "regression")]
    pool = Pool(rows, train[["y"]], targets, folds, timeline=timeline if in_time else None)
    for spec in specs:
        rows = pool.fit(build_step(spec), rows, None)
    return rows[len(train) :]


def plus_last(rows, history):
    return rows.assign(total=history.sum(axis=1))


@pytest.mark.parametrize(
    ("spec", "column", "expected"),
    [
        ({"lags": [1, 2]}, "y_lag2", [5, 5, 5, 0, 0, NAN]),
        ({"lags": {"season": 2}}, "y_lag1_season2", [5, 6, 5, 0, 0, NAN]),
        ({"lags": {"by": []}}, "y_lag1_by_all", [3] * 6),
        ({"lags": {"log": True}}, "y_lag1", [np.log(7)] * 3 + [0, 0, NAN]),
        ({"lags": {"columns": "price"}}, "price_lag1", [50, 60, 70, 50, 60, NAN]),
        ({"rolling": [3]}, "y_mean3", [5, 5, 5, 0, 0, NAN]),
        (
            {"rolling": {"windows": ["all"], "statistics": ["max"]}},
            "y_max_all",
            [6, 6, 6, 7, 7, NAN],
        ),
        ({"time_since": {}}, "y_since", [1, 2, 3, 5, 6, NAN]),
        ({"leads": "price"}, "price_lead1", [70, 80, NAN, 70, NAN, NAN]),
        ({"calendar": {}}, "horizon", [1, 2, 3, 1, 2, 1]),
        ({"calendar": {}}, "season2", [0, 1, 0, 0, 1, 0]),
        ({"smooth": {}}, "y_drift_long", [1, 2, 3, None, None, NAN]),
        (
            {"custom": {"use": "forecasting.test_lags.plus_last", "history": 2}},
            "total",
            [11, 11, 11, 0, 0, 0],
        ),
    ],
)
def test_features_count_back_from_what_test_knows(spec, column, expected):
    checked = [value is not None for value in expected]

    np.testing.assert_allclose(made(spec)[column][checked], np.array(expected, float)[checked])


def test_no_column_is_known_in_the_gap():
    lags = made({"lags": {"columns": "price"}}, gap=1).price_lag1

    assert lags[[12, 13]].tolist() == [50, 70]


def test_smoothing_puts_the_season_back():
    train = pd.DataFrame({"shop": "a", "t": range(-34, 6), "y": np.tile([2.0, 10], 20)})

    forecast = made({"smooth": {"season": 2}}, train=train).y_smooth1_season2
    np.testing.assert_allclose(forecast[:3], [2, 10, 2])


def test_relative_features_do_not_depend_on_a_series_size():
    specs = {"lags": [1, 3]}, {"rolling": {"windows": [4], "statistics": ["std"]}}, {"relative": {}}

    small, large = (made(*specs, train=TRAIN.assign(y=TRAIN.y * k)) for k in (1, 1000))
    np.testing.assert_allclose(small[["y_lag3", "y_std4"]], large[["y_lag3", "y_std4"]])
    np.testing.assert_allclose(large[["y_offset", "y_unit"]], 1000 * small[["y_offset", "y_unit"]])
    # The new shop starts from the others' median.
    assert small.y_offset.tolist() == [6, 6, 6, 0, 0, 3]


@pytest.mark.parametrize("name", ["lags", "calendar"])
def test_without_time_validation_the_fix_is_named(name):
    with pytest.raises(UserError, match=r"Set validation\.scheme to time"):
        made({name: {}}, in_time=False)
