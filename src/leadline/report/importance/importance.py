"""Permutation importance: what the score loses when one feature is shuffled among held-out rows."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from leadline.core.errors import UserError
from leadline.features.steps.selection import f_test
from leadline.metrics.task import Task
from leadline.models.matrix import Matrix
from leadline.models.training.fitting import Fitted
from leadline.report.handover import Importance

MAX_ROWS = 20_000
USUAL_ROWS = 2_000
ROWS_OF_RAREST_CLASS = 100
MIN_ROWS = 200
SHUFFLES = 6
MIN_FEATURES = 5
MAX_PASSES = 400
BATCH_CELLS = 4_000_000


@dataclass
class HeldOutFit:
    """A fitted model and rows that it has not seen, in random order."""

    fitted: Fitted
    features: Matrix
    rows: np.ndarray  # The features' rows in train.
    trained_on: np.ndarray | None = None  # By default, all the others.

    def head(self, count: int) -> "HeldOutFit":
        return HeldOutFit(
            self.fitted, self.features.take(slice(count)), self.rows[:count], self.trained_on
        )


def importance_of(fits: list[HeldOutFit], task: Task, affordable: float) -> Importance | None:
    """Predicts at most `affordable` rows: with fewer shuffles, then fewer rows, then features."""
    groups = grouped(dict.fromkeys(name for fit in fits for name in fit.features.columns))
    total, available = len(groups), sum(len(fit.rows) for fit in fits)
    rows = int(min(available, wanted_rows(task), max(affordable / (total + 1), MIN_ROWS)))
    fits = [fit.head(math.ceil(rows / len(fits))) for fit in fits]
    # Each pass scores the rows once, which costs something however cheap the model is.
    passes = (
        min(int(affordable / rows) - 1, MAX_PASSES) if affordable < math.inf else total * SHUFFLES
    )
    if passes < min(total, MIN_FEATURES):
        return None
    if passes < total:
        groups = likeliest(groups, fits[0], task, passes)
    shuffles = min(passes // len(groups), math.ceil(SHUFFLES / len(fits)))
    found = np.vstack([losses(fit, task, list(groups.values()), shuffles) for fit in fits])
    found = found[np.isfinite(found).all(axis=1)]
    if not len(found):
        return None
    means = found.mean(axis=0)
    errors = found.std(axis=0, ddof=1) / np.sqrt(len(found)) if len(found) > 1 else 0 * means
    ranked = sorted(zip(groups, means, errors, strict=True), key=lambda one: -round(one[1], 12))
    by_name = {name: [float(f"{value:.6g}") for value in pair] for name, *pair in ranked}
    return Importance(by_name, total, sum(len(fit.rows) for fit in fits))


def wanted_rows(task: Task) -> float:
    """More where a class is rare, or the sample would hold too few of it to be scored."""
    rarest = 1.0
    for scorer, truth in zip(task.scorers, task.labels.T, strict=True):
        if scorer.target.classifies:
            rarest = min(rarest, np.unique_counts(truth).counts.min() / len(truth))
    return np.clip(ROWS_OF_RAREST_CLASS / rarest, USUAL_ROWS, MAX_ROWS)


def grouped(names: Collection[str]) -> dict[str, list[str]]:
    """A category's one-hot columns move together: one alone would make rows that cannot exist."""
    groups: dict[str, list[str]] = {}
    for name in names:
        stem, sign, _ = name.partition("=")
        groups.setdefault(f"{stem}=*" if sign and stem in names else stem, []).append(name)
    return {(stem if len(own) > 1 else own[0]): own for stem, own in groups.items()}


def likeliest(
    groups: dict[str, list[str]], fit: HeldOutFit, task: Task, most: int
) -> dict[str, list[str]]:
    def strength(name: str) -> float:
        if name not in fit.features.columns:
            return 0.0
        values, labels = fit.features.values(name), task.labels[fit.rows].T
        return max(
            f_test(values, y, s.target)[0] for y, s in zip(labels, task.scorers, strict=True)
        )

    ranked = sorted(groups, key=lambda stem: -max(map(strength, groups[stem])))
    return {stem: groups[stem] for stem in ranked[:most]}


def losses(fit: HeldOutFit, task: Task, groups: list[list[str]], shuffles: int) -> np.ndarray:
    """(shuffles, groups)"""
    random, count = np.random.default_rng(0), len(fit.rows)
    orders = [random.permutation(count) for _ in range(shuffles)]
    changes = [([], np.arange(count)), *((group, order) for order in orders for group in groups)]
    # A call costs some libraries more than its rows do, so many changes go into one.
    together = max(BATCH_CELLS // (count * len(fit.features.columns)), 1)
    scores, score = [], task.plain_scoring(fit.rows, fit.trained_on)
    for start in range(0, len(changes), together):
        batch = changes[start : start + together]
        predictions = np.split(fit.fitted.predict(stacked(fit.features, batch)), len(batch))
        scores += [score_or_nan(score, prediction) for prediction in predictions]
    return task.sign * (scores[0] - np.reshape(scores[1:], (shuffles, -1)))


def score_or_nan(score: Callable[[np.ndarray], float], prediction: np.ndarray) -> float:
    """A user's metric may refuse a sample, or the constant guess of a fit to few rows."""
    try:
        return score(prediction)
    except (UserError, ArithmeticError):
        return math.nan


def stacked(features: Matrix, changes: list[tuple[list[str], np.ndarray]]) -> Matrix:
    """A copy of the rows for each change, with its columns in its order."""
    columns = {}
    for name, column in features.columns.items():
        rows = features.rows
        copies = [rows[order] if name in names else rows for names, order in changes]
        columns[name] = column.take(np.concatenate(copies))
    return Matrix(columns, np.arange(len(features) * len(changes)))
