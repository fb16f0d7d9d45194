"""Rough costs of fitting and predicting, known before either is tried.

They count work, never time, so the report is the same on every machine. A unit is about a
nanosecond on one core.
"""

import math
from dataclasses import dataclass

from leadline.settings.models import Estimator, Model
from leadline.task.task import Task

# The arguments that count trees, rounds or epochs, and what each kind makes without them.
SIZES = ("n_estimators", "iterations", "num_iterations", "num_boost_round", "num_trees", "epochs")
USUAL_SIZES = {"catboost": 500, "network": 1000, "bagging": 10}
USUAL_SIZE = 100
FORESTS = ("random_forest", "extra_trees")
BOOSTERS = ("xgboost", "lightgbm", "catboost")
NETWORKS = ("mlp", "network", "tabm")
PAIRWISE = ("svc", "knn", "kernel")


@dataclass
class Effort:
    """For training rows of some size."""

    fit: float
    row: float  # To predict one.


def effort_of(model: Model, task: Task, rows: int, columns: int, stopped_at: int | None) -> Effort:
    each = [
        estimator_effort(model, rows, columns, goal.target.width, stopped_at) for goal in task.goals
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
        return Effort(size * (600_000 + 100 * cells), size * (80 + 4 * width))
    if kind in BOOSTERS:
        tree = 10 if kind == "catboost" else 40
        return Effort(size * width * (120_000 + 20_000 * columns + 10 * cells), size * width * tree)
    if kind in NETWORKS:
        return Effort(size * (1_000_000 + 10_000 * rows), 20_000 + 100 * columns)
    if kind in PAIRWISE:
        compared = min(rows, 1000) if kind == "kernel" else rows
        return Effort(2_000_000 + rows * compared * (20 + columns), compared * (10 + columns / 2))
    if "." in kind:
        # Nothing is known of a user's estimator, so it is not fitted again unasked.
        return Effort(math.inf, 10_000 * width)
    passes = 20 if kind == "splines" else 1
    return Effort(3_000_000 + 200 * passes * cells * width, passes * columns * (10 + width))
