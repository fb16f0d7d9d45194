"""Metrics that are a mean over rows.

Blends call them thousands of times, and importing scikit-learn would double the evaluate stage, so
the commonest are written in NumPy. The tests hold them equal to scikit-learn's.
"""

from collections.abc import Iterable

import numpy as np

from leadline.metrics.target import by_class

Weights = np.ndarray | None
SMALLEST_PROBABILITY = 1e-15


def mean(values: np.ndarray, weights: Weights) -> float:
    return float(np.average(values, weights=weights))


def mean_of_known(scores: Iterable[float]) -> float:
    """A metric is undefined on some folds, as AUC is on one without positives."""
    known = [score for score in scores if not np.isnan(score)]
    return float(np.mean(known)) if known else np.nan


def ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom > 0 else 0.0


def log_losses(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    if probabilities.shape[1] == 1:
        given = np.abs(1 - truth - probabilities[:, 0])
    else:
        given = probabilities[np.arange(len(truth)), truth.astype(np.intp)]
    return -np.log(np.maximum(given, SMALLEST_PROBABILITY))


def logloss(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    return mean(log_losses(truth, probabilities), weights)


def balanced_logloss(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    codes, mass = truth.astype(np.intp), np.ones(len(truth)) if weights is None else weights
    support = np.bincount(codes, mass)
    losses = np.bincount(codes, mass * log_losses(truth, probabilities))
    return float(np.mean(losses[support > 0] / support[support > 0]))


def brier(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    shares = by_class(probabilities)
    given = shares[np.arange(len(truth)), truth.astype(np.intp)]
    total = mean(np.einsum("ij,ij->i", shares, shares) - 2 * given + 1, weights)
    # Of two classes, only the positive one's error is counted.
    return total / 2 if probabilities.shape[1] == 1 else total


def rmse(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return mean((truth - values) ** 2, weights) ** 0.5


def rmsle(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return rmse(np.log1p(truth), np.log1p(values), weights)


def mae(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return mean(np.abs(truth - values), weights)


def medae(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    """Between the two middle errors. Under weights, scikit-learn's differs by version."""
    errors = np.abs(truth - values)
    lower, upper = (
        sign * np.quantile(sign * errors, 0.5, weights=weights, method="inverted_cdf")
        for sign in (1, -1)
    )
    return float(lower + upper) / 2


def mape(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return mean(np.abs(truth - values) / np.abs(truth), weights)


def smape(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    """From 0 to 2. Predicting 0 for 0 is no error."""
    sizes = np.abs(truth) + np.abs(values)
    return mean(2 * np.abs(truth - values) / np.where(sizes > 0, sizes, 1), weights)


def wape(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    size = mean(np.abs(truth), weights)
    return mae(truth, values, weights) / size if size > 0 else np.nan


def rmspe(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    """Rows whose true value is 0 are left out."""
    mass = (truth != 0) * (1.0 if weights is None else weights)
    errors = (truth - values) / np.where(truth != 0, truth, 1)
    return mean(errors**2, mass) ** 0.5 if mass.any() else np.nan


def r2(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    spread = mean((truth - mean(truth, weights)) ** 2, weights)
    return 1 - mean((truth - values) ** 2, weights) / spread if spread > 0 else np.nan
