"""What the metric and the labels imply: the task, the targets' form, and rounding."""

import re
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leadline.artifacts.tables import Tables
from leadline.config.built_in_metrics import Metric
from leadline.core.errors import UserError
from leadline.data.reading import numbers, words
from leadline.data.reading.cells import Cells
from leadline.data.reading.formats import text_frame
from leadline.data.reading.header import name_words
from leadline.data.reading.items import SEPARATORS, WEAK_SEPARATORS, find_separator, split_items
from leadline.data.reading.labels import are_one_hot
from leadline.data.submission.form import class_columns, quantile_in
from leadline.data.submission.long_form import long_forms
from leadline.project.survey.options import Options

NEGATION = r"(no|not|non|neg|negative|normal|nein|nee|nej|nie|não|нет|否)([-_ ]|$)"
# What competitions ask about, where the other class is no negation of it.
EVENTS = r"accepted|approved|attrited|cancel|charged off|churn|default|fraud"
EVENT_FLAGS = {"event", "observed", "status", "death", "dead", "died", "efs"}


def find_task(
    metric: Metric, labelled: Cells, targets: list[str], sample: Cells | None, options: Options
) -> dict[str, Any]:
    """The keys of `data` that say what the targets are."""
    if options.task and options.task not in metric.tasks:
        raise UserError(
            f"--task is {options.task}, but the metric {metric.name} scores "
            f"{' or '.join(metric.tasks)} tasks. Change --task or --metric."
        )
    if options.task == "regression" or metric.tasks == ("regression",):
        quantiles = list(options.quantiles) or find_quantiles(metric, targets, sample)
        return {"task": "regression", "quantiles": quantiles}
    may_list = len(targets) == 1 and options.task in (None, "binary")
    if separator := options.label_separator or (
        may_list and find_label_separator(metric, labelled, targets[0], sample)
    ):
        return {"task": "binary", "label_separator": separator}
    is_one_hot = options.one_hot or (
        "regression" not in metric.tasks
        and options.task != "binary"
        and are_one_hot(labelled, targets)
    )
    if options.task:
        task: str | None = options.task
    else:
        count = (
            len(targets) if is_one_hot else max(count_classes(metric, labelled, t) for t in targets)
        )
        if (task := metric.task_for(count)) is None:
            raise UserError(
                f"The metric {metric.name} scores two classes, but {labelled.path} has {count}. "
                "Correct the labels, or give a --metric such as f1_macro or f2_macro."
            )
    classes = order_two_classes(labelled, targets) if task == "binary" and not is_one_hot else None
    return {"task": task, "one_hot": is_one_hot, "classes": classes}


def find_quantiles(metric: Metric, targets: list[str], sample: Cells | None) -> list[float]:
    """Those that the sample has a column or a row for, if the metric leaves the quantile open."""
    if metric.loss.objective != "quantile" or metric.argument or sample is None:
        return []
    names = list(sample.columns)[1:]
    if len(names) == len(targets) == 1 and re.match(r"(?i)(q|quantile|p)_?[\d.]+$", names[0]):
        return [] if names == targets else list(filter(None, map(quantile_in, names)))
    keys = ([*form.keys.unique()] for form in long_forms(text_frame(sample)))
    for found in chain([names], keys):
        known = sorted({quantile for name in found if (quantile := quantile_in(name, targets))})
        if len(known) > 1 and (found is names or len(known) * len(targets) == len(found) < 100):
            return known
    if len(names) > len(targets) and any(re.search("(?i)lo|up", name) for name in names):
        raise UserError(
            f"The sample submission has {', '.join(names[:6])}, which do not show their quantiles. "
            "Give each with --quantiles, as in: --quantiles 0.05 --quantiles 0.95"
        )
    return []


def find_label_separator(
    metric: Metric, labelled: Cells, target: str, sample: Cells | None
) -> str | None:
    """Whether cells list several labels. Accuracy takes each whole cell as a class."""
    labels = pc.unique(words.as_words(labelled.columns[target])).drop_null()
    if metric.name == "accuracy" or numbers.cast(labels) is not None:
        return None
    cells = words.to_series(labels).head(50_000)
    if sample and class_columns(target, list(cells), list(sample.columns)):
        return None
    separator = find_separator(cells)
    if separator is None and metric.average == "samples":
        # Few combinations prove little, but this metric is made for lists.
        marks = (
            m for m in SEPARATORS + WEAK_SEPARATORS if cells.str.contains(m, regex=False).any()
        )
        separator = next((m for m in marks if split_items(cells, m).isin(cells).all()), None)
    if separator is None or split_items(cells, separator).nunique() >= len(cells):
        return None
    if metric.takes == "ranking":
        raise UserError(
            f"'{target}' lists several labels in a cell, and {metric.name} scores one true label "
            "a row. Give a --metric such as f1_samples, or --task multiclass if each cell is one."
        )
    # The submission's lists are spaced as train's are.
    is_spaced = separator in (",", ";") and not cells.str.contains(f"{separator}[^ ]").any()
    return f"{separator} " if is_spaced else separator


def count_classes(metric: Metric, labelled: Cells, target: str) -> int:
    labels = pc.unique(words.as_words(labelled.columns[target])).drop_null()
    count = len(pc.unique(words.canonical(labels))) if words.is_canonisable(labels) else len(labels)
    values = None if "regression" in metric.tasks else numbers.cast(labels)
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
    if pairs or len(labels) != 2:
        return None
    asked = EVENTS + "".join(f"|{word}" for word in name_words(targets[0]) if len(word) > 3)

    def leaning(label: str, other: str) -> int:
        if re.match(NEGATION, label) or re.fullmatch(f"(un|in|dis|non){re.escape(other)}", label):
            return -1
        return bool(re.match(asked, label))

    first, second = map(str.casefold, labels)
    return labels[::-1] if leaning(first, second) > leaning(second, first) else None


def find_event(tables: Tables) -> str | None:
    """The column that is 1 where a survival time was seen to end, and 0 where it was censored."""
    named = [
        name
        for name, values in tables.train.items()
        if name not in tables.test and is_named_as_event(str(name)) and set(values) == {0, 1}
    ]
    return str(named[0]) if len(named) == 1 else None


def is_named_as_event(name: str) -> bool:
    return not EVENT_FLAGS.isdisjoint(words := name_words(name)) and "time" not in words


def wants_whole_numbers(metric: Metric, tables: Tables, answers: pd.DataFrame) -> bool:
    """Round where train and the sample hold whole numbers, and rounding costs next to nothing.

    A sample of zeros does not prove that fractions are refused, but some sites do refuse them.
    """
    labels = tables.target_labels.to_numpy()
    if metric.takes != "value" or metric.reads_order_only or metric.loss.objective == "poisson":
        return False
    if answers.empty or (labels != np.rint(labels)).any():
        return False
    if not answers.apply(lambda cells: cells.str.fullmatch(r"-?\d+").all()).all():
        return False
    if metric.loss.scale or metric.loss.relative_to == "truth":
        return bool(np.quantile(np.abs(labels), 0.05) >= 20)
    # The best guess under an absolute error is a median, which is whole anyway.
    return metric.loss.objective == "absolute" or bool(labels.std(axis=0).min() >= 10)


def is_long_tailed(metric: Metric, tables: Tables) -> bool:
    targets, labels = tables.schema.targets, tables.target_labels
    # A logarithm keeps the median, so under an absolute error a slight tail is reason enough.
    least_skew = 0 if metric.loss.objective == "absolute" else 0.6
    return not targets[0].classes and ((labels.min() > 0) & (labels.skew() > least_skew)).all()
