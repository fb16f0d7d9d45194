"""Which columns are the ids, and which the targets."""

import re
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.core.errors import UserError, listing, suggest
from leadline.core.names import match_column, plain
from leadline.data.reading.cells import Cells, Column, as_mask, as_text, loose
from leadline.data.reading.formats import text_frame
from leadline.data.reading.header import is_saved_index, name_words
from leadline.data.reading.ids import is_unique, joined, locate
from leadline.data.reading.labels import are_one_hot, as_binary
from leadline.data.reading.limits import MAX_CLASSES
from leadline.data.reading.numbers import without_missing
from leadline.data.reading.sources import stack
from leadline.data.submission.form import class_columns, words
from leadline.data.submission.rows import ID_SEPARATORS, id_column

ID_WORDS = {"id", "uid", "uuid", "guid", "uniqueid", "index", "idx", "key", "identifier"}
TARGET_NAMES = {"target", "label", "labels", "class", "y", "outcome", "response"}


def given_columns(names: list[str], cells: Cells, option: str) -> list[str]:
    found = [match_column(name, cells.columns) for name in names]
    for name, column in zip(names, found, strict=True):
        if column is None:
            raise UserError(
                f"{option} is '{name}', but {cells.path} has no such column. "
                + suggest(name, cells.columns)
            )
    return list(dict.fromkeys(map(str, found)))


def find_ids(
    train: Cells, test: Cells, sample: Cells | None, labels: Cells | None, answers: list[str]
) -> list[str]:
    """The sample decides. Without one, the labels' file does, or else a column's name."""
    for other in (sample, labels):
        if other is None:
            continue
        shared = [match_column(name, test.columns) for name in other.columns]
        ids = [name for name in shared if name and not match_column(name, answers)]
        if other.path == test.path:  # The sample stands in for test.
            ids = [name for name in ids if name in train.columns]
        if named := [name for name in ids if not is_saved_index(name)] or ids:
            return named
        if other is sample and len(other.columns) > 1:
            head = text_frame(other).head(200)
            wanted = head[[id_column(head)]]
            ids = ids_by_value(test, wanted)
            if not ids and other.rows > test.rows:
                ids = ids_in_longer_sample(train, test, wanted)
            if ids or numbers_rows(wanted):
                return ids
    # In the first column, a name in one case, such as `passengerid`, counts too.
    leading = [name for name in test.columns if not is_saved_index(name)][:1]
    named = [name for name in test.columns if is_named_as_row_id(name) and name not in answers]
    named += [name for name in leading if plain(name).endswith("id") or not test.has_header]
    named.sort(key=lambda name: len(name_words(name)) > 1)
    return next(([name] for name in named if identifies(test, name)), [])


def numbers_rows(ids: pd.DataFrame) -> bool:
    typed = list(ids.iloc[:, 0])
    return any(typed == list(map(str, range(first, first + len(typed)))) for first in (0, 1))


def is_named_as_row_id(name: str) -> bool:
    words = name_words(name)
    return bool(words) and (words[-1] in ID_WORDS or words[0] == "id")


def identifies(cells: Cells, name: str) -> bool:
    ids = text_frame(cells, [name])
    is_fraction = ids[name].head(1_000).str.fullmatch(r"-?\d*\.\d*[1-9]\d*")
    return is_unique(ids) and not (ids[name] == "").any() and not is_fraction.any()


def ids_by_value(test: Cells, wanted: pd.DataFrame) -> list[str]:
    """The test column that holds the sample's ids under another name, or those that spell them."""
    if wanted.empty:
        return []
    first = wanted.iloc[0, 0]
    for name in test.columns:
        column = text_frame(test, [name])
        if (locate(wanted, column) >= 0).all() and is_unique(column):
            return [name]
    for separator in ID_SEPARATORS:
        parts = first.split(separator)
        if not 2 <= len(parts) <= 4:
            continue
        holders = [
            name
            for name, cells in test.columns.items()
            if pc.any(pc.is_in(as_text(cells), pa.array(parts))).as_py()
        ]
        for names in permutations(holders[:6], len(parts)):
            ids = text_frame(test, list(names))
            spelled = pd.DataFrame({"id": joined(ids, separator).to_pandas()})
            if (locate(wanted, spelled) >= 0).all() and is_unique(spelled):
                return list(names)
    return []


def ids_in_longer_sample(train: Cells, test: Cells, wanted: pd.DataFrame) -> list[str]:
    """The sample may list train's rows too, or join each id to a target's name."""
    shared = [name for name in test.columns if name in train.columns]
    both = [replace(each, columns={n: each.columns[n] for n in shared}) for each in (train, test)]
    if shared and (ids := ids_by_value(stack(both), wanted)):
        return ids
    for separator in ID_SEPARATORS:
        for cut in (
            f"{re.escape(separator)}[^{re.escape(separator)}]*$",
            f"{re.escape(separator)}.*",
        ):
            bare = wanted.apply(lambda cells, cut=cut: cells.str.replace(cut, "", regex=True))
            if not bare.equals(wanted) and (ids := ids_by_value(test, bare)):
                return ids
    return []


def answer_columns(train: Cells, test: Cells) -> list[str]:
    """Train's columns that test lacks, or holds with no values."""
    in_test = {loose(name): cells for name, cells in test.columns.items()}
    return [
        name
        for name, cells in train.columns.items()
        if not is_saved_index(name)
        and (loose(name) not in in_test or (is_empty(in_test[loose(name)]) and not is_empty(cells)))
    ]


def is_empty(cells: Column) -> bool:
    parts = (cells[:50], cells)
    return all(without_missing(as_text(part)).null_count == len(part) for part in parts)


def find_targets(
    labelled: Cells, test: Cells, sample: Cells | None, others: list[str]
) -> list[str]:
    """`others` are columns that have another role, such as the weight."""
    candidates, taken = answer_columns(labelled, test), ID_WORDS | set(map(plain, others))
    candidates = [name for name in candidates if plain(name) not in taken] or candidates
    wanted = list(sample.columns) if sample else []
    if not candidates and sample:
        candidates = placeholder_columns(labelled, test, sample)
    if len(candidates) == 1:
        return candidates
    if by_name := [column for name in wanted if (column := match_column(name, candidates))]:
        return by_name
    if len(by_class := [name for name in candidates if names_columns(labelled, name, wanted)]) == 1:
        return by_class
    if by_part := [
        name for name in candidates if any(words(name) in words(each) for each in wanted[1:])
    ]:
        return by_part
    if sample and (by_row := [name for name in candidates if names_rows(name, sample, test)]):
        return by_row
    if len(candidates) > 2 and are_one_hot(labelled, candidates):
        return candidates
    if sample and (listed := labels_listed(labelled, candidates, sample)):
        return listed
    if len(by_custom := [name for name in candidates if plain(name) in TARGET_NAMES]) == 1:
        return by_custom
    if not candidates:
        raise UserError(
            f"{labelled.path} has no column that {test.path} lacks, so the target is unknown. "
            "Name it with --target, or the file that holds it with --labels."
        )
    raise UserError(
        f"Any of {listing(candidates)} could be the target, since only {labelled.path} has them. "
        "Name it with --target, or each of them if several are."
    )


def placeholder_columns(labelled: Cells, test: Cells, sample: Cells) -> list[str]:
    """Test may carry the target too. Then it, or the sample, holds a placeholder."""
    found = {name: match_column(name, labelled.columns) for name in sample.columns}
    shared = {name: column for name, column in found.items() if column}
    if sample.path == test.path:  # The sample stands in for test.
        return [column for column in list(shared.values())[1:] if not is_named_as_row_id(column)]

    def is_constant(cells: Cells, name: str) -> bool:
        return len(pc.unique(cells.columns[cells.find(name, "which train has")])) == 1

    return [
        column
        for name, column in shared.items()
        if (is_constant(test, name) or is_constant(sample, name))
        and not is_constant(labelled, name)
    ]


def names_rows(name: str, sample: Cells, test: Cells) -> bool:
    """Whether the sample, in long form, has a row with this name for most of test's."""
    found = (
        pc.match_substring(as_text(cells), name, ignore_case=True)
        for cells in sample.columns.values()
    )
    return sample.rows > test.rows and any(2 * as_mask(each).sum() > test.rows for each in found)


def labels_listed(labelled: Cells, candidates: list[str], sample: Cells) -> list[str]:
    """The columns of 0 and 1, if the sample's answers name some of them."""
    binary = [name for name in candidates if not np.isnan(as_binary(labelled.columns[name])).any()]
    shown = " ".join(text_frame(sample).iloc[:100, -1])
    return binary if any(re.search(rf"\b{re.escape(name)}\b", shown) for name in binary) else []


def names_columns(labelled: Cells, name: str, sample_columns: list[str]) -> bool:
    """Whether the sample has a column for each of this column's values."""
    values = pc.unique(as_text(labelled.columns[name])).drop_null()
    return 1 < len(values) <= MAX_CLASSES and bool(
        class_columns(name, values.to_pylist(), sample_columns)
    )
