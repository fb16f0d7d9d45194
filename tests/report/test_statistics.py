"""The report's own arithmetic, against SciPy, scikit-learn and its own promises."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from leadline.artifacts.parquet import write_frame
from leadline.core import layout
from leadline.features.origins import Origin
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target
from leadline.metrics.task import Task
from leadline.models.matrix import Matrix
from leadline.report import sampling
from leadline.report.charts.formats import number
from leadline.report.charts.plot import Axis
from leadline.report.data.bins import BinnedColumn, binned
from leadline.report.data.comparison import g_test
from leadline.report.data.relations import minus_log_p
from leadline.report.data.shapes import density
from leadline.report.data.shown_target import ShownTarget
from leadline.report.diagnostics.classes import reliability
from leadline.report.importance.importance import HeldOutFit, importance_of

BINARY, VALUE = Target("y", "binary", ["0", "1"]), Target("y", "regression")
numbers = st.floats(-1e30, 1e30)


def one_bin(rows):
    return BinnedColumn(np.zeros(rows, int), ["all"])


@given(st.integers(0, 50), st.integers(1, 50))
def test_a_rate_has_wilsons_interval(hits, misses):
    truth = np.repeat([1.0, 0.0], [hits, misses])

    _, [low], [high] = ShownTarget(BINARY, truth).means(one_bin(len(truth)))

    expected = stats.binomtest(hits, len(truth)).proportion_ci(method="wilson")
    assert (low, high) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_mean_has_students_interval():
    truth = np.array([3.0, 9, 4, 1, 12])

    _, [low], [high] = ShownTarget(VALUE, truth).means(one_bin(5))

    assert (low, high) == pytest.approx(tuple(stats.ttest_1samp(truth, 0).confidence_interval()))


def test_many_bins_of_noise_do_not_outrank_a_weak_signal():
    random = np.random.default_rng(0)
    signal = random.integers(2, size=600)
    labels = ShownTarget(BINARY, (random.random(600) < 0.4 + 0.2 * signal).astype(float))

    noise = labels.strength(
        BinnedColumn.of(random.integers(40, size=600), list(map(str, range(40))))
    )

    assert abs(noise) < 0.02 < labels.strength(BinnedColumn.of(signal, ["0", "1"]))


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


@given(
    st.lists(numbers | st.floats(7.9, 8), min_size=14, max_size=60, unique=True)
    | st.lists(st.integers(-2000, 2000).map(float), min_size=14, max_size=60, unique=True)
    | st.lists(
        st.dates(date(1900, 1, 1), date(2100, 1, 1)).map(pd.Timestamp), min_size=14, unique=True
    )
)
def test_a_range_holds_just_what_its_name_says(values):
    bins, kind = binned(pd.Series(values)), type(values[0])

    def holds(name, value):
        ends = [
            kind(end)
            for end in re.split(" – | to ", name.lstrip("≤> ").replace("−", "-").replace(",", ""))
        ]
        if name[0] in "≤>":
            return (value <= ends[0]) == (name[0] == "≤")
        return ends[0] < value <= ends[-1] or (value == ends[0] and bins.names[0][0] != "≤")

    for value, code in zip(values, bins.codes, strict=True):
        assert [name for name in bins.names if holds(name, value)] == [bins.names[code]]


def test_random_splits_seldom_differ_beyond_chance():
    random, shares = np.random.default_rng(0), [0.7, 0.2, 0.09, 0.009, 0.001]
    tables = (np.array([random.multinomial(n, shares) for n in (900, 40)]) for _ in range(2000))

    alarms = [g_test(counts[:, counts.any(axis=0)]) < 0.01 for counts in tables]

    assert np.mean(alarms) <= 0.015
    counts = np.array([[50, 30, 20], [30, 30, 40]])
    assert g_test(counts) == pytest.approx(stats.chi2_contingency(counts, lambda_=0).pvalue)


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


@pytest.mark.parametrize("top", [0.05, 1])
def test_calibration_finds_the_true_curve_of_a_rare_class_too(top):
    random = np.random.default_rng(0)
    said = top * random.random(200_000) ** 0.8

    means, shares = reliability(said, random.random(len(said)) < said / 2, None)

    assert len(means) == 10
    assert shares == pytest.approx(means / 2, rel=0.15)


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


def test_a_columns_features_are_shuffled_together():
    values = np.random.default_rng(0).normal(size=2000)
    table = pd.DataFrame({"x0": values, "x1": -2 * values, "other": values[::-1]})
    task = Task([Scorer(VALUE, "rmse")], np.zeros((2000, 1)))
    fits = [HeldOutFit(Sum(), Matrix.of(table), np.arange(2000))]

    found = importance_of(fits, task, np.inf, {"x1": Origin("-2 * x0", ["x0"])})

    # The two cancel out, unless one is shuffled alone.
    assert found.losses["x0"][0] == pytest.approx(2 * 2**0.5, rel=0.1)
    assert found.column_losses == {"x0": [0, 0], "other": [0, 0]}
