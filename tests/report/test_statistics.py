"""The report's own arithmetic, against SciPy, scikit-learn and its own promises."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn.calibration import calibration_curve

from leadline.artifacts.parquet import write_frame
from leadline.core import layout
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target
from leadline.metrics.task import Task
from leadline.models.matrix import Matrix
from leadline.report import sampling
from leadline.report.charts.formats import number
from leadline.report.charts.plot import Axis
from leadline.report.data.bins import Bins, binned
from leadline.report.data.labels import Labels
from leadline.report.data.relations import minus_log_p
from leadline.report.data.shapes import density
from leadline.report.diagnostics.classes import reliability
from leadline.report.diagnostics.oof import OofSample
from leadline.report.importance.importance import HeldOutFit, importance_of

BINARY, VALUE = Target("y", "binary", ["0", "1"]), Target("y", "regression")
numbers = st.floats(-1e30, 1e30)


def one_bin(rows):
    return Bins(np.zeros(rows, int), ["all"])


@given(st.integers(0, 50), st.integers(1, 50))
def test_a_rate_has_wilsons_interval(hits, misses):
    truth = np.repeat([1.0, 0.0], [hits, misses])

    _, [low], [high] = Labels(BINARY, truth).means(one_bin(len(truth)))

    expected = stats.binomtest(hits, len(truth)).proportion_ci(method="wilson")
    assert (low, high) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_mean_has_students_interval():
    truth = np.array([3.0, 9, 4, 1, 12])

    _, [low], [high] = Labels(VALUE, truth).means(one_bin(5))

    assert (low, high) == pytest.approx(tuple(stats.ttest_1samp(truth, 0).confidence_interval()))


def test_many_bins_of_noise_do_not_outrank_a_weak_signal():
    random = np.random.default_rng(0)
    signal = random.integers(2, size=600)
    labels = Labels(BINARY, (random.random(600) < 0.4 + 0.2 * signal).astype(float))

    noise = labels.strength(Bins.of(random.integers(40, size=600), list(map(str, range(40)))))

    assert abs(noise) < 0.02 < labels.strength(Bins.of(signal, ["0", "1"]))


def test_the_f_test_goes_on_where_p_underflows():
    f, within = np.array([0, 3.0, 400, 3000, 40_000]), 5000

    found = minus_log_p(f, np.ones(5), np.full(5, within))

    assert found[:3] == pytest.approx(-np.log10(stats.f.sf(f[:3], 1, within)))
    for statistic, value in zip(f[3:], found[3:], strict=True):
        peak = stats.f.logpdf(statistic, 1, within)
        area, _ = integrate.quad(
            lambda x, peak=peak: np.exp(stats.f.logpdf(x, 1, within) - peak),
            statistic,
            statistic + 900,
        )
        assert value == pytest.approx(-(peak + np.log(area)) / np.log(10), abs=0.01)


@given(
    st.lists(numbers | st.integers(-20, 20).map(float) | st.just(np.nan), min_size=1, max_size=60)
)
def test_bins_are_few_ordered_and_never_empty(values):
    column = pd.Series(values)

    bins = binned(column)

    assert len(set(bins.names)) == len(bins) <= 13
    assert bins.sizes.all()
    assert (np.diff(bins.codes[np.argsort(column.to_numpy())]) >= 0).all()
    assert column.isna().tolist() == [bins.names[code] == "(missing)" for code in bins.codes]


def test_ranges_of_whole_numbers_name_what_they_hold():
    bins = binned(pd.Series([1.0, 2, 3, 3, 3, 3, 4, 5, 6, 7, 8, 9]), most=4)

    assert dict(zip(bins.names, bins.sizes, strict=True)) == {
        "≤ 3": 6,
        "4": 1,
        "5 – 7": 3,
        "> 7": 2,
    }


@given(numbers, numbers)
def test_an_axis_holds_its_values_and_has_distinct_ticks(first, second):
    axis = Axis.around("x", first, second)

    ticks = axis.ticks(6)

    assert axis.holds(np.array([first, second])).all()
    assert 2 <= len(set(ticks.values())) == len(ticks) <= 7


@given(numbers)
def test_a_number_reads_back_to_three_figures(value):
    assert float(number(value).replace("−", "-").replace(",", "")) == pytest.approx(value, rel=5e-3)


def test_the_density_is_a_kernel_estimate():
    values = np.random.default_rng(0).uniform(size=400)

    places, heights = density(values, Axis("x", -0.5, 1.5))

    assert heights == pytest.approx(stats.gaussian_kde(values, 0.9 * 400**-0.2)(places), abs=0.02)


def test_calibration_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    said = random.random(500)
    truth = (random.random(500) < said**2).astype(float)
    scored = OofSample(Scorer(BINARY, "auc"), np.arange(500), truth, said[:, None], said, None)

    expected = calibration_curve(truth, said, n_bins=10, strategy="quantile")

    assert np.array(reliability(scored)) == pytest.approx(np.array(expected)[::-1])


def test_rows_are_read_across_batches_in_the_order_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sampling, "BATCH_CELLS", 14)
    table = pd.DataFrame({"a": np.arange(50.0), "a.b": list("xy") * 25, "c": 1.0})
    write_frame(layout.TABLES / "train.parquet", table)
    asked = np.array([49, 0, 7, 6, 7])

    found = sampling.read_at("train", asked, ["c", "a"])

    pd.testing.assert_frame_equal(found, table.loc[asked, ["c", "a"]].reset_index(drop=True))


class Sum:
    """Predicts 2 x0 + x1, and counts the rows that it is given."""

    rows = 0

    def predict(self, features):
        self.rows += len(features)
        return (2 * features.values("x0") + features.values("x1"))[:, None]


@pytest.mark.parametrize(("affordable", "tried"), [(np.inf, 30), (31_000, 30), (2_000, 9)])
def test_importance_is_right_and_keeps_to_its_budget(affordable, tried):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 30))).add_prefix("x")
    task = Task([Scorer(VALUE, "rmse")], (2 * table[["x0"]].to_numpy() + table[["x1"]].to_numpy()))
    model = Sum()

    found = importance_of([HeldOutFit(model, Matrix.of(table), np.arange(1500))], task, affordable)

    losses = [loss for loss, _ in found.losses.values()]
    assert list(found.losses)[:2] == ["x0", "x1"]
    assert losses == pytest.approx([2 * 2**0.5, 2**0.5] + [0] * (tried - 2), rel=0.15)
    assert model.rows <= affordable


def test_one_hot_columns_are_shuffled_together():
    flags = np.random.default_rng(0).integers(2, size=300).astype(float)
    table = pd.DataFrame({"c=a": flags, "c=b": 1 - flags, "x0": flags, "x1": 0.0})
    task = Task([Scorer(VALUE, "rmse")], 2 * flags[:, None])

    found = importance_of([HeldOutFit(Sum(), Matrix.of(table), np.arange(300))], task, np.inf)

    assert set(found.losses) == {"c", "x0", "x1"}
