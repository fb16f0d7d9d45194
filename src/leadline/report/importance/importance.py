"""Permutation importance: what the score loses when one feature is shuffled among held-out rows."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from leadline.core.errors import UserError
from leadline.features.origins import Origin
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
Group = tuple[str, ...]  # Columns of the model's matrix that are shuffled together.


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


def importance_of(
    fits: list[HeldOutFit],
    task: Task,
    affordable: float,
    origins: dict[str, Origin] | None = None,
    fixed: Sequence[str] = (),
) -> Importance | None:
    """Predicts at most `affordable` rows: with fewer shuffles, then fewer rows, then features."""
    features = grouped(dict.fromkeys(n for f in fits for n in f.features.columns if n not in fixed))
    sources = by_source(features, origins or {})
    columns = {name: sum(map(features.__getitem__, own), ()) for name, own in sources.items()}
    groups = list(dict.fromkeys([*features.values(), *columns.values()]))
    total, available = len(groups), sum(len(fit.rows) for fit in fits)
    rows = int(min(available, wanted_rows(task), max(affordable / (total + 1), MIN_ROWS)))
    fits = [fit.head(math.ceil(rows / len(fits))) for fit in fits]
    # Each pass scores the rows once, which costs something however cheap the model is.
    passes = (
        min(int(affordable / rows) - 1, MAX_PASSES) if affordable < math.inf else total * SHUFFLES
    )
    if passes < min(total, MIN_FEATURES) or not total:
        return None
    if passes < total:
        groups = likeliest(groups, fits[0], task)[:passes]
    # The columns' passes come out of the features'.
    wanted = max(math.ceil(SHUFFLES / len(fits)) * len(features) // total, 1)
    found = np.vstack(
        [losses(fit, task, groups, min(passes // len(groups), wanted)) for fit in fits]
    )
    found = found[np.isfinite(found).all(axis=1)]
    if not len(found):
        return None
    means = found.mean(axis=0)
    errors = found.std(axis=0, ddof=1) / np.sqrt(len(found)) if len(found) > 1 else 0 * means
    results = dict(zip(groups, zip(means, errors, strict=True), strict=True))

    def ranked(named: dict[str, Group]) -> dict[str, list[float]]:
        tried = {name: results[group] for name, group in named.items() if group in results}
        order = sorted(tried, key=lambda name: -round(tried[name][0], 12))
        return {name: [float(f"{value:.6g}") for value in tried[name]] for name in order}

    if not (by_feature := ranked(features)):
        return None
    places = {name: -by_feature[name][0] if name in by_feature else np.inf for name in features}
    sources = {name: sorted(own, key=places.__getitem__) for name, own in sources.items()}
    rows = sum(len(fit.rows) for fit in fits)
    return Importance(by_feature, len(features), rows, ranked(columns), sources, list(fixed))


def wanted_rows(task: Task) -> float:
    """More where a class is rare, or the sample would hold too few of it to be scored."""
    rarest = 1.0
    for scorer, truth in zip(task.scorers, task.labels.T, strict=True):
        if scorer.target.classifies:
            rarest = min(rarest, np.unique_counts(truth).counts.min() / len(truth))
    return np.clip(ROWS_OF_RAREST_CLASS / rarest, USUAL_ROWS, MAX_ROWS)


def grouped(names: Collection[str]) -> dict[str, Group]:
    """A category's one-hot columns move together: one alone would make rows that cannot exist."""
    groups: dict[str, list[str]] = {}
    for name in names:
        stem, sign, _ = name.partition("=")
        groups.setdefault(f"{stem}=*" if sign and stem in names else stem, []).append(name)
    return {(stem if len(own) > 1 else own[0]): tuple(own) for stem, own in groups.items()}


def by_source(features: dict[str, Group], origins: dict[str, Origin]) -> dict[str, list[str]]:
    """The features made from each original column. Nothing, if each is a column as it stands."""
    made: dict[str, list[str]] = {}
    for name, (first, *_) in features.items():
        for source in origins[first].sources if first in origins else [first]:
            made.setdefault(source, []).append(name)
    if all(own == [source] for source, own in made.items()):
        return {}
    # Columns that reach the model through the very same features cannot be told apart.
    alike: dict[Group, list[str]] = {}
    for source, own in made.items():
        alike.setdefault(tuple(own), []).append(source)
    return {", ".join(sources): list(own) for own, sources in alike.items()}


def likeliest(groups: list[Group], fit: HeldOutFit, task: Task) -> list[Group]:
    labels = list(zip(task.labels[fit.rows].T, task.scorers, strict=True))
    strengths = {
        name: max(f_test(fit.features.values(name), y, scorer.target)[0] for y, scorer in labels)
        for name in fit.features.columns
    }
    return sorted(groups, key=lambda group: -max(strengths.get(name, 0) for name in group))


def shuffled(rows: np.ndarray, task: Task, random: np.random.Generator) -> np.ndarray:
    """In random order, but group by group under a metric by group, so that few are cut."""
    rows = random.permutation(rows)
    if task.groups is None:
        return rows
    places = random.permutation(task.groups.max() + 1)
    return rows[np.argsort(places[task.groups[rows]], kind="stable")]


def losses(fit: HeldOutFit, task: Task, groups: list[Group], shuffles: int) -> np.ndarray:
    """(shuffles, groups)"""
    random, count = np.random.default_rng(0), len(fit.rows)
    orders = [random.permutation(count) for _ in range(shuffles)]
    changes = [((), np.arange(count)), *((group, order) for order in orders for group in groups)]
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


def stacked(features: Matrix, changes: list[tuple[Group, np.ndarray]]) -> Matrix:
    """A copy of the rows for each change, with its columns in its order."""
    columns, rows = {}, features.rows
    moved = [(set(names), rows[order]) for names, order in changes]
    for name, column in features.columns.items():
        copies = [reordered if name in names else rows for names, reordered in moved]
        columns[name] = column.take(np.concatenate(copies))
    return Matrix(columns, np.arange(len(features) * len(changes)))
