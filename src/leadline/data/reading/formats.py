"""Any table file as named columns of cells. Its first bytes tell its format, not its name."""

import re
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.core.errors import UserError, suggest
from leadline.data.reading import archives
from leadline.data.reading.cells import Cells, as_mask, as_text, is_text, name_rows
from leadline.data.reading.columnar import read_parquet
from leadline.data.reading.decoding import read_as_utf8
from leadline.data.reading.delimited import read_delimited
from leadline.data.reading.header import is_nameless
from leadline.data.reading.limits import MAX_TABLE_BYTES, MAX_WORKBOOK_BYTES, check_size

PARQUET_START, OLD_WORKBOOK_START = b"PAR1", b"\xd0\xcf\x11\xe0"
NOT_TABLES = {
    rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar": (
        "an archive of a kind that leadline does not open. Unpack it first"
    ),
    rb"\s*<(?i:!doctype|html|\?xml)": "a web page or XML, not a table. Download it again",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file itself: git lfs pull",
    rb'\s*(\[\s*)?\{\s*"|ARROW1|%PDF-|\x89(PNG|HDF)|\x80[\x02-\x05]|SQLite format|\x93NUMPY': (
        "in a format that leadline does not read. Save it as CSV, parquet or xlsx"
    ),
}
TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?", re.IGNORECASE)


def read_text(path: Path) -> pd.DataFrame:
    """Every cell as typed, less the spaces around it. A blank cell is the empty string."""
    return text_frame(read_cells(path))


def text_frame(cells: Cells, names: list[str] | None = None) -> pd.DataFrame:
    columns = {name: as_text(cells.columns[name]).fill_null("") for name in names or cells.columns}
    return pa.table(columns).to_pandas()


def read_cells(path: Path) -> Cells:
    path = Path(path)
    if not path.is_file():
        near = [file.name for file in path.parent.glob("[!.]*") if file.is_file()]
        advice = suggest(path.name, sorted(near)) if near else "Put it there, or correct the path."
        raise UserError(f"There is no file {path}. {advice}")
    try:
        cells = read_format(path, path, may_unpack=True)
    except PermissionError as error:
        raise UserError(
            f"{path} may not be read. Close it in other programs, or change its permissions."
        ) from error
    drop_blank_rows(cells)
    for name in [name for name in cells.columns if is_nameless(name)]:
        if as_text(cells.columns[name]).null_count == cells.rows:
            del cells.columns[name]
    refuse_total_row(cells)
    refuse_repeated_header(cells)
    return cells


def read_format(file: Path, path: Path, may_unpack: bool) -> Cells:
    check_size(path, [file.stat().st_size], MAX_TABLE_BYTES)
    with file.open("rb") as stream:
        start = stream.read(512)
    if start.startswith(PARQUET_START) and b"\x15" in start:
        return read_parquet(file, path)
    if start.startswith(OLD_WORKBOOK_START) or is_zipped_workbook(file, path, start):
        from leadline.data.reading.workbook import read_workbook

        return read_workbook(file, path)
    if start.startswith((archives.ZIP_START, archives.GZIP_START)):
        if not may_unpack:
            raise UserError(f"{path} holds another archive. Unpack it first.")
        with tempfile.TemporaryDirectory() as folder:
            unpacked = Path(folder, "table")
            unpack(file, path, start, unpacked)
            return read_format(unpacked, path, may_unpack=False)
    for pattern, problem in NOT_TABLES.items():
        if re.match(pattern, start, re.DOTALL):
            raise UserError(f"{path} is {problem}.")
    return read_delimited(read_as_utf8(file, path, None), path)


def is_zipped_workbook(file: Path, path: Path, start: bytes) -> bool:
    if not start.startswith(archives.ZIP_START):
        return False
    with archives.archive_errors(path), zipfile.ZipFile(file) as archive:
        if not archives.is_workbook(archive):
            return False
        check_size(path, (item.file_size for item in archive.infolist()), MAX_WORKBOOK_BYTES)
    return True


def unpack(file: Path, path: Path, start: bytes, to: Path) -> None:
    with archives.archive_errors(path):
        if start.startswith(archives.GZIP_START):
            archives.gunzip_table(file, path, to)
        else:
            with zipfile.ZipFile(file) as archive:
                archives.unzip_table(archive, path, to)


def drop_blank_rows(cells: Cells) -> None:
    is_blank = np.ones(cells.rows, dtype=bool)
    for column in cells.columns.values():
        is_blank &= as_mask(pc.is_null(as_text(column) if is_text(column) else column))
        if not is_blank.any():
            return
    cells.columns = {name: column.filter(~is_blank) for name, column in cells.columns.items()}
    cells.rows -= int(is_blank.sum())


def refuse_repeated_header(cells: Cells) -> None:
    """Files joined end to end keep their headers, which would pass for a class."""
    is_header = np.ones(cells.rows, dtype=bool)
    for name, column in cells.columns.items():
        if not is_nameless(name):
            is_header &= is_text(column) and as_mask(pc.equal(column, name))
        if not is_header.any():
            return
    if len(cells.columns) > 1:
        raise UserError(f"{cells.path} repeats its header in {name_rows(is_header)}. Remove that.")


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
