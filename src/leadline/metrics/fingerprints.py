"""What two scores must share to be comparable, beyond the metric's name, the labels and folds."""

import ast
import contextlib
import hashlib
import inspect
import textwrap
from collections.abc import Iterable

import numpy as np

from leadline.core.errors import UserError
from leadline.core.imports import import_object
from leadline.metrics.losses import indicators
from leadline.metrics.task import Task
from leadline.metrics.truth import Truth

MAX_PROBED = 10_000


def fingerprints(task: Task, truths: list[Truth]) -> dict[str, str]:
    """Each is named as a message names it. Those that do not apply are left out."""
    scales = [np.asarray(truth.scales) for truth in truths if task.metric.reads_series]
    weights, groups = truths[0].weights, truths[0].groups
    parts = {
        "row weights": [] if weights is None or (weights == 1).all() else [weights],
        "metric's groups": [] if groups is None else [groups, *scales],
        "metric's columns": list(truths[0].columns.values()),
        "metric's versions": behaviour(task, truths) if task.metric.is_custom else [],
    }
    return {name: digest(arrays) for name, arrays in parts.items() if arrays}


def digest(arrays: Iterable[np.ndarray]) -> str:
    found = hashlib.sha256()
    for array in arrays:
        found.update(repr(array.tolist()).encode() if array.dtype == object else array.tobytes())
    return found.hexdigest()[:16]


def behaviour(task: Task, truths: list[Truth]) -> list[np.ndarray]:
    """A user's function without its comments, and what it gives for some made-up predictions.

    The scores notice an edit to its helpers or constants. A hash of its file would too, but
    that file often holds the user's feature steps as well.
    """
    found, scorer, truth = [], task.scorers[0], truths[0].take(slice(MAX_PROBED))
    with contextlib.suppress(OSError, TypeError, SyntaxError):  # Not every callable has a source.
        source = inspect.getsource(import_object(task.metric.formula))
        found.append(ast.unparse(ast.parse(textwrap.dedent(source))))
    ideal = indicators(scorer.to_working_scale(truth.labels), scorer.target.width)
    random, rule = np.random.RandomState(0), scorer.plain_rule(truth)
    for power in (0.5, 3):
        wrong = random.uniform(size=(len(ideal), 1)) ** power
        prediction = (1 - wrong) * ideal + wrong * (random.permutation(ideal) + ideal.mean(0)) / 2
        with contextlib.suppress(UserError, ArithmeticError):
            found.append(f"{scorer.score(truth, scorer.answer(prediction, rule)):.7g}")
    return [np.array(found, object)]
