"""Automatic features, as ordinary steps."""

from collections.abc import Iterator
from math import comb

from leadline.config.recipes import StepSpec
from leadline.core.names import as_list
from leadline.features.step import MAX_CLASS_COLUMNS
from leadline.project.survey.result import Survey

# Steps, each with the comment that goes above it.
Commented = list[tuple[StepSpec, str]]

# Past this many values, a value's frequency is predictive.
MANY_LEVELS = 24
# Past this many, models learn more from a value's mean target than from the value.
VERY_MANY_LEVELS = 200
MAX_PAIRED = 5
MAX_COMPARED_TEXTS = 3
# Bounds the columns that target encoding adds, which is a column a class for each category.
MAX_ENCODED_CELLS = 60_000_000


def automatic_steps(found: Survey) -> Commented:
    steps: Commented = []
    ids, parts = as_list(found.data.id), []
    for column, (separator, count) in found.codes.items():
        into = [f"{column}_part{number + 1}" for number in range(count)]
        split = {"column": column, "separator": separator, "into": into}
        steps.append(({"split": split}, "Split a compound code into its parts."))
        parts += into
    if dates := named(found, "date"):
        steps.append(({"date_parts": dates}, "Year, month, day, weekday and hour."))
    texts = named(found, "text")
    if len(prose := [name for name in texts if name not in found.side_tables.bags]) > 1:
        steps.append(({"similarity": prose[:MAX_COMPARED_TEXTS]}, "How much these texts overlap."))
    steps += [({"tfidf": name}, "Reduce a text to its length and 32 topics.") for name in texts]
    for name, separator in found.lists.items():
        items = {"column": name, "separator": separator}
        steps.append(({"items": items}, "A one-hot column for each common item."))

    lone_id = [name for name in ids if len(ids) == 1 and found.columns.get(name, "date") != "date"]
    high_cardinality = [
        n for n, levels in found.levels.items() if levels > MANY_LEVELS and n not in lone_id
    ]
    # A value that hardly ever repeats has no mean to learn.
    unique = [name for name in high_cardinality if found.levels[name] > 0.9 * found.train_rows]
    repeating = [name for name in high_cardinality if name not in unique]
    if counted := repeating + parts:
        steps.append(({"count": counted}, "Frequency encoding: how often each value occurs."))
    steps += encoding_steps(found, worth_encoding(found, repeating))
    if (dropped := lone_id + unique) and len(dropped) < len(found.columns) + len(parts):
        steps.append(({"drop": dropped}, "Identifiers: nearly every row has its own value."))
    return steps


def affordable_encodings(found: Survey) -> int:
    outputs = min(found.class_count, MAX_CLASS_COLUMNS) if found.data.task == "multiclass" else 1
    return MAX_ENCODED_CELLS // (found.train_rows * outputs)


def worth_encoding(found: Survey, names: list[str]) -> list[str]:
    """The categories with the most values first."""
    large = [name for name in names if found.levels[name] > VERY_MANY_LEVELS]
    return sorted(large, key=lambda name: -found.levels[name])[: affordable_encodings(found)]


def encoding_steps(found: Survey, names: list[str]) -> Iterator[tuple[StepSpec, str]]:
    if not names:
        return
    comment = "Target encoding: each value's mean target, computed out of fold."
    yield {"target_encode": names}, comment
    paired = names[:MAX_PAIRED]
    if 0 < comb(len(paired), 2) <= affordable_encodings(found) - len(names):
        # Trees seldom find these by themselves: few rows are left after one such column's splits.
        yield (
            {"count": {"columns": paired, "pairs": True}},
            "Both encodings for each pair of these.",
        )
        yield {"target_encode": {"columns": paired, "pairs": True}}, ""
    yield {"drop": names}, "A model that saw both a column and its encoding would overfit."


def named(found: Survey, kind: str) -> list[str]:
    return [name for name, its_kind in found.columns.items() if its_kind == kind]
