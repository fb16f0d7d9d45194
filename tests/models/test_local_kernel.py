"""The local kernel: its search, its hand-written derivatives, and what it learns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from leadline.config.models import Estimator
from leadline.models import kriging
from leadline.models.fit import Fit
from leadline.models.kinds.lightgbm import LightGbm
from leadline.models.kriging import Kriging, nearest, nearly_nearest
from leadline.models.learner import LearnerConfig
from leadline.models.matrix import Matrix, Sample
from leadline.validation.folds import Folds

VALUES = LearnerConfig("squared", 0, seed=0)
LOCAL = Estimator(kind="local_kernel")


@given(seed=st.integers(0, 99), count=st.integers(1, 20), groups=st.integers(2, 60))
def test_the_search_finds_the_nearest_rows_of_other_groups(seed, count, groups):
    points, own = np.random.default_rng(seed).normal(size=(60, 3)), np.arange(60) % groups
    apart = np.where(own[:, None] == own, np.inf, cdist(points, points))

    found = nearest(points, points, count, (own, own))

    furthest = np.take_along_axis(apart, found, 1).max(axis=1)
    np.testing.assert_allclose(furthest, np.sort(apart)[:, count - 1], atol=1e-3)


@given(seed=st.integers(0, 99), width=st.integers(5, 3000), count=st.integers(1, 5))
def test_the_smallest_values_are_found_through_blocks(seed, width, count):
    values = np.random.default_rng(seed).integers(width, size=(3, width))

    found = np.take_along_axis(values, kriging.smallest(values, count), 1)

    np.testing.assert_array_equal(np.sort(found), np.sort(values)[:, :count])


def test_the_search_around_anchors_misses_few_and_treats_a_row_alike_in_any_company(monkeypatch):
    monkeypatch.setattr(kriging, "SHORTLIST", 1000)
    known, asked = np.split(np.random.default_rng(0).normal(size=(5200, 3)).round(1), [5000])

    found = nearly_nearest(asked, known, 10)

    apart = cdist(asked, known)
    assert (np.take_along_axis(apart, found, 1) < np.sort(apart)[:, [9]] + 1e-3).mean() > 0.95
    np.testing.assert_array_equal(nearly_nearest(asked[7:8], known, 10), found[7:8])


def neighbourhoods():
    random = np.random.default_rng(0)
    return random.normal(size=(5, 9, 3)), random.normal(size=(5, 8, 2)), random.uniform(size=(5, 8))


def test_the_mean_is_scikit_learns_gaussian_process():
    points, values, noise = neighbourhoods()

    process = GaussianProcessRegressor(Matern(nu=0.5), alpha=noise[0], optimizer=None)

    expected = process.fit(points[0, 1:], values[0]).predict(points[0, :1])
    np.testing.assert_allclose(Kriging(points, values, noise).mean[:1], expected, atol=1e-6)


def test_the_gradient_is_the_means():
    (points, values, noise), random = neighbourhoods(), np.random.default_rng(1)
    by_mean, nudge = random.normal(size=(5, 2)), random.normal(0, 1e-4, points.shape)
    before = Kriging(points, values, noise)

    by_point, by_noise = before.gradient(by_mean)

    def change(points, noise):
        return np.vdot(by_mean, Kriging(points, values, noise).mean - before.mean)

    assert change(points + nudge, noise) == pytest.approx(np.vdot(by_point, nudge), rel=0.02)
    assert change(points, noise * np.exp(1e-4)) == pytest.approx(by_noise * 1e-4, rel=0.02)


@pytest.mark.parametrize("classes", [0, 2])
def test_it_finds_fine_detail_in_two_columns_of_ten(classes):
    x = np.random.default_rng(0).uniform(size=(3000, 10))
    waves = np.sin(9 * x[:, 0]) * np.sin(9 * x[:, 1])
    rows = Sample(
        Matrix.of(pd.DataFrame(x).add_prefix("x")), 1.0 * (waves > 0) if classes else waves
    )
    config = LearnerConfig("classes", 2, seed=0) if classes else VALUES

    def error(**params):
        fit = Fit(Estimator(kind="local_kernel", params=params), config, rows.take(np.arange(2000)))
        return np.mean((fit.predict(rows.features)[2000:, 0] - rows.labels[2000:]) ** 2)

    assert error() < 0.2 * error(steps=1)


def test_under_groups_it_learns_what_carries_over_to_new_ones():
    random, groups = np.random.default_rng(0), np.arange(1200) // 6
    table = pd.DataFrame(random.normal(size=(200, 6))[groups]).add_prefix("x")
    labels = table.x0.to_numpy() + random.normal(0, 0.3, 200)[groups]

    def error_on_new_groups(folds):
        fit = Fit(LOCAL, VALUES, Sample(Matrix.of(table), labels, None, folds))
        return np.std(fit.predict(Matrix.of(-table))[:, 0] + table.x0)

    grouped = Folds(np.zeros((1, 1200), np.int16), groups)
    assert error_on_new_groups(grouped) < 0.9 * error_on_new_groups(None)


def test_a_row_without_weight_is_no_neighbour():
    x = np.linspace(0, 1, 200)
    features, ignored = Matrix.of(pd.DataFrame({"x": x})), np.arange(200) % 2 == 1

    fit = Fit(LOCAL, VALUES, Sample(features, np.where(ignored, 5, x), 1.0 * ~ignored))

    np.testing.assert_allclose(fit.predict(features)[:, 0], x, atol=0.1)


@pytest.mark.parametrize("rows", [2, 3])
def test_it_fits_fewer_rows_than_it_has_neighbours(rows):
    features, labels = Matrix.of(pd.DataFrame({"x": np.arange(rows)})), np.arange(rows, dtype=float)

    assert np.isfinite(Fit(LOCAL, VALUES, Sample(features, labels)).predict(features)).all()


@pytest.mark.parametrize("classes", [0, 2])
def test_a_booster_starts_from_what_the_other_rows_predict(classes, monkeypatch):
    """Each row's own label would otherwise be in its start, and noise would look learned."""
    random, given = np.random.default_rng(0), []
    features = Matrix.of(pd.DataFrame(random.normal(size=(1000, 2))).add_prefix("x"))
    rows = Sample(features, random.integers(2, size=1000).astype(float))
    monkeypatch.setattr(LightGbm, "fit", lambda _, rows, *more: given.append(rows))
    spec = Estimator(
        kind="lightgbm", boost_from=Estimator(kind="local_kernel", params={"steps": 1})
    )

    fit = Fit(spec, LearnerConfig("classes", 2, 0) if classes else VALUES, rows)

    start = given[0].margins[:, 0] if classes else rows.labels - given[0].y
    assert abs(np.corrcoef(start, rows.labels)[0, 1]) < 0.1
    assert np.corrcoef(fit.base.predict(features)[:, 0], rows.labels)[0, 1] > 0.3
