"""What the metric and the tables imply: the task, and rounding."""

import re
from typing import cast

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leadline.artifacts.tables import Tables
from leadline.config.data import TaskName
from leadline.config.metric import TASKS_BY_INPUT, CustomMetric, traits_of
from leadline.core.errors import UserError
from leadline.data.reading import numbers, words
from leadline.data.reading.cells import Cells

Metric = str | CustomMetric
NEGATION = r"(?i)(no|not|non|neg|negative|normal)([-_ ]|$)"


def find_task(metric: Metric, labelled: Cells, targets: list[str], given: str | None) -> TaskName:
    takes = traits_of(metric).takes
    allowed = ["binary"] if metric == "f1" else TASKS_BY_INPUT[takes]
    name = getattr(metric, "use", metric)
    if given is not None and given not in allowed:
        raise UserError(
            f"--task is {given}, but the metric {name} scores {' or '.join(allowed)} tasks. "
            "Change --task or --metric."
        )
    if given is not None or takes == "value":
        return cast(TaskName, given or "regression")
    most = max(count_classes(labelled, target) for target in targets)
    if most > 2 and metric == "f1":
        raise UserError(
            f"The metric f1 scores two classes, but {labelled.path} has {most}. Correct the "
            "labels, or give --metric f1_macro or f1_micro."
        )
    return "binary" if most <= 2 else "ordinal" if metric == "qwk" else "multiclass"


def count_classes(labelled: Cells, target: str) -> int:
    labels = pc.unique(words.as_words(labelled.columns[target])).drop_null()
    count = len(pc.unique(words.canonical(labels))) if words.is_canonisable(labels) else len(labels)
    values = numbers.cast(labels)
    if count > 20 and values is not None and (values != np.rint(values)).any():
        raise UserError(
            f"The metric scores classes, but '{target}' holds {count:,} different numbers. Give a "
            "--metric such as rmse, another --target, or --task multiclass if they are classes."
        )
    return count


def order_two_classes(labelled: Cells, targets: list[str]) -> list[str] | None:
    """`Fraud` is the positive class beside `Not Fraud`, though it comes first in the alphabet."""
    pairs = {
        frozenset(pc.unique(words.as_words(labelled.columns[name])).drop_null().to_pylist())
        for name in targets
    }
    labels = sorted(pairs.pop(), key=str.casefold)
    is_negative = [bool(re.match(NEGATION, label)) for label in labels]
    return labels[::-1] if not pairs and is_negative == [False, True] else None


def wants_whole_numbers(metric: Metric, tables: Tables, answers: pd.DataFrame) -> bool:
    """Round where train and the sample hold whole numbers, and rounding costs next to nothing.

    A sample of zeros does not prove that fractions are refused, but some sites do refuse them.
    """
    labels = tables.labels[[target.name for target in tables.schema.targets]].to_numpy()
    if traits_of(metric).takes != "value" or answers.empty or (labels != np.rint(labels)).any():
        return False
    if not answers.apply(lambda cells: cells.str.fullmatch(r"-?\d+").all()).all():
        return False
    if metric in ("rmsle", "mape"):
        return bool(np.quantile(np.abs(labels), 0.05) >= 20)
    # The best guess under mae is a median, which is whole anyway.
    return metric == "mae" or bool(labels.std(axis=0).min() >= 10)


def is_long_tailed(metric: Metric, tables: Tables) -> bool:
    targets = tables.schema.targets
    labels = tables.labels[[target.name for target in targets]]
    # A logarithm keeps the median, so under an absolute error a slight tail is reason enough.
    least_skew = 0 if metric in ("mae", "mape") else 0.6
    return not targets[0].classes and ((labels.min() > 0) & (labels.skew() > least_skew)).all()
