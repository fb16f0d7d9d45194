"""CSV and its relatives. Python reads the first rows to learn the layout, and Arrow the rest."""

import codecs
import csv
import io
import json
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from leadline.artifacts.parquet import read_on_every_core
from leadline.core.errors import UserError
from leadline.data.reading.cells import Cells, Column
from leadline.data.reading.header import HEAD_ROWS, find_header, name_columns

SEPARATORS = ",;\t|"
HEAD_BYTES = 2**20
BLOCK_BYTES = 2**24


def read_delimited(file: Path, path: Path) -> Cells:
    """Read `file`, which the user knows as `path`."""
    with file.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    # UTF-8, or the UTF-16 that spreadsheets save. Any other encoding would be a guess.
    encoding = json.detect_encoding(head).removesuffix("-sig")
    csv.field_size_limit(2**31 - 1)
    try:
        # The head may end inside a character.
        text = codecs.getincrementaldecoder(encoding)().decode(head).removeprefix("\ufeff")
        return parse(file, path, encoding, list(islice(io.StringIO(text, newline=""), HEAD_ROWS)))
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end]
        raise UserError(
            f"{path} is not UTF-8 text: it holds {near!r}. "
            "Save it as 'CSV UTF-8', or convert it, as with: iconv -f cp1252 -t utf-8"
        ) from error


def parse(file: Path, path: Path, encoding: str, lines: list[str]) -> Cells:
    separator = sniff_separator(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ended = [(row, reader.line_num) for row in reader]
    rows = [row for row, _ in ended]
    position = find_header(rows, path)
    header, skipped = ended[position]
    below = [row for row in rows[position + 1 :] if any(map(str.strip, row))]
    names = name_columns(fit_header(header, below), path)

    def all_rows(strict: bool) -> Iterator[list[str]]:
        with file.open(encoding=encoding, newline="") as stream:
            yield from checked_rows(stream, skipped, separator, len(names), strict, path)

    # Arrow takes a quote that follows a space for text.
    columns = None
    if below and not any(f'{separator} "' in line for line in lines):
        columns = read_with_arrow(file, encoding, separator, skipped, names)
    try:
        columns = columns or columns_of(all_rows(strict=False), len(names))
        # A quote that is never closed swallows the rows after it, and neither reader objects.
        if any(map(holds_line_break, columns)):
            deque(all_rows(strict=True), maxlen=0)
    except UserError:
        # In many files with tabs, a quote is a character like any other.
        if separator != "\t":
            raise
        if not (columns := read_with_arrow(file, encoding, separator, skipped, names, quote=False)):
            raise
    return Cells(path, dict(zip(names, columns, strict=True)), len(columns[0]), separator)


def sniff_separator(lines: list[str]) -> str:
    filled = [line.replace("\0", "") for line in lines if line.strip()]
    present = [mark for mark in SEPARATORS if any(mark in line for line in filled)]
    candidates = [mark for mark in present if all(mark in line for line in filled[:5])] or present
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    import clevercsv  # A tenth of a second, which most files need not pay.

    dialect = clevercsv.Sniffer().sniff("".join(filled)[: 2**16], delimiters=candidates)
    return dialect.delimiter if dialect and dialect.delimiter else candidates[0]


def fit_header(header: list[str], below: list[list[str]]) -> list[str]:
    """Some programs end the header with a separator and not the rows, or the reverse."""
    width = len(below[0]) if below else len(header)
    if len(header) > width and not "".join(header[width:]).strip():
        return header[:width]
    if not any("".join(row[len(header) :]).strip() for row in below):
        return header + [""] * (width - len(header))
    return header


def read_with_arrow(
    file: Path,
    encoding: str,
    separator: str,
    skipped: int,
    names: list[str],
    quote: str | bool = '"',
) -> list[Column] | None:
    """The columns, or None if some line is odd: Python's reader can pass over it or name it."""
    read_on_every_core()
    try:
        with pa.OSFile(str(file)) as stream:
            return arrow_csv.read_csv(
                stream,
                arrow_csv.ReadOptions(
                    skip_rows=skipped, column_names=names, encoding=encoding, block_size=BLOCK_BYTES
                ),
                arrow_csv.ParseOptions(
                    delimiter=separator, quote_char=quote, newlines_in_values=True
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            ).columns
    except pa.ArrowInvalid:
        return None


def checked_rows(
    lines: Iterable[str], skipped: int, separator: str, width: int, strict: bool, path: Path
) -> Iterator[list[str]]:
    reader = csv.reader(
        islice(lines, skipped, None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = skipped + 1
    try:
        for row in reader:
            if len(row) >= width and not "".join(row[width:]).strip():
                yield row[:width]
            elif len(row) < width and reader.line_num + skipped > line:
                raise csv.Error
            elif any(map(str.strip, row)):
                raise UserError(
                    f"{path}, line {line} has {len(row)} of the header's {width} cells: "
                    f"{separator.join(row)[:60]!r}. Remove the line if it is not data, put quotes "
                    f"around cells that hold {separator!r}, or get the file again if it was cut."
                )
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f'{path}, line {line} opens a quote (") that does not close at the end of a cell. '
            'Close it, and write a quote inside a cell as "".'
        ) from error


def columns_of(rows: Iterable[list[str]], width: int) -> list[Column]:
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    rows = iter(rows)
    while block := list(islice(rows, 20_000)):
        for column, cells in zip(chunks, zip(*block, strict=True), strict=True):
            column.append(pa.array([cell or None for cell in cells], pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def holds_line_break(column: Column) -> bool:
    texts = (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in column.chunks)
    return any(((text == ord("\n")) | (text == ord("\r"))).any() for text in texts)
