"""`offset`, `unit` and `unit_power`."""

import numpy as np
import pandas as pd
import pytest
from models.training_data import refitted, training_data

from leadline.core.errors import UserError
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target
from leadline.metrics.task import Task
from leadline.report.importance.importance import HeldOutFit, importance_of
from leadline.validation.folds import FULL_REFIT

BOTH = {"offset": "level", "unit": "size"}


def series():
    """Test's last 50 rows have levels and sizes far beyond train's."""
    random = np.random.default_rng(0)
    growth = np.where(np.arange(350) < 300, 1, 100)
    table = pd.DataFrame(
        {
            "level": random.uniform(100, 200, 350) * growth,
            "size": random.uniform(1, 9, 350) * growth,
            "promoted": random.integers(2, size=350).astype(float),
        }
    )
    return table, (table.level + table["size"] * (1 + 2 * table.promoted)).to_numpy(copy=True)


@pytest.mark.parametrize("stopping", [False, True])
def test_trees_reach_levels_that_train_lacks_on_a_scaled_recipe(stopping):
    table, y = series()
    data = training_data(
        table, y[:300], scaled=True, kind="lightgbm", early_stopping=stopping, **BOTH
    )

    fitted, prediction = refitted(data)

    np.testing.assert_allclose(prediction[:, 0], y[300:], rtol=1e-4)
    assert fitted.fits[0][0].encoder.names == ["promoted"]


def test_a_row_without_an_offset_or_a_unit_does_not_train_and_is_predicted_plain():
    table, y = series()
    table.loc[[0, 300], "level"], table.loc[[1, 2, 301, 302], "size"] = np.nan, [0, np.nan] * 2
    y[:3] = 1e9

    _, prediction = refitted(training_data(table, y[:300], kind="linear", **BOTH))

    np.testing.assert_allclose(prediction[:3, 0], 1 + 2 * table.promoted[300:303])
    np.testing.assert_allclose(prediction[3:, 0], y[303:])


@pytest.mark.parametrize(
    ("metric", "given", "power"), [("rmse", None, 2), ("mae", None, 1), ("rmse", 0, 0)]
)
def test_rows_weigh_as_a_power_of_their_unit(metric, given, power):
    table, y = series()
    data = training_data(table, y[:300], metric, kind="group_majority", unit_power=given, **BOTH)

    guess = (refitted(data)[1][0, 0] - table.level[300]) / table["size"][300]

    train = table[:300]
    assert guess == pytest.approx(
        np.average(1 + 2 * train.promoted, weights=train["size"] ** power)
    )


def test_each_target_has_its_own_offset():
    table, y = series()
    table = table.assign(y_level=table.level, z_level=-table.level).drop(columns="level")
    data = training_data(table, y[:300], kind="linear", offset="{target}_level", unit="size")
    z = y - 2 * table.y_level
    data.task = Task(
        [*data.task.scorers, Scorer(Target("z", "regression"), "rmse")],
        np.column_stack([y, z])[:300],
    )

    fitted, prediction = refitted(data)

    np.testing.assert_allclose(prediction, np.column_stack([y, z])[300:])
    assert [fits[0].encoder.names for fits in fitted.fits] == [["promoted"]] * 2


def test_importance_shuffles_the_unscaled_offset():
    table, y = series()
    data, rows = training_data(table, y[:300], scaled=True, kind="linear", **BOTH), np.arange(300)
    fit = HeldOutFit(refitted(data)[0], data.matrix(FULL_REFIT).take(rows), rows)

    found = importance_of([fit], data.task, np.inf)

    assert found.losses["level"][0] == pytest.approx(2**0.5 * table.level[:300].std(), rel=0.1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"offset": "levle"}, "Did you mean 'level'"),
        ({"unit": "shop"}, "holds text"),
        ({"unit": "zero"}, "a unit above 0"),
        ({"offset": "level", "classes": "ab", "metric": "auc"}, "is for regression"),
    ],
)
def test_a_column_that_cannot_serve_is_refused(settings, message):
    table = series()[0].assign(shop="a", zero=0.0)

    with pytest.raises(UserError, match=message):
        refitted(training_data(table, table.promoted[:300], kind="linear", **settings))
