"""Any table file as named columns of cells. Its first bytes tell its format, not its name."""

import re
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.artifacts.parquet import as_frame
from leadline.core.errors import UserError, suggest
from leadline.data.reading import archives, numbers, units
from leadline.data.reading.cells import Cells, as_mask, as_text, is_text, name_rows, probe
from leadline.data.reading.columnar import cells_of, read_feather, read_parquet, table_of
from leadline.data.reading.decoding import read_as_utf8
from leadline.data.reading.delimited import read_delimited
from leadline.data.reading.header import FIGURES, is_nameless
from leadline.data.reading.limits import MAX_TABLE_BYTES, MAX_WORKBOOK_BYTES, check_size
from leadline.data.reading.records import JSON_START, read_records

PARQUET_START, OLD_WORKBOOK_START = b"PAR1", b"\xd0\xcf\x11\xe0"
FEATHER_STARTS = (b"ARROW1\0", b"\xff\xff\xff\xff")
NOT_TABLES = {
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar": (
        "an archive of a kind that leadline does not open. Unpack it first"
    ),
    rb"\s*<(?i:!doctype|html|\?xml)": "a web page or XML, not a table. Download it again",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file itself: git lfs pull",
    rb"FEA1|%PDF-|\x89(PNG|HDF)|\x80[\x02-\x05]|SQLite format|\x93NUMPY": (
        "in a format that leadline does not read. Save it as CSV, parquet or xlsx"
    ),
}
TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?", re.IGNORECASE)


def text_frame(cells: Cells, names: list[str] | None = None) -> pd.DataFrame:
    """Every cell as typed, less the spaces around it. A blank cell is the empty string."""
    columns = {name: as_text(cells.columns[name]).fill_null("") for name in names or cells.columns}
    return as_frame(pa.table(columns))


def read_cells(
    source: Path | pd.DataFrame, encoding: str | None = None, has_header: bool | None = True
) -> Cells:
    """Where `has_header` is None, the first rows decide. Without one, columns are numbered."""
    if isinstance(source, pd.DataFrame):
        return cells_of(table_of(source), Path("The DataFrame"))
    path = Path(source)
    if not path.is_file():
        near = [file.name for file in path.parent.glob("[!.]*") if file.is_file()]
        advice = suggest(path.name, sorted(near)) if near else "Put it there, or correct the path."
        raise UserError(f"There is no file {path}. {advice}")
    try:
        cells = read_format(path, path, encoding, has_header)
    except PermissionError as error:
        raise UserError(
            f"{path} may not be read. Close it in other programs, or change its permissions."
        ) from error
    drop_blank_rows(cells)
    # Without a header, columns go by position, so only an empty last one may be dropped.
    names = list(cells.columns)
    for name in names if cells.has_header else names[-1:]:
        if is_nameless(name) and as_text(cells.columns[name]).null_count == cells.rows:
            del cells.columns[name]
    if not cells.has_header:
        cells.rename([f"column_{place + 1}" for place in range(len(cells.columns))])
    refuse_total_row(cells)
    refuse_repeated_header(cells)
    return cells


def read_format(file: Path, path: Path, encoding: str | None, has_header: bool | None) -> Cells:
    """Read `file`, which is `path` itself or was unpacked from it."""
    check_size(path, [file.stat().st_size], MAX_TABLE_BYTES)
    with file.open("rb") as stream:
        start = stream.read(512)
    if start.startswith(PARQUET_START) and b"\x15" in start:
        return read_parquet(file, path)
    if start.startswith(FEATHER_STARTS):
        return read_feather(file, path)
    if start.startswith(OLD_WORKBOOK_START) or is_zipped_workbook(file, path, start):
        from leadline.data.reading.workbook import read_workbook

        return read_workbook(file, path, has_header)
    if archives.is_packed(start):
        if file != path:
            raise UserError(f"{path} holds another archive. Unpack it first.")
        with tempfile.TemporaryDirectory() as folder:
            archives.unpack_table(file, path, start, Path(folder, "table"))
            return read_format(Path(folder, "table"), path, encoding, has_header)
    for pattern, problem in NOT_TABLES.items():
        if re.match(pattern, start, re.DOTALL):
            raise UserError(f"{path} is {problem}.")
    content = read_as_utf8(file, path, encoding)
    if re.match(JSON_START, content):
        return read_records(content, path, has_header)
    return read_delimited(content, path, has_header)


def is_zipped_workbook(file: Path, path: Path, start: bytes) -> bool:
    if not start.startswith(archives.ZIP_START):
        return False
    with archives.archive_errors(path), zipfile.ZipFile(file) as archive:
        if not archives.is_workbook(archive):
            return False
        check_size(path, (item.file_size for item in archive.infolist()), MAX_WORKBOOK_BYTES)
    return True


def drop_blank_rows(cells: Cells) -> None:
    is_blank = np.ones(cells.rows, dtype=bool)
    for column in cells.columns.values():
        is_blank &= as_mask(pc.is_null(as_text(column) if is_text(column) else column))
        if not is_blank.any():
            return
    cells.columns = {name: column.filter(~is_blank) for name, column in cells.columns.items()}
    cells.rows -= int(is_blank.sum())


def begins_with_units(cells: Cells) -> bool:
    """Whether the first row has no figures, and a unit such as `kg` or `[%]` above numbers."""
    first = {name: as_text(column[:1])[0].as_py() or "" for name, column in cells.columns.items()}
    if any(map(FIGURES.fullmatch, first.values())):
        return False
    for name in filter(lambda name: units.is_unit(first[name]), first):
        below = numbers.without_missing(as_text(probe(cells.columns[name][1:]))).drop_null()
        if len(below) and numbers.share_of_numbers(below) == 1:
            return True
    return False


def refuse_repeated_header(cells: Cells) -> None:
    """Files joined end to end keep their headers, which would pass for a class."""
    is_header = np.ones(cells.rows, dtype=bool)
    for name, column in cells.columns.items():
        if not is_nameless(name):
            is_header &= is_text(column) and as_mask(pc.equal(column, name))
        if not is_header.any():
            return
    if len(cells.columns) > 1:
        raise UserError(
            f"{cells.path} repeats its header in {name_rows(is_header)}. Remove that, or if the "
            "file has no header, list it in data.no_header."
        )


def refuse_total_row(cells: Cells) -> None:
    """A spreadsheet's totals would pass for a row with huge values."""
    if cells.rows < 3:
        return
    for column in list(cells.columns.values())[:2]:
        last = column[-1].as_py()
        if not (isinstance(last, str) and TOTAL.fullmatch(last.strip())):
            continue
        if pc.sum(pc.equal(column, last)).as_py() == 1:
            raise UserError(
                f"The last row of {cells.path} is marked '{last}', so it seems to sum the others. "
                "Remove it, or move it up if it is data."
            )
