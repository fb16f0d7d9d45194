"""The targets that the `data` section describes: a column each, or several to a column, or one."""

import re
from dataclasses import replace

from leadline.config.data import Data
from leadline.core.errors import UserError
from leadline.data.reading import words
from leadline.data.reading.conversion import Converter
from leadline.data.reading.items import split_items
from leadline.data.reading.labels import ONE_HOT, find_target
from leadline.data.reading.limits import MAX_LISTED_LABELS
from leadline.metrics.target import Target

ABSENT = "(absent)"


def find_targets(file: Converter, names: list[str], data: Data) -> list[Target]:
    if data.one_hot:
        prefixes = {re.split("[-_. =]", name)[0] for name in names}
        name = prefixes.pop() if len(prefixes) == 1 else ""
        name = name if name and name not in file.cells.columns else "(class)"
        return [Target(name, data.task, data.classes or names, column=ONE_HOT)]
    if data.label_separator:
        return listed_targets(file, names[0], data.label_separator)
    targets = [find_target(file, name, data.task, data.classes) for name in names]
    return [
        replace(target, name=f"{target.name}_q{quantile:g}", quantile=quantile, column=target.name)
        for target in targets
        for quantile in sorted(data.quantiles)
    ] or targets


def listed_targets(file: Converter, name: str, separator: str) -> list[Target]:
    """A binary target for each label."""
    items = split_items(words.to_series(words.as_words(file.cells.columns[name])), separator)
    labels = sorted(
        items.unique(), key=lambda label: label.zfill(20) if label.isdecimal() else label
    )
    if not 1 < len(labels) <= MAX_LISTED_LABELS:
        raise UserError(
            f"{file.cells.path}, column '{name}' lists {len(labels):,} different labels between "
            f"{separator!r}. leadline trains a model for each, and takes 2 to {MAX_LISTED_LABELS}. "
            "Correct data.label_separator, or keep the commonest labels."
        )
    return [
        Target(f"{name}={label}", "binary", [ABSENT, label], column=name, separator=separator)
        for label in labels
    ]
