import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from leadline.metrics.scorer import Rule, Scorer
from leadline.metrics.target import Target

SEEDS = st.integers(0, 10_000)


def goal_of(metric, classes=0):
    task = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    return Scorer(Target("y", task, [str(code) for code in range(classes)]), metric)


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
        ("mcc", metrics.matthews_corrcoef, {}),
        ("qwk", metrics.cohen_kappa_score, {"weights": "quadratic"}),
    ],
)
@given(seed=SEEDS, classes=st.integers(2, 5))
def test_label_metrics_equal_scikit_learns(metric, reference, options, seed, classes):
    classes = 2 if metric == "f1" else classes
    truth, shares, weights = drawn(seed, classes)
    labels = shares.argmax(axis=1)

    expected = reference(truth, labels, sample_weight=weights, **options)
    assert goal_of(metric, classes).score(truth, labels, weights) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
        ("logloss", metrics.log_loss),
    ],
)
@given(seed=SEEDS, classes=st.integers(2, 4))
def test_probability_metrics_equal_scikit_learns(metric, reference, seed, classes):
    truth, shares, weights = drawn(seed, classes)
    kept = slice(1, None) if classes == 2 else slice(None)

    expected = reference(np.eye(classes)[truth][:, kept], shares[:, kept], sample_weight=weights)
    found = goal_of(metric, classes).score(truth, shares[:, kept], weights)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("rmse", metrics.root_mean_squared_error),
        ("rmsle", metrics.root_mean_squared_log_error),
        ("mae", metrics.mean_absolute_error),
        ("mape", metrics.mean_absolute_percentage_error),
        ("r2", metrics.r2_score),
    ],
)
@given(seed=SEEDS)
def test_value_metrics_equal_scikit_learns(metric, reference, seed):
    truth, values, weights = np.random.default_rng(seed).uniform(0.1, 9, (3, 40))

    expected = reference(truth, values, sample_weight=weights)
    assert goal_of(metric).score(truth, values, weights) == pytest.approx(expected)


def test_map_gives_one_over_the_place_of_the_true_label():
    shares = np.array([[0.4, 0.3, 0.2, 0.1]] * 4)

    score = goal_of("map@3", 4).plain_score(np.arange(4), shares, None)
    assert score == pytest.approx((1 + 1 / 2 + 1 / 3 + 0) / 4)


def test_balanced_logloss_is_best_served_by_equal_shares():
    truth = np.array([0] * 9 + [1])

    score = goal_of("balanced_logloss", 2).plain_score(truth, np.full((10, 1), 0.1), None)
    assert score == pytest.approx(np.log(2))


def test_rmsle_answers_are_never_negative():
    answers = goal_of("rmsle").answer(np.array([[-2.0], [np.log(4)]]), Rule())

    assert answers == pytest.approx([0, 3])
