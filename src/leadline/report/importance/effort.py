"""Rough costs of fitting and predicting, known before either is tried.

They count work, never time, so the report is the same on every machine. A unit is about a
nanosecond on one core, within a factor of three.
"""

import math
from dataclasses import dataclass

from leadline.config.models import BOOSTERS, Estimator, Model
from leadline.metrics.task import Task

# The arguments that count trees, rounds or epochs, and what each kind makes without them.
SIZES = ("n_estimators", "iterations", "num_iterations", "num_boost_round", "num_trees", "epochs")
USUAL_SIZES = {"catboost": 500, "network": 1000, "bagging": 10}
USUAL_SIZE = 100
FORESTS = ("random_forest", "extra_trees")
NETWORKS = ("mlp", "network", "tabm")


@dataclass
class Effort:
    """For training rows of some size."""

    fit: float
    row: float  # To predict one.


def effort_of(model: Model, task: Task, rows: int, columns: int, stopped_at: int | None) -> Effort:
    each = [
        estimator_effort(model, rows, columns, scorer.target.width, stopped_at)
        for scorer in task.scorers
    ]
    refits = (
        1 + bool(model.pseudo_labels) + bool(model.early_stopping and model.early_stopping.refit)
    )
    return Effort(
        model.seeds * refits * sum(effort.fit for effort in each),
        model.seeds * sum(effort.row for effort in each),
    )


def estimator_effort(
    estimator: Estimator, rows: int, columns: int, width: int, stopped_at: int | None = None
) -> Effort:
    kind, cells = estimator.kind, rows * columns
    given = (size for name in SIZES if isinstance(size := estimator.params.get(name), int))
    size = stopped_at or next(given, USUAL_SIZES.get(kind, USUAL_SIZE))
    if members := [estimator_effort(m, rows, columns, width) for m in estimator.members()]:
        copies = size if kind == "bagging" else 1
        return Effort(copies * sum(m.fit for m in members), copies * sum(m.row for m in members))
    if kind in FORESTS:
        return Effort(size * (600_000 + 100 * cells), size * (80 + width))
    if kind in BOOSTERS:
        growing, walking = (3, 10) if kind == "catboost" else (1, 40)
        tree = growing * (80_000 + 20_000 * columns + 10 * cells)
        base = Effort(0, 0)
        if estimator.boost_from:
            base = estimator_effort(estimator.boost_from, rows, columns, width)
        return Effort(base.fit + size * width * tree, base.row + size * width * walking)
    if kind in NETWORKS:
        return Effort(size * (1e6 + 1e4 * rows), 100 * columns + (3e4 if kind == "tabm" else 2e3))
    if "." in kind:
        # Nothing is known of a user's estimator, so it is not fitted again unasked.
        return Effort(math.inf, 1e4 * width)
    linear = Effort(5e6 + cells * (500 + 50 * width), columns * (15 + width / 3))
    return {
        "svc": Effort(2e6 + rows**2 * (10 + columns / 2), rows * (10 + columns)),
        "knn": Effort(5e6 + rows**2 * (3 + columns / 10), rows * (3 + columns / 10)),
        "kernel": Effort(7e8 + 1e5 * rows, 2e4),
        "logistic": Effort(linear.fit * min(width, 5), linear.row),
    }.get(kind, linear)
