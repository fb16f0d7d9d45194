"""Each metric against scikit-learn, SciPy or its definition, written out the slow way."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn import metrics

from leadline.config.metric import MetricSpec
from leadline.metrics.losses import losses_and_gradients
from leadline.metrics.scorer import Rule, Scorer
from leadline.metrics.series import Series
from leadline.metrics.target import Target
from leadline.metrics.task import Task
from leadline.metrics.truth import Truth
from leadline.report.diagnostics.constant import constant_guess

SEEDS = st.integers(0, 10_000)
few = settings(max_examples=12)


def scorer_of(metric, classes=0, **spec):
    task = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    target = Target("y", task, [str(code) for code in range(classes)])
    return Scorer(target, MetricSpec(use=metric, **spec))


def drawn(seed, classes):
    """Every class present, coarse probabilities with ties, and weights half of the time."""
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(60) % classes)
    counts = random.integers(1, 6, (60, classes))
    weights = random.uniform(0.1, 3, 60) if seed % 2 else None
    return truth, counts / counts.sum(axis=1, keepdims=True), weights


@pytest.mark.parametrize(
    ("metric", "reference", "options"),
    [
        ("accuracy", metrics.accuracy_score, {}),
        ("balanced_accuracy", metrics.balanced_accuracy_score, {}),
        ("f1", metrics.f1_score, {}),
        ("f1_micro", metrics.f1_score, {"average": "micro"}),
        ("f1_macro", metrics.f1_score, {"average": "macro"}),
        ("f1_weighted", metrics.f1_score, {"average": "weighted"}),
        ("f2_macro", metrics.fbeta_score, {"beta": 2, "average": "macro"}),
        ("f2_micro", metrics.fbeta_score, {"beta": 2, "average": "micro"}),
        ("f0.5_weighted", metrics.fbeta_score, {"beta": 0.5, "average": "weighted"}),
        ("f2", metrics.fbeta_score, {"beta": 2}),
        ("fbeta@0.5", metrics.fbeta_score, {"beta": 0.5}),
        ("kappa", metrics.cohen_kappa_score, {}),
        ("mcc", metrics.matthews_corrcoef, {}),
        ("qwk", metrics.cohen_kappa_score, {"weights": "quadratic"}),
    ],
)
@few
@given(seed=SEEDS, classes=st.integers(2, 5))
def test_label_metrics_equal_scikit_learns(metric, reference, options, seed, classes):
    classes = 2 if scorer_of(metric).metric.tasks == ("binary",) else classes
    truth, shares, weights = drawn(seed, classes)
    labels = shares.argmax(axis=1)

    expected = reference(truth, labels, sample_weight=weights, **options)
    found = scorer_of(metric, classes).score(Truth(truth, weights), labels)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
        ("logloss", metrics.log_loss),
        (
            "brier",
            lambda y, p, sample_weight: np.average(((y - p) ** 2).sum(1), weights=sample_weight),
        ),
        ("gini", lambda *given, **weights: 2 * metrics.roc_auc_score(*given, **weights) - 1),
    ],
)
@few
@given(seed=SEEDS, classes=st.integers(2, 4))
def test_probability_metrics_equal_scikit_learns(metric, reference, seed, classes):
    classes = 2 if metric == "gini" else classes
    truth, shares, weights = drawn(seed, classes)
    kept = slice(1, None) if classes == 2 else slice(None)

    expected = reference(np.eye(classes)[truth][:, kept], shares[:, kept], sample_weight=weights)
    found = scorer_of(metric, classes).score(Truth(truth, weights), shares[:, kept])
    assert found == pytest.approx(expected)


def lorenz_area(truth, order):
    return np.cumsum(truth[np.argsort(-order)]).sum() / truth.sum() - (len(truth) + 1) / 2


def pinball(errors, quantile):
    return np.maximum(quantile * errors, (quantile - 1) * errors).mean()


OF_VALUES = {
    "rmse": metrics.root_mean_squared_error,
    "mse": lambda y, p: np.mean((y - p) ** 2),
    "rmsle": metrics.root_mean_squared_log_error,
    "msle": lambda y, p: np.mean(np.log((1 + y) / (1 + p)) ** 2),
    "mae": metrics.mean_absolute_error,
    "wmae": metrics.mean_absolute_error,
    "medae": lambda y, p: np.median(abs(y - p)),
    "mape": metrics.mean_absolute_percentage_error,
    "smape": lambda y, p: np.mean(abs(y - p) / ((y + p) / 2)),
    "wape": lambda y, p: abs(y - p).sum() / y.sum(),
    "rmspe": lambda y, p: np.mean((1 - p / y) ** 2) ** 0.5,
    "r2": metrics.r2_score,
    "pinball": lambda y, p: pinball(y - p, 0.5),
    "pinball@0.9": lambda y, p: pinball(y - p, 0.9),
    "poisson_deviance": lambda y, p: 2 * np.mean(y * np.log(y / p) - y + p),
    "pearson": lambda y, p: stats.pearsonr(y, p).statistic,
    "spearman": lambda y, p: stats.spearmanr(y, p).statistic,
    "gini": lambda y, p: lorenz_area(y, p) / lorenz_area(y, y),
    "c_index": lambda y, p: (stats.somersd(y, p).statistic + 1) / 2,
}


@pytest.mark.parametrize("metric", OF_VALUES)
@few
@given(seed=SEEDS)
def test_value_metrics_equal_their_definitions_and_a_weight_counts_as_copies(metric, seed):
    random = np.random.default_rng(seed)
    truth, values = random.integers(1, 9, 15).astype(float), random.uniform(0.1, 9, 15)
    copies = random.integers(1, 4, 15) if seed % 2 else np.ones(15, int)

    expected = OF_VALUES[metric](truth.repeat(copies), values.repeat(copies))
    found = scorer_of(metric).score(Truth(truth, copies * 1.0 if seed % 2 else None), values)
    assert found == pytest.approx(expected)


def test_zeros_in_relative_errors():
    truth, values = Truth(np.array([0.0, 0, 4])), np.array([0.0, 3, 2])

    assert scorer_of("smape").score(truth, values) == pytest.approx((0 + 2 + 2 / 3) / 3)
    assert scorer_of("rmspe").score(truth, values) == 0.5
    assert scorer_of("rmspe").fitting_weights(truth).tolist() == [0, 0, 3]


@given(seed=SEEDS)
def test_concordance_counts_only_the_pairs_whose_order_is_known(seed):
    times, values, events = np.random.default_rng(seed).integers([[9], [5], [2]], size=(3, 30))
    pairs = [
        (values[i] < values[j]) + (values[i] == values[j]) / 2
        for i, j in itertools.permutations(range(30), 2)
        if events[i] and (times[i] < times[j] or (times[i] == times[j] and not events[j]))
    ]
    truth = Truth(times, columns={"event": events})

    for metric in ("c_index", "c_index_risk"):
        scorer = scorer_of(metric, columns="event")
        answer = scorer.answer(values[:, None] * 1.0, Rule())
        assert scorer.score(truth, answer) == pytest.approx(np.mean(pairs))
        assert answer.tolist() == (values if metric == "c_index" else -values).tolist()


def test_top_labels_count_by_the_place_of_the_true_one():
    shares, truth = np.array([[0.4, 0.3, 0.2, 0.1]] * 4), np.arange(4)
    ranked = scorer_of("map@3", 4).answer(shares, Rule())

    assert scorer_of("map@3", 4).score(Truth(truth), ranked) == pytest.approx(
        (1 + 1 / 2 + 1 / 3) / 4
    )
    expected = metrics.ndcg_score(np.eye(4), shares, k=3)
    assert scorer_of("ndcg@3", 4).score(Truth(truth), ranked) == pytest.approx(expected)


@few
@given(seed=SEEDS)
def test_a_metric_by_group_is_the_mean_of_the_groups_that_have_one(seed):
    random = np.random.default_rng(seed)
    grades, values = random.integers(4, size=(2, 5, 8)).astype(float)
    grades[:, 0], grades[:, 1], grades[4] = 3, 0, 0
    order = random.permutation(40)
    truth = Truth(grades.ravel()[order], groups=np.arange(5).repeat(8)[order])

    def score(metric, answers):
        return scorer_of(metric, by="query").score(truth, answers.ravel()[order])

    assert score("ndcg@3", values) == pytest.approx(metrics.ndcg_score(grades[:4], values[:4], k=3))
    values += random.uniform(size=values.shape)
    pairs = list(zip(grades[:4], values[:4], strict=True))
    by_era = np.mean([stats.spearmanr(*pair).statistic for pair in pairs])
    assert score("spearman", values) == pytest.approx(by_era)
    precision = np.mean([metrics.average_precision_score(y > 0, p) for y, p in pairs])
    assert score("map@8", values) == pytest.approx(precision)


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
@few
@given(seed=SEEDS, beta=st.sampled_from([0.5, 1, 2]))
def test_f_of_several_binary_targets_is_scikit_learns_multi_label_figure(average, seed, beta):
    random = np.random.default_rng(seed)
    truth, labels = (random.uniform(size=(2, 30, 3)) < [0.02, 0.2, 0.5]).astype(int)
    weights, rows = random.uniform(0.1, 3, 30) if seed % 2 else None, np.arange(30)
    task = Task([scorer_of(f"f{beta}_{average}", 2)] * 3, truth.astype(float), weights)

    expected = metrics.fbeta_score(
        truth, labels, beta=beta, average=average, sample_weight=weights, zero_division=0
    )
    assert task.plain_score(rows, labels * 0.9, rows) == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "power"), [("mase", 1), ("rmsse", 2)])
@few
@given(seed=SEEDS, lag=st.integers(1, 3))
def test_scaled_errors_divide_by_the_naive_forecast_of_the_training_rows(metric, power, seed, lag):
    random = np.random.default_rng(seed)
    panel = pd.DataFrame(itertools.product(range(4), range(20)), columns=["series", "period"])
    # The first series never moves, and every series has holes.
    panel["y"] = random.normal(size=80) * panel.series**3
    panel = panel.sample(70, random_state=seed, ignore_index=True).assign(p=random.normal(size=70))
    series = Series.of(panel.series.to_numpy(), panel.period.to_numpy(), lag)
    task = Task([scorer_of(metric)], panel[["y"]].to_numpy().copy(), series=series)
    training, scored = np.flatnonzero(panel.period < 15), np.flatnonzero(panel.period >= 15)

    past = panel.iloc[training].pivot(index="period", columns="series", values="y")
    scales = (past.reindex(range(15)).diff(lag).abs() ** power).mean()
    errors = ((panel.y - panel.p).abs() ** power).iloc[scored].groupby(panel.series).mean()
    expected = ((errors / scales).drop(0) ** (1 / power)).mean()
    assert task.plain_score(scored, panel[["p"]].to_numpy()[scored], training) == pytest.approx(
        expected
    )

    weights = task.fitting_weights(0, training, training)
    scaled = weights * panel.series[training].map(scales)
    assert np.ptp(scaled[scaled > 0]) < 1e-9
    task.labels[scored] *= 100
    assert (task.fitting_weights(0, training, training) == weights).all()


@pytest.mark.parametrize(
    "metric",
    ["mse", "rmsle", "mae", "wape", "mape", "smape", "rmspe", "pinball@0.8", "poisson_deviance"],
)
def test_the_constant_that_a_metrics_loss_learns_is_nearly_the_best_for_it(metric):
    truth = Truth(np.random.default_rng(0).lognormal(3, 0.7, 500))
    scorer = scorer_of(metric)

    def score(value):
        return scorer.score(truth, np.full(500, value))

    learnt = scorer.answer(constant_guess(scorer, truth)[None], Rule())[0]
    assert score(learnt) <= 1.002 * optimize.minimize_scalar(score, bounds=(1, 100)).fun


@pytest.mark.parametrize("objective", ["classes", "squared", "absolute", "poisson", "quantile"])
def test_each_losss_gradient_is_its_slope(objective):
    output, ideal = np.linspace(-2, 2, 12)[:, None], np.arange(12)[:, None] % 2 * 1.0
    (below, _), (_, gradient), (above, _) = (
        losses_and_gradients(objective, output + step, ideal, 0.8) for step in (-1e-6, 0, 1e-6)
    )
    assert (above - below) / 2e-6 == pytest.approx(gradient[:, 0], abs=1e-6)


def test_a_balanced_metric_weighs_classes_by_the_training_rows_not_by_those_scored():
    labels = np.array([0] * 9 + [1] + [0, 1] * 5, float)[:, None]
    task, rows = Task([scorer_of("balanced_logloss", 2)], labels), np.arange(20)

    assert task.plain_score(rows[10:], np.full((10, 1), 0.1), rows[:10]) == pytest.approx(np.log(2))


def test_answers_stay_where_the_metric_is_defined():
    prediction = np.array([[-2.0], [np.log(4)]])

    assert scorer_of("rmsle").answer(prediction, Rule()) == pytest.approx([0, 3])
    assert scorer_of("poisson_deviance").answer(prediction, Rule()).min() > 0
    assert scorer_of("smape").answer(-prediction, Rule())[1] == pytest.approx(-3)


def test_scikit_learns_and_scipys_functions_serve_as_they_are():
    def score(use, takes, target, truth, answer, **more):
        setting = MetricSpec(use=use, takes=takes, higher_is_better=True, **more)
        return Scorer(target, setting).score(Truth(np.array(truth)), np.array(answer))

    left, size = Target("y", "binary", ["No", "Yes"]), Target("y", "regression")
    assert score("sklearn.metrics.recall_score", "label", left, [1, 1, 0], [1, 0, 0]) == 0.5
    tau = score("scipy.stats.kendalltau", "value", size, [1, 2, 3], [1, 3, 2], loss="rmse")
    assert tau == pytest.approx(1 / 3)
