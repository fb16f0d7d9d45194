"""The tables that the `data` section names: stacked from parts, or split from one file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import Data
from leadline.core.errors import UserError, listing
from leadline.core.names import as_list, find_column, match_column
from leadline.data.reading import numbers, words
from leadline.data.reading.cells import Cells, Column, as_mask, as_text
from leadline.data.reading.columnar import cells_of, table_of
from leadline.data.reading.formats import read_cells, refuse_repeated_header, text_frame
from leadline.data.reading.header import is_saved_index, unlabelled

Read = Callable[[Path], Cells]


@dataclass
class Sources:
    train: Cells
    test: Cells
    labelled: Cells  # Train itself, unless the labels have a file of their own.
    sample: Cells | None


def open_sources(data: Data, read: Read | None = None) -> Sources:
    def table(role: str) -> Cells | None:
        parts: list[Cells] = []
        for path in map(Path, as_list(getattr(data, role))):
            # A file that was cut into parts may have its header in the first alone.
            has_header = False if role in data.no_header else None if parts else True
            parts.append(read(path) if read else read_cells(path, data.encoding, has_header))
        return stack(parts) if parts else None

    train, test, labels, sample = map(table, ("train", "test", "labels", "sample"))
    assert train is not None
    name_unheaded(labels, sample)
    targets = as_list(data.target)
    if test is None:
        train, test = split(train, data.test_flag, targets)
    for cells in filter(None, (train, test, labels)):
        refuse_if_empty(cells)
        cells.rename_like(train.columns)
    name_by_position(train, test, [] if labels else targets)
    if labels and labels.rows > train.rows:
        labels = widened(labels, train, targets)
    return Sources(train, test, labels or train, sample)


def refuse_if_empty(cells: Cells) -> None:
    if not cells.rows:
        raise UserError(f"{cells.path} has a header but no rows. Download or export it again.")


def stack(parts: list[Cells]) -> Cells:
    first, *others = parts
    if not others:
        return first
    names = [name for name in first.columns if not is_saved_index(name)]
    for part in others:
        if not part.has_header and len(part.columns) == len(first.columns):
            part.rename(list(first.columns))
            refuse_repeated_header(part)
        part.rename_like(first.columns)
        if odd := sorted(set(names) ^ {name for name in part.columns if not is_saved_index(name)}):
            raise UserError(
                f"{first.path} and {part.path} cannot be stacked, since only one has "
                f"{listing(odd)}. Name only files with the same columns."
            )
    is_mixed = len({part.separator for part in parts}) > 1
    if is_mixed and len(set(map(numbers.find_decimal, parts)) - {None}) > 1:
        raise UserError(
            f"{listing(part.path for part in parts)} cannot be stacked, since they have different "
            "decimal marks. Save them all in the same way."
        )
    kept = [name for name in first.columns if all(name in part.columns for part in others)]
    columns = {name: concatenated([part.columns[name] for part in parts]) for name in kept}
    path = first.path.with_name(listing([part.path.name for part in parts], 3))
    return replace(first, path=path, columns=columns, rows=sum(part.rows for part in parts))


def concatenated(columns: list[Column]) -> Column:
    kinds = {column.type for column in columns}
    if kinds == {pa.int64(), pa.float64()}:
        columns = [column.cast(pa.float64(), safe=False) for column in columns]
    elif len(kinds) > 1:
        columns = [as_text(column) for column in columns]
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    return pa.chunked_array(chunks, columns[0].type)


def split(cells: Cells, flag: Mapping[str, str | bool], targets: list[str]) -> tuple[Cells, Cells]:
    """Train and test from one table: by the flag, which then goes, or else by blank targets."""
    columns = dict(cells.columns)
    if flag:
        [(name, value)] = flag.items()
        name = find_column(name, columns, "data.test_flag", cells.path)
        # The flag may be a target's placeholder, such as -1.
        flags = columns[name] if match_column(name, targets) else columns.pop(name)
        is_test = as_mask(pc.equal(folded(flags), folded(pa.array([str(value)]))[0]))
        rows = f"rows with '{value}' for '{name}'"
    else:
        names = [find_column(name, columns, "data.target", cells.path) for name in targets]
        is_test = np.all([are_blank(columns[name]) for name in names], axis=0)
        rows = f"rows with no {listing(names)}"
    if is_test.all() or not is_test.any():
        raise UserError(
            f"{cells.path} has {'only' if is_test.any() else 'no'} {rows}, so it cannot be split "
            "into train and test. Name the test file in data.test, or mark test's rows with "
            "data.test_flag (column: value)."
        )

    def side(name: str, is_kept: np.ndarray) -> Cells:
        kept = {name: column.filter(is_kept) for name, column in columns.items()}
        path = cells.path.with_name(f"{cells.path.name} ({name} rows)")
        return replace(cells, path=path, columns=kept, rows=int(is_kept.sum()))

    return side("train", ~is_test), side("test", is_test)


def folded(column: Column) -> Column:
    return pc.utf8_lower(words.canonical(words.as_words(column)))


def are_blank(column: Column) -> np.ndarray:
    """Empty cells, or where there are none, the likes of NA. Beside blanks, `None` is a label."""
    text = as_text(column)
    return as_mask((text if text.null_count else numbers.without_missing(text)).is_null())


def widened(labels: Cells, train: Cells, targets: list[str]) -> Cells:
    """Labels with a row for each id and target, as a column for each target. Others stay so."""
    ids = [name for name in labels.columns if name in train.columns]
    others = [name for name in labels.columns if name not in ids]
    if not ids or len(others) != 2 or any(match_column(name, others) for name in targets):
        return labels
    rows = text_frame(labels)
    key, value = sorted(others, key=lambda name: rows[name].nunique() * train.rows != labels.rows)
    if not rows.duplicated(ids).any() or rows.duplicated([*ids, key]).any():
        return labels
    wide = rows.pivot(index=ids, columns=key, values=value)[rows[key].unique()].reset_index()
    return replace(cells_of(table_of(wide), labels.path), separator=labels.separator)


def name_unheaded(labels: Cells | None, sample: Cells | None) -> None:
    """With no header, their columns must not pass for train's `column_1` and so on."""
    if labels and not labels.has_header:
        labels.rename([f"label_{place + 1}" for place in range(len(labels.columns))])
    if sample and not sample.has_header:
        sample.rename([unlabelled(place) for place in range(len(sample.columns))])


def name_by_position(train: Cells, test: Cells, targets: list[str]) -> None:
    """Where a header is lacking, test has train's columns, with or without the targets."""
    if train.has_header and test.has_header:
        return
    features = [name for name in train.columns if not match_column(name, targets)]
    names = next((n for n in (features, list(train.columns)) if len(n) == len(test.columns)), None)
    if names is None:
        raise UserError(
            f"{(train if test.has_header else test).path} has no header, and the "
            f"{len(test.columns)} columns of {test.path} do not match the {len(features)} that "
            f"{train.path} has beside the target. Give it a header, or name every column that "
            "test lacks in data.target."
        )
    own = dict(zip(names, test.columns, strict=True)) if test.has_header else {}
    renames = {name: own[name] for name in features if name in own}
    train.rename([renames.get(name, name) for name in train.columns])
    test.rename([renames.get(name, name) for name in names])
