"""The built-in metrics, in NumPy: blending calls them thousands of times, and importing
scikit-learn would double the evaluate stage. The tests hold them equal to scikit-learn's.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from leadline.metrics.target import by_class

Weights = np.ndarray | None
Formula = Callable[[np.ndarray, np.ndarray, Weights], float]
SMALLEST_PROBABILITY = 1e-15


def mean(values: np.ndarray, weights: Weights) -> float:
    return float(np.average(values, weights=weights))


def mean_of_known(scores: Iterable[float]) -> float:
    """A metric is undefined on some folds, as AUC is on one without positives."""
    known = [score for score in scores if not np.isnan(score)]
    return float(np.mean(known)) if known else np.nan


def ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom > 0 else 0.0


def confusion(truth: np.ndarray, labels: np.ndarray, weights: Weights, classes: int) -> np.ndarray:
    """(true class, predicted class) counts."""
    cells = truth.astype(np.intp) * classes + labels
    return np.bincount(cells, weights, classes**2).reshape(classes, classes).astype(float)


def accuracy(counts: np.ndarray) -> float:
    return ratio(counts.trace(), counts.sum())


def balanced_accuracy(counts: np.ndarray) -> float:
    support = counts.sum(axis=1)
    return float(np.mean(counts.diagonal()[support > 0] / support[support > 0]))


def f1(counts: np.ndarray) -> float:
    return ratio(2 * counts[1, 1], counts[1].sum() + counts[:, 1].sum())


def f1_macro(counts: np.ndarray) -> float:
    mentions = counts.sum(axis=0) + counts.sum(axis=1)
    return float(np.mean(2 * counts.diagonal()[mentions > 0] / mentions[mentions > 0]))


def mcc(counts: np.ndarray) -> float:
    true, predicted, total = counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    spread = (total**2 - true @ true) * (total**2 - predicted @ predicted)
    return ratio(counts.trace() * total - true @ predicted, np.sqrt(max(spread, 0)))


def qwk(counts: np.ndarray) -> float:
    positions = np.arange(len(counts))
    cost = np.subtract.outer(positions, positions) ** 2
    by_chance = (cost * np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() / counts.sum()
    return ratio(by_chance - (cost * counts).sum(), by_chance)


def hits_above(
    positive: np.ndarray, scores: np.ndarray, weights: Weights
) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives at each distinct threshold, from the highest score down."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    mass = np.ones(len(order)) if weights is None else weights[order]
    return np.cumsum(mass * positive[order])[ends], np.cumsum(mass * ~positive[order])[ends]


def area_under_roc(true: np.ndarray, false: np.ndarray) -> float:
    return float(np.trapezoid(np.append(0, true), np.append(0, false)) / (true[-1] * false[-1]))


def area_under_precision(true: np.ndarray, false: np.ndarray) -> float:
    precision = true / np.maximum(true + false, SMALLEST_PROBABILITY)
    return float(np.diff(true, prepend=0) @ precision / true[-1])


def mean_area(
    area: Callable[[np.ndarray, np.ndarray], float],
    truth: np.ndarray,
    scores: np.ndarray,
    weights: Weights,
) -> float:
    """Each class against the rest. Undefined (NaN) where the rows hold only one class."""
    codes = [1] if scores.shape[1] == 1 else range(scores.shape[1])
    curves = [hits_above(truth == code, scores[:, i], weights) for i, code in enumerate(codes)]
    areas = [area(true, false) for true, false in curves if true[-1] > 0 and false[-1] > 0]
    return float(np.mean(areas)) if areas else np.nan


def surprise(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    if probabilities.shape[1] == 1:
        given = np.abs(1 - truth - probabilities[:, 0])
    else:
        given = probabilities[np.arange(len(truth)), truth.astype(np.intp)]
    return -np.log(np.maximum(given, SMALLEST_PROBABILITY))


def logloss(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    return mean(surprise(truth, probabilities), weights)


def balanced_logloss(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    codes, mass = truth.astype(np.intp), np.ones(len(truth)) if weights is None else weights
    support = np.bincount(codes, mass)
    losses = np.bincount(codes, mass * surprise(truth, probabilities))
    return float(np.mean(losses[support > 0] / support[support > 0]))


def brier(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    shares = by_class(probabilities)
    given = shares[np.arange(len(truth)), truth.astype(np.intp)]
    return mean(np.einsum("ij,ij->i", shares, shares) - 2 * given + 1, weights)


def mean_average_precision(truth: np.ndarray, ranked: np.ndarray, weights: Weights) -> float:
    return mean((ranked == truth[:, None]) @ (1 / np.arange(1, ranked.shape[1] + 1)), weights)


def rmse(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return mean((truth - values) ** 2, weights) ** 0.5


def rmsle(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return rmse(np.log1p(truth), np.log1p(values), weights)


def mae(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return mean(np.abs(truth - values), weights)


def mape(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return mean(np.abs(truth - values) / np.abs(truth), weights)


def r2(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    spread = mean((truth - mean(truth, weights)) ** 2, weights)
    return 1 - mean((truth - values) ** 2, weights) / spread if spread > 0 else np.nan


# These need only the confusion matrix, which lets thresholds be tuned without rereading rows.
FROM_CONFUSION: dict[str, Callable[[np.ndarray], float]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "f1": f1,
    "f1_micro": accuracy,
    "f1_macro": f1_macro,
    "mcc": mcc,
    "qwk": qwk,
}
FROM_ROWS: dict[str, Formula] = {
    "auc": partial(mean_area, area_under_roc),
    "average_precision": partial(mean_area, area_under_precision),
    "logloss": logloss,
    "balanced_logloss": balanced_logloss,
    "map": mean_average_precision,
    "rmse": rmse,
    "rmsle": rmsle,
    "mae": mae,
    "mape": mape,
    "r2": r2,
}
