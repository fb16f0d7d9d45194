"""Finding the column names among a table's first rows."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from leadline.core.errors import UserError
from leadline.core.names import plain
from leadline.data.reading.limits import MAX_COLUMNS

HEAD_ROWS = 50
# What pandas calls an index that it saved, once the file has been read and saved again.
SAVED_INDEX = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__", re.IGNORECASE)
NAMELESS = re.compile(r"\(column \d+\)")
UNLABELLED = re.compile(r"\(field \d+\)")
# A number, a date or a time.
FIGURES = re.compile(r"[-+$]?[\d.,]*\d[-+\d.,:/ eET%]*")
NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")


def split_head(
    rows: list[list[str]], path: Path, has_header: bool | None
) -> tuple[list[str] | None, int]:
    """The header if there is one, and the position of the first row of data.

    Where `has_header` is None, the rows decide.
    """
    position = find_header(rows, path)
    filled = [index for index, row in enumerate(rows) if any(map(str.strip, row))]
    if has_header is False or (has_header is None and is_data([rows[index] for index in filled])):
        return None, filled[0]
    return rows[position], position + 1


def is_data(rows: list[list[str]]) -> bool:
    """Whether the first row is like the others, and so no header."""
    first, *below = ([cell.strip() for cell in row] for row in rows)
    below = [row for row in below if len(row) == len(first)]
    if len(below) < max(len(rows) // 2, 1) or not first[0]:
        return False
    # A copy of the first row may be a repeated header.
    below = [row for row in below if row != first or len(row) == 1] or below
    if all(cell in others for cell, *others in zip(first, *below, strict=True)):
        return True
    alike = 0
    for cell, others in zip(first, zip(*below, strict=True), strict=True):
        filled = list(filter(None, others))
        if cell in ("", "?", "NA") or cell in others:
            alike += 1
        elif 2 * sum(bool(FIGURES.fullmatch(other)) for other in filled) > len(filled):
            if not FIGURES.fullmatch(cell):
                return False
            alike += 1
        elif (
            not re.search(r"\d", cell)
            and filled
            and all(re.search(r"\d", other) for other in filled)
        ):
            return False
    has_figures = len(first) <= 2 or any(map(FIGURES.fullmatch, first))
    is_sample = len(first) == 2 and all(row[1] == first[1] for row in below)
    return 2 * alike >= len(first) and has_figures and (is_sample or not are_numbered_names(first))


def are_numbered_names(row: list[str]) -> bool:
    """Columns may be named by numbers that rise: 0, 1, 2, or years, or a long run of them."""
    numbers = [float(cell.replace(",", ".")) for cell in row if NUMBER.fullmatch(cell)]
    if len(numbers) < 2 or numbers != sorted(set(numbers)):
        return False
    are_years = numbers[0] > 1900 and numbers[-1] < 2100
    return are_years or len(numbers) > 7 or numbers == list(range(len(numbers)))


def find_header(rows: list[list[str]], path: Path) -> int:
    """The first row that is about as full as the table, which a title or a note is not."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise UserError(f"{path} is empty. Download or export it again.")
    # A row with too many cells is a fault to report, and must not push the header aside.
    usual_width = Counter(len(row) for row, count in zip(rows, filled, strict=True) if count)
    width = max(usual_width, key=lambda width: (width > 1, usual_width[width], -width))
    fullest = min(max(filled), width)
    # pandas leaves the first column nameless.
    named = [
        count + (len(row) > 1 and not row[0].strip() and bool(row[1].strip()))
        for row, count in zip(rows, filled, strict=True)
    ]
    header = next(index for index, count in enumerate(named) if 3 * count > 2 * fullest)
    # A header with nameless columns is sparse too, but then the full row holds data.
    above = header - 1
    if header and filled[above] and any(map(NUMBER.fullmatch, rows[header])):
        is_title = filled[above] == 1 and rows[above][0].strip()
        return header if is_title else above
    # Notes such as `Exported,today` fill a narrow table, but end at an empty row.
    if 0 in filled[header:-2]:
        gap = filled.index(0, header)
        if named[gap + 1] >= fullest and heads_numbers(rows[header : gap + 2], rows[gap + 2 :]):
            return gap + 1
    return header


def heads_numbers(top: list[list[str]], rest: list[list[str]]) -> bool:
    """Whether the first column is words down to a row of words, and numbers from there on."""
    if any(map(NUMBER.fullmatch, [*top[-1], *(row[0] for row in top if row)])):
        return False
    return len(top) > 2 and all(NUMBER.fullmatch(row[0]) for row in rest if any(row))


def name_columns(header: list[str], path: Path) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise UserError(
            f"{path} has {len(header):,} columns, and leadline's limit is {MAX_COLUMNS:,}. "
            "Keep the most useful ones."
        )
    names = [
        unicodedata.normalize("NFC", cell).strip() or f"(column {position})"
        for position, cell in enumerate(header, start=1)
    ]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise UserError(
            f"{path} has {count} columns named '{name[:60]}'. Give each column a name of its own, "
            "in one row above the data."
        )
    return names


def name_words(name: str) -> list[str]:
    """`TransactionDT` and `transaction_dt2` both hold the words transaction and dt."""
    return plain(" ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", name))).split()


def is_nameless(name: str) -> bool:
    return bool(NAMELESS.fullmatch(name))


def unlabelled(place: int) -> str:
    """The name of a column in a sample that has no header."""
    return f"(field {place + 1})"


def is_unlabelled(name: str) -> bool:
    return bool(UNLABELLED.fullmatch(name))


def is_saved_index(name: str) -> bool:
    """Whether this is the row index that pandas and R save along with a table."""
    return name == "(column 1)" or bool(SAVED_INDEX.fullmatch(name))
