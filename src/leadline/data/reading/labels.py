"""Targets and weights as numbers."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import TaskName
from leadline.core.errors import UserError, listing
from leadline.core.names import plain
from leadline.data.reading import numbers, quantities, words
from leadline.data.reading.cells import Cells, Column, as_mask, first_cell, name_rows
from leadline.data.reading.conversion import Converter
from leadline.data.reading.items import split_items
from leadline.data.reading.limits import MAX_CLASSES
from leadline.data.reading.weights import check_weights
from leadline.metrics.target import Target

# The `column` of a target that has a column of 0 and 1 for each class.
ONE_HOT = "(one-hot)"


def find_target(file: Converter, name: str, task: TaskName, order: list[str] | None) -> Target:
    if task == "regression":
        return Target(name, task)
    place = f"{file.cells.path}, column '{name}'"
    # In order of first appearance, so that a class keeps its first spelling.
    spellings = pc.unique(filled_labels(file, name))
    if len(spellings) > MAX_CLASSES:
        raise UserError(
            f"{place} has {len(spellings):,} different labels, and leadline's limit is "
            f"{MAX_CLASSES:,} classes. If they are continuous, use the regression task and a "
            "metric such as rmse."
        )
    by_key: dict[str, str] = {}
    for key, spelling in zip(keys(spellings, spellings), spellings, strict=True):
        by_key.setdefault(key.as_py(), spelling.as_py())
    if order is None:
        classes = sort_classes(file, name, list(by_key.values()), task)
    else:
        wanted = keys(pa.array(order, pa.string()), spellings).to_pylist()
        if len(set(wanted)) < len(wanted):
            raise UserError(f"data.classes names a class twice: {listing(order)}. Remove one.")
        classes = [by_key.get(key, label) for key, label in zip(wanted, order, strict=True)]
    if len(by_key) < 2:
        raise UserError(
            f"{place} has the label '{spellings[0]}' in every row, so there is nothing to learn. "
            "Correct data.target or the file."
        )
    if task == "binary" and len(classes) != 2:
        raise UserError(
            f"data.task is binary, but {place} has {len(classes)} classes: {listing(classes)}. "
            "Correct the odd labels, or change data.task."
        )
    return Target(name, task, classes)


def keys(labels: Column, classes: Column) -> Column:
    """What labels are compared by: among truths or whole numbers, `1.0` is the class `1`."""
    return words.canonical(labels) if words.is_canonisable(classes) else labels


def filled_labels(file: Converter, name: str) -> Column:
    labels = words.as_words(file.cells.columns[name])
    refuse_blanks(file, name, as_mask(labels.is_null()))
    return labels


def refuse_blanks(file: Converter, name: str, is_blank: np.ndarray) -> None:
    if is_blank.any():
        raise UserError(
            f"{file.cells.path} has no value for '{name}' in {name_rows(is_blank)}. Fill in or "
            "remove those rows."
        )


def sort_classes(file: Converter, name: str, classes: list[str], task: TaskName) -> list[str]:
    parsed = numbers.parse_numbers(pa.chunked_array([classes]), file.decimal)
    is_number = ~np.isnan(parsed.values)
    if is_number.all():
        return [label for _, label in sorted(zip(parsed.values, classes, strict=True))]
    if is_number.sum() > 1 and not parsed.unparsable.any():
        labels = filled_labels(file, name)
        is_marker = as_mask(numbers.without_missing(labels).is_null())
        raise UserError(
            f"{file.cells.path} has {first_cell(labels, is_marker)} for '{name}' in "
            f"{name_rows(is_marker)}, among labels that are numbers. Fill in or remove those "
            "rows, or if it is a class, list all of them in data.classes."
        )
    by_plain = {plain(label): label for label in classes}
    for label in classes:
        if len(label) > 1 and by_plain[plain(label)] != label:
            raise UserError(
                f"{file.cells.path} has both '{label}' and '{by_plain[plain(label)]}' for "
                f"'{name}'. Spell them one way, or if they differ, list all the classes in "
                "data.classes."
            )
    if task == "ordinal" and len(classes) > 2:
        raise UserError(
            f"The labels of '{name}' are ordered, but are not numbers: {listing(sorted(classes))}. "
            "List them from lowest to highest in data.classes."
        )
    return sorted(classes, key=lambda label: (label.casefold(), label))


def label_columns(targets: list[Target]) -> list[str]:
    """The columns of a file that the targets are read from."""
    columns = (
        target.classes if target.column == ONE_HOT else [target.column or target.name]
        for target in targets
    )
    return list(dict.fromkeys(name for names in columns for name in names))


def encode_labels(file: Converter, targets: list[Target], weight: str | None) -> pd.DataFrame:
    if separator := targets[0].separator:
        cells = words.to_series(words.as_words(file.cells.columns[str(targets[0].column)]))
        items, rows = split_items(cells, separator), np.arange(len(cells))
        labels = {t.name: np.isin(rows, items.index[items == t.classes[1]]) * 1.0 for t in targets}
    else:
        labels = {target.name: labels_of(file, target) for target in targets}
    if weight is not None:
        labels[weight] = continuous_values(file, weight)
        check_weights(labels[weight], weight, file.cells.path)
    return pd.DataFrame(labels)


def labels_of(file: Converter, target: Target) -> np.ndarray:
    if target.column == ONE_HOT:
        return one_hot_codes(file, target.classes)
    if target.classes:
        return class_codes(file, target)
    return continuous_values(file, target.column or target.name)


def as_binary(column: Column) -> np.ndarray:
    """1 and 0 for truths however they are spelled, and NaN for any other cell."""
    spelled = pc.ascii_lower(words.canonical(words.as_words(column)))
    found = pc.index_in(spelled, pa.array(words.NO_AND_YES))
    return found.cast(pa.float64()).to_numpy(zero_copy_only=False) % 2


def are_one_hot(cells: Cells, names: list[str]) -> bool:
    return len(names) > 1 and bool(
        np.all(sum(as_binary(cells.columns[name]) for name in names) == 1)
    )


def one_hot_codes(file: Converter, names: list[str]) -> np.ndarray:
    found = [file.cells.find(name, "which data.classes names") for name in names]
    one_hot = np.stack([as_binary(file.cells.columns[name]) for name in found], axis=1)
    if (is_wrong := one_hot.sum(axis=1) != 1).any():
        raise UserError(
            f"{file.cells.path} should have a single 1 among {listing(names, 5)}, but has not in "
            f"{name_rows(is_wrong)}. Correct those rows, or if a row can have several labels, "
            "remove data.one_hot and set data.task to binary."
        )
    return one_hot.argmax(axis=1).astype(np.float64)


def class_codes(file: Converter, target: Target) -> np.ndarray:
    labels, classes = filled_labels(file, target.name), pa.array(target.classes)
    distinct = pc.unique(labels)
    codes = pc.index_in(keys(distinct, classes), keys(classes, classes))
    codes = codes.take(pc.index_in(labels, distinct))
    if (is_unknown := as_mask(codes.is_null())).any():
        raise UserError(
            f"{file.cells.path} has {first_cell(labels, is_unknown)} for '{target.name}' in "
            f"{name_rows(is_unknown)}, but the classes are {listing(target.classes)}. Correct the "
            "label, or list it in data.classes."
        )
    return codes.to_numpy().astype(np.float64)


def continuous_values(file: Converter, name: str) -> np.ndarray:
    parsed = file.parse(name, "number")
    if parsed.unparsable.any() and (unit := quantities.find_only_unit(file.cells.columns[name])):
        file.spelling.units[name] = unit
        parsed = file.parse(name, "number")
    if (is_wrong := parsed.unparsable | np.isinf(parsed.values)).any():
        raise UserError(
            f"{file.cells.path} has {first_cell(file.cells.columns[name], is_wrong)} for '{name}' "
            f"in {name_rows(is_wrong)}, where a finite number is needed. Write those rows as "
            "plain numbers in one unit, or correct the task and metric if the column holds classes."
        )
    refuse_blanks(file, name, np.isnan(parsed.values))
    return file.accept(name, "number", parsed)
