"""Metrics of labels, from the confusion matrix.

Tuning thresholds scores thousands of rules, which takes a hundred times as long through
scikit-learn's checks of its input. The tests hold these equal to scikit-learn's.
"""

import numpy as np

from leadline.metrics.formulas import Weights, mean, ratio


def confusion_matrix(
    truth: np.ndarray, labels: np.ndarray, weights: Weights, classes: int
) -> np.ndarray:
    """(true class, predicted class) counts."""
    cells = truth.astype(np.intp) * classes + labels
    return np.bincount(cells, weights, classes**2).reshape(classes, classes).astype(float)


def accuracy(counts: np.ndarray) -> float:
    return ratio(counts.trace(), counts.sum())


def balanced_accuracy(counts: np.ndarray) -> float:
    support = counts.sum(axis=1)
    return float(np.mean(counts.diagonal()[support > 0] / support[support > 0]))


def f_beta(counts: np.ndarray, beta: float = 1) -> float:
    return ratio((1 + beta**2) * counts[1, 1], beta**2 * counts[1].sum() + counts[:, 1].sum())


def mean_f(
    hits: np.ndarray, true: np.ndarray, predicted: np.ndarray, weights: Weights, beta: float
) -> float:
    """Of counts for each class or row. One that is neither true nor predicted scores 0."""
    if weights is not None and not weights.any():
        return 0.0
    mentions = beta**2 * true + predicted
    return mean((1 + beta**2) * hits / np.where(mentions > 0, mentions, 1), weights)


def f_micro(counts: np.ndarray, beta: float = 1) -> float:
    """With one label a row, precision and recall are both the accuracy."""
    return accuracy(counts)


def f_macro(counts: np.ndarray, beta: float = 1) -> float:
    true, predicted = counts.sum(axis=1), counts.sum(axis=0)
    return mean_f(counts.diagonal(), true, predicted, true + predicted > 0, beta)


def f_weighted(counts: np.ndarray, beta: float = 1) -> float:
    true = counts.sum(axis=1)
    return mean_f(counts.diagonal(), true, counts.sum(axis=0), true, beta)


def multilabel_f(
    truth: np.ndarray, labels: np.ndarray, weights: Weights, average: str, beta: float
) -> float:
    """Of (rows, targets) zeros and ones. Only the ones count, as in scikit-learn."""
    cells = (truth * labels, truth, labels)
    if average == "samples":
        hits, true, predicted = (each.sum(axis=1) for each in cells)
        return mean_f(hits, true, predicted, weights, beta)
    mass = np.ones(len(truth)) if weights is None else weights
    hits, true, predicted = (mass @ each for each in cells)
    shares = {"micro": beta**2 * true + predicted, "macro": None, "weighted": true}[average]
    return mean_f(hits, true, predicted, shares, beta)


def mcc(counts: np.ndarray) -> float:
    true, predicted, total = counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    spread = (total**2 - true @ true) * (total**2 - predicted @ predicted)
    return ratio(counts.trace() * total - true @ predicted, np.sqrt(max(spread, 0)))


def kappa(counts: np.ndarray, power: int = 0) -> float:
    """A mistake costs the distance between the two classes, to this power."""
    distances = np.abs(np.subtract.outer(np.arange(len(counts)), np.arange(len(counts))))
    cost = distances**power * (distances > 0)
    by_chance = (cost * np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() / counts.sum()
    return ratio(by_chance - (cost * counts).sum(), by_chance)


def qwk(counts: np.ndarray) -> float:
    return kappa(counts, power=2)
