"""CSV and its relatives. The first rows show the layout, and Arrow reads the rest."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from leadline.artifacts.parquet import read_on_every_core
from leadline.core.errors import UserError
from leadline.data.reading.cells import Cells, Column
from leadline.data.reading.header import HEAD_ROWS, NUMBER, name_columns, split_head

# Of those that fit equally well, the first is taken. Commas are common inside cells.
SEPARATORS = "\t;,|"
HEAD_BYTES = 2**20
BLOCK_BYTES = 2**24
QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
LINE_END = re.compile(rb"\r\n?|\n|\Z")


def read_delimited(content: bytes, path: Path, has_header: bool | None) -> Cells:
    """Read UTF-8 `content`, which the user knows as `path`."""
    csv.field_size_limit(2**31 - 1)
    head = content[:HEAD_BYTES].decode(errors="ignore")  # It may end inside a character.
    lines = list(islice(io.StringIO(head, newline=""), HEAD_ROWS))
    separator = sniff_separator(lines)
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines,
        delimiter=separator,
        skipinitialspace=True,
    )
    ended = [(row, reader.line_num) for row in reader]
    header, position = split_head([row for row, _ in ended], path, has_header)
    below = [row for row, _ in ended[position:] if any(map(str.strip, row))]
    names = name_columns(fit_header(header, below) if header else [""] * len(below[0]), path)
    if separator == " ":
        content = re.sub(rb"(?m)^ +| +(?=\r?$)|(?<= ) +", b"", content)
    elif f'{separator} "' in head:
        # Arrow takes a quote that follows a space for text.
        content = re.sub(rf"(?m)(^|[{separator}]) *({QUOTED})".encode(), rb"\1\2", content)
    line_ends = islice(LINE_END.finditer(content), ended[position - 1][1] if position else 0)
    start = max((end.end() for end in line_ends), default=0)
    columns = Body(content, start, separator, path).read(names)
    named = dict(zip(names, columns, strict=True))
    return Cells(path, named, len(columns[0]), separator, has_header=bool(header))


def sniff_separator(lines: list[str]) -> str:
    """The one that cuts the largest share of the rows into the same number of cells."""

    def regularity(separator: str) -> float:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in rows if row]
        usual = Counter(width for width in widths if width > 1).most_common(1)
        return usual[0][1] / len(widths) if usual else 0

    if any(map(regularity, SEPARATORS)):
        return max(SEPARATORS, key=regularity)
    # Spaces part the cells of a table of numbers, but not the words of a single column.
    rows = [line.split() for line in lines if line.strip()]
    is_spaced = (
        len({len(row) for row in rows}) == 1 and sum(map(bool, map(NUMBER.fullmatch, rows[-1]))) > 1
    )
    return " " if is_spaced else ","


def fit_header(header: list[str], below: list[list[str]]) -> list[str]:
    """Some programs end the header with a separator and not the rows, or the reverse."""
    width = len(below[0]) if below else len(header)
    if len(header) > width and not "".join(header[width:]).strip():
        return header[:width]
    if not any("".join(row[len(header) :]).strip() for row in below):
        return header + [""] * (width - len(header))
    return header


@dataclass
class Body:
    """The rows below the header, which begin at the byte `start`."""

    content: bytes
    start: int
    separator: str
    path: Path

    def read(self, names: list[str]) -> list[Column]:
        if self.start == len(self.content):
            return [pa.chunked_array([], pa.string()) for _ in names]
        # In many files with tabs, a quote is a character like any other.
        has_quoting = self.separator != "\t" or self.open_quote() is None
        odd_rows: list[arrow_csv.InvalidRow] = []

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            if row.text.strip(f'{self.separator} \t"'):
                odd_rows.append(row)
                if not is_padded(row, self.separator):
                    return "error"
            return "skip"

        read_on_every_core()
        try:
            columns = arrow_csv.read_csv(
                pa.BufferReader(pa.py_buffer(self.content)[self.start :]),
                arrow_csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES),
                arrow_csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=has_quoting and '"',
                    newlines_in_values=True,
                    invalid_row_handler=set_aside,
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            ).columns
        except pa.ArrowInvalid as error:
            if has_quoting and any("\n" in row.text for row in odd_rows):
                self.refuse_open_quote()
            self.without_padding(odd_rows, has_quoting)  # It names the first faulty line.
            raise UserError(f"{self.path} is not a table ({error}). Export it again.") from error
        # A quote that is never closed swallows the rows after it, and Arrow does not object.
        if b'"' in self.content and any(map(holds_line_break, columns)):
            self.refuse_open_quote()
        return self.without_padding(odd_rows, has_quoting).read(names) if odd_rows else columns

    def without_padding(self, odd_rows: list[arrow_csv.InvalidRow], has_quoting: bool) -> "Body":
        """Cut the empty cells that some rows have too many. Any other odd row is a fault."""
        by_text = {row.text.encode(): row for row in odd_rows}
        cell = rf"(?:{QUOTED if has_quoting else ''})?+[^{self.separator}\r\n]*+"
        rows = re.compile(rf"(?:{cell}[{self.separator}])*+{cell}".encode())

        def cut(found: re.Match[bytes]) -> bytes:
            if (row := by_text.get(found[0])) is None:
                return found[0]
            if is_padded(row, self.separator):
                extra = row.actual_columns - row.expected_columns
                return found[0].rsplit(self.separator.encode(), extra)[0]
            raise UserError(
                f"{self.path}, line {self.line_at(self.start + found.start())} has "
                f"{row.actual_columns} of the header's {row.expected_columns} cells: "
                f"{row.text[:60]!r}. Remove the line if it is not data, put quotes around cells "
                f"that hold {self.separator!r}, or get the file again if it was cut."
            )

        content = rows.sub(cut, self.content[self.start :])
        return replace(self, content=content, start=0)

    def open_quote(self) -> int | None:
        """Where the first cell begins whose quote does not close at its end."""
        ends = rf"{self.separator}\r\n"
        cells = re.compile(rf'(?:(?:{QUOTED} *|[^"{ends}][^{ends}]*+|)(?:[{ends}]|\Z))*+'.encode())
        regular = cells.match(self.content, self.start) if b'"' in self.content else None
        return regular.end() if regular and regular.end() < len(self.content) else None

    def refuse_open_quote(self) -> None:
        if (position := self.open_quote()) is not None:
            raise UserError(
                f'{self.path}, line {self.line_at(position)} opens a quote (") that does not '
                'close at the end of a cell. Close it, and write a quote inside a cell as "".'
            )

    def line_at(self, position: int) -> int:
        return len(LINE_END.findall(self.content, 0, position))


def is_padded(row: arrow_csv.InvalidRow, separator: str) -> bool:
    extra = row.actual_columns - row.expected_columns
    return extra > 0 and not "".join(row.text.rsplit(separator, extra)[1:]).strip(' "')


def holds_line_break(column: Column) -> bool:
    texts = (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in column.chunks)
    return any(((text == ord("\n")) | (text == ord("\r"))).any() for text in texts)
