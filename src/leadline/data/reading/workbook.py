"""Spreadsheets: xlsx, and the older and open formats that calamine also reads."""

from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from leadline.core.errors import UserError, listing
from leadline.data.columns import spell
from leadline.data.reading.cells import Cells, Column
from leadline.data.reading.header import HEAD_ROWS, name_columns, split_head

# Beside a sheet with this share of the cells, the others are notes.
MAIN_SHEET_SHARE = 0.9


def read_workbook(file: Path, path: Path, has_header: bool | None) -> Cells:
    try:
        with file.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        raise UserError(
            f"{path} cannot be opened as a workbook ({error}). Save it again, with no password."
        ) from error
    sizes = {sheet.name: sheet.height * sheet.width for sheet in sheets}
    main = max(sheets, key=lambda sheet: sizes[sheet.name])
    if sizes[main.name] < MAIN_SHEET_SHARE * sum(sizes.values()):
        filled = [name for name, size in sizes.items() if size]
        raise UserError(
            f"{path} has several sheets with data ({listing(filled)}). "
            "Save each table as a file of its own."
        )
    rows = main.to_python()
    head = [[spell(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    header, start = split_head(head, path, has_header)
    body = rows[start:]
    columns = {
        name: as_column([row[position] for row in body])
        for position, name in enumerate(name_columns(header or [""] * main.width, path))
    }
    return Cells(path, columns, len(body), has_header=bool(header))


def as_column(cells: list[Any]) -> Column:
    """Numbers stay numbers, so that a decimal comma in columns of text cannot touch them."""
    if all(cell == "" or type(cell) in (int, float) for cell in cells):
        return pa.chunked_array([[None if cell == "" else cell for cell in cells]], pa.float64())
    return pa.chunked_array([[spell(cell) or None for cell in cells]], pa.string())
