"""Metrics of how well rows, or a row's labels, are put in order."""

from collections.abc import Callable
from functools import partial

import numpy as np

from leadline.metrics.formulas import SMALLEST_PROBABILITY, Weights, mean


def hits_above(
    positive: np.ndarray, scores: np.ndarray, weights: Weights
) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives at each distinct threshold, from the highest score down."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    mass = np.ones(len(order)) if weights is None else weights[order]
    return np.cumsum(mass * positive[order])[ends], np.cumsum(mass * ~positive[order])[ends]


def pooled_roc(
    positive: np.ndarray, scores: np.ndarray, weights: Weights
) -> tuple[np.ndarray, np.ndarray] | None:
    """False and true positive rates over all the cells of (rows, columns), if both can occur."""
    weights = None if weights is None else np.repeat(weights, scores.shape[1])
    true, false = hits_above(positive.ravel(), scores.ravel(), weights)
    if not (true[-1] and false[-1]):
        return None
    return np.append(0, false / false[-1]), np.append(0, true / true[-1])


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


auc = partial(mean_area, area_under_roc)
average_precision = partial(mean_area, area_under_precision)


def gini(truth: np.ndarray, scores: np.ndarray, weights: Weights) -> float:
    """The area over the Lorenz curve, as a share of the best possible: 2 AUC - 1 for classes."""
    best = covariance(truth, mid_ranks(truth, weights), weights)
    found = covariance(truth, mid_ranks(scores.ravel(), weights), weights)
    return found / best if np.ptp(truth) and best > 0 else np.nan


def mid_ranks(values: np.ndarray, weights: Weights) -> np.ndarray:
    """The weight below each value, plus half of that at it. SciPy's ranks take no weights."""
    levels = np.unique(values, return_inverse=True)[1]
    mass = np.bincount(levels, weights)
    return (np.cumsum(mass) - mass / 2)[levels]


def covariance(first: np.ndarray, second: np.ndarray, weights: Weights) -> float:
    return mean((first - mean(first, weights)) * (second - mean(second, weights)), weights)


def pearson(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    """A constant prediction scores 0, not NaN, or leaving a fold or a group out would reward it."""
    if not np.ptp(truth):
        return np.nan
    spread = covariance(truth, truth, weights) * covariance(values, values, weights)
    return covariance(truth, values, weights) / spread**0.5 if np.ptp(values) and spread else 0.0


def spearman(truth: np.ndarray, values: np.ndarray, weights: Weights) -> float:
    return pearson(mid_ranks(truth, weights), mid_ranks(values, weights), weights)


def concordance(
    truth: np.ndarray, values: np.ndarray, weights: Weights, events: np.ndarray | None = None
) -> float:
    """Harrell's C: the share of pairs in the right order, of those whose order is known.

    A row with no event was censored: its true value is known only to be larger.
    """
    mass = np.ones(len(truth)) if weights is None else weights
    happened = np.ones(len(truth), bool) if events is None else events == 1
    times = 2 * np.unique(truth, return_inverse=True)[1] + ~happened
    ranks, right, pairs = np.unique(values, return_inverse=True)[1], 0.0, 0.0
    order = np.argsort(times)
    # As in a merge sort, each pair is counted at the highest bit in which its times differ.
    for bit in range(int(times.max()).bit_length()):
        starts = (times >> bit + 1) * len(truth)
        # The last bit's order leaves sorted runs, which a stable sort merges quickly.
        order = order[np.argsort((starts + ranks)[order], kind="stable")]
        is_late = (times[order] >> bit & 1) == 1
        late, early = order[is_late], order[~is_late & happened[order]]
        start, key = starts[early], starts[early] + ranks[early]
        below, keys = np.append(0, np.cumsum(mass[late])), starts[late] + ranks[late]
        edges = [start, key, key + 1, start + len(truth)]
        first, under, up_to, last = below[np.searchsorted(keys, edges)]
        right += mass[early] @ (last - (under + up_to) / 2)
        pairs += mass[early] @ (last - first)
    return float(right / pairs) if pairs else np.nan


def concordance_of_risks(
    truth: np.ndarray, risks: np.ndarray, weights: Weights, events: np.ndarray | None = None
) -> float:
    return concordance(truth, -risks, weights, events)


def discounts(count: int, k: float) -> np.ndarray:
    places = np.arange(1, count + 1)
    return (places <= k) / np.log2(places + 1)


def map_of_labels(truth: np.ndarray, ranked: np.ndarray, weights: Weights, k: float) -> float:
    return mean((ranked == truth[:, None]) @ (1 / np.arange(1, ranked.shape[1] + 1)), weights)


def ndcg_of_labels(truth: np.ndarray, ranked: np.ndarray, weights: Weights, k: float) -> float:
    return mean((ranked == truth[:, None]) @ discounts(ranked.shape[1], k), weights)


def map_of_query(truth: np.ndarray, scores: np.ndarray, weights: Weights, k: float) -> float:
    """Rows above 0 are relevant. Ties go against them, since files often list them first."""
    hits = (truth > 0)[np.lexsort((truth, -scores.ravel()))][: int(k)]
    precisions = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return float(hits @ precisions / min((truth > 0).sum(), k)) if truth.max() > 0 else np.nan


def ndcg_of_query(truth: np.ndarray, scores: np.ndarray, weights: Weights, k: float) -> float:
    """As scikit-learn's, which takes a millisecond a query: tied rows share their gains."""
    _, levels, sizes = np.unique(-scores.ravel(), return_inverse=True, return_counts=True)
    gains, worth = np.repeat(np.bincount(levels, truth) / sizes, sizes), discounts(len(truth), k)
    best = np.sort(truth)[::-1] @ worth
    return float(gains @ worth / best) if best > 0 else np.nan
