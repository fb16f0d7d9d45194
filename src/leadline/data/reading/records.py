"""JSON and JSON Lines. Numbers stay as typed, so that long ids keep every digit."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from leadline.core.errors import UserError
from leadline.data.reading.cells import LIST_SEPARATOR, Cells
from leadline.data.reading.header import HEAD_ROWS, name_columns, split_head

# A comment or a code fence above it is then reported as a fault in JSON, not in a CSV.
JSON_START = rb'(?:(?://|#|```).*)?\s*(?:(?:\[\s*)?\{\s*"|\[\s*\[)'
SPACE = re.compile(r"\s*")


def read_records(content: bytes, path: Path, has_header: bool | None) -> Cells:
    values = list(documents(content.decode(), path))
    rows, header = values if len(values) > 1 else as_rows(values[0]), None
    if are_lists := rows and all(isinstance(row, list) for row in rows):
        head = [["" if cell is None else str(cell) for cell in row] for row in rows[:HEAD_ROWS]]
        header, start = split_head(head, path, has_header)
        names = name_columns(header or [""] * len(rows[start]), path)
        rows = [dict(zip(names, row, strict=False)) for row in rows[start:]]
    if not (rows and all(isinstance(row, dict) for row in rows) and any(rows)):
        raise UserError(f"{path} is JSON that holds no table. Save it as a list of records.")
    columns: dict[str, list[str | None]] = {}
    for position, row in enumerate(rows):
        for name, cell in flattened(row):
            if name not in columns:
                columns[name] = [None] * len(rows)
            columns[name][position] = cell
    arrays = (pa.chunked_array([cells], pa.string()) for cells in columns.values())
    named = dict(zip(name_columns(list(columns), path), arrays, strict=True))
    return Cells(path, named, len(rows), has_header=bool(header) or not are_lists)


def documents(text: str, path: Path) -> Iterator[Any]:
    """One for a JSON file, and one a line for JSON Lines."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
    position = 0
    try:
        while (space := SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            yield value
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(
            f"{path} is not valid JSON ({error}). Correct it, or get it again."
        ) from error


def as_rows(value: Any) -> list[Any]:
    """The records of a document in any of the layouts that pandas writes."""
    if isinstance(value, list):
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return records_of(value["columns"], value["data"])
    lists = [each for each in value.values() if isinstance(each, list) and each]
    if len(lists) == len(value) > 1 and len(set(map(len, lists))) == 1:
        return records_of(list(value), zip(*lists, strict=True))
    if len(records := [each for each in lists if isinstance(each[0], dict)]) == 1:
        return records[0]
    if not all(isinstance(each, dict) for each in value.values()):
        return [value]
    # A mapping of mappings. Rows are the keys that are numbers, or else the more numerous.
    outer, inner = list(value), list(dict.fromkeys(key for each in value.values() for key in each))
    rows = max(outer, inner, key=lambda keys: (all(map(str.isdecimal, keys)), len(keys)))
    if rows is inner:
        value = {row: {name: cells.get(row) for name, cells in value.items()} for row in inner}
    return [{"": row} | record for row, record in value.items()]


def records_of(names: list[Any], rows: Iterable[Any]) -> list[dict[str, Any]]:
    return [dict(zip(map(str, names), row, strict=False)) for row in rows if row]


def flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, LIST_SEPARATOR.join(map(str, value)) or None
        else:
            yield prefix + key, None if value in (None, "") else str(value)
