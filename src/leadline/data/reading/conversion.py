"""Reading one file's columns as given types, the same way in every file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import ColumnType, DateOrder, DecimalMark
from leadline.core.errors import UserError
from leadline.data.reading import units, words
from leadline.data.reading.cells import Cells, as_seconds, blanked, first_cell, is_text, name_rows
from leadline.data.reading.dates import are_iso, parse_dates
from leadline.data.reading.numbers import Parsed, find_decimal, parse_numbers
from leadline.data.reading.quantities import AS_WRITTEN, parse_quantities, shapes_of

QUESTIONS = {
    "number": "its decimal mark. Set data.decimal to point or comma",
    "date": (
        "whether the day or the month comes first. Set data.date_order to day_first or month_first"
    ),
}


@dataclass
class Spelling:
    """What reading train and test settled, for later files. It is stored as `Schema.spelling`."""

    # By separator: a file with another separator was saved by another program.
    decimals: dict[str, DecimalMark] = field(default_factory=dict)
    date_order: DateOrder | None = None
    # Columns of numbers or dates in which any other cell counts as missing.
    lenient: list[str] = field(default_factory=list)
    # Categories that are truths or whole numbers.
    canonical: list[str] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    encoding: str | None = None
    # The unit of each column of quantities. It is empty for numbers that have only bounds.
    units: dict[str, str] = field(default_factory=dict)
    # For each mixed column, the one that takes its cells that are not numbers.
    mixed: dict[str, str] = field(default_factory=dict)
    # The columns of train and of test, where their files have no header.
    headers: list[list[str]] = field(default_factory=list)
    weight_formula: str | None = None


class Converter:
    """What a file proves about its own spelling comes first, then what other files settled."""

    def __init__(self, cells: Cells, spelling: Spelling) -> None:
        self.cells, self.spelling = cells, spelling
        self.proved_order: DateOrder | None = None
        self.proved_decimal = find_decimal(cells)
        if self.proved_decimal:
            spelling.decimals.setdefault(cells.separator, self.proved_decimal)

    @property
    def decimal(self) -> DecimalMark | None:
        # Spreadsheets turn to semicolons where the comma is the decimal mark.
        usual: DecimalMark | None = None if self.cells.separator == ";" else "point"
        return self.proved_decimal or self.spelling.decimals.get(self.cells.separator, usual)

    def learn_date_order(self, names: Iterable[str]) -> None:
        for name in names:
            column = self.cells.columns.get(name)
            if self.proved_order is None and column is not None and not are_iso(column):
                _, self.proved_order = parse_dates(pc.unique(column), None)
        self.spelling.date_order = self.spelling.date_order or self.proved_order

    def parse(self, name: str, kind: ColumnType) -> Parsed:
        column = self.cells.columns[name]
        if kind == "number" and pa.types.is_duration(column.type):
            # Another file may hold the same column as text, in another unit.
            second = units.size_in(self.spelling.units.setdefault(name, "seconds"), "s")
            return parse_numbers(pc.multiply(as_seconds(column), float(second)), None)
        if kind == "number" and name in self.spelling.units and is_text(column):
            return parse_quantities(column, self.spelling.units[name], self.decimal)
        if kind == "number":
            return parse_numbers(column, self.decimal)
        return parse_dates(column, self.proved_order or self.spelling.date_order)[0]

    def accept(self, name: str, kind: ColumnType, parsed: Parsed) -> np.ndarray:
        """The values, unless reading them took a guess or lost a cell."""
        column, place = self.cells.columns[name], f"{self.cells.path}, column '{name}'"
        if parsed.ambiguous is not None:
            raise UserError(
                f"{place} has {first_cell(column, parsed.ambiguous)} (data row "
                f"{parsed.ambiguous.argmax() + 1}), and nothing shows {QUESTIONS[kind]}."
            )
        unparsable = int(parsed.unparsable.sum())
        if unparsable > 1 and unparsable == len(column) - column.null_count:
            raise UserError(
                f"{place} should hold {kind}s, but no cell can be read as one; the first is "
                f"{first_cell(column, parsed.unparsable)}. Correct the file, or state "
                f"another type in data.columns ({name}: category)."
            )
        if unparsable and name not in self.spelling.lenient:
            raise UserError(
                f"{place} should hold {kind}s, but has {first_cell(column, parsed.unparsable)} "
                f"({name_rows(parsed.unparsable)}). Correct the file, or state the type in "
                f"data.columns ({name}: {kind}), which takes such cells as missing."
            )
        return parsed.values

    def convert(self, name: str, kind: ColumnType) -> np.ndarray | pd.Series:
        if kind in ("number", "date"):
            return self.accept(name, kind, self.parse(name, kind))
        text = words.as_words(self.cells.columns[name])
        return words.to_series(words.canonical(text) if name in self.spelling.canonical else text)

    def words_of(self, name: str) -> pd.Series:
        """What a mixed column holds beside its numbers: their units, or the other cells."""
        text = words.as_words(self.cells.columns[name])
        if self.spelling.units.get(name) == AS_WRITTEN:
            return words.to_series(shapes_of(text))
        return words.to_series(blanked(text, pa.array(~self.parse(name, "number").unparsable)))

    def frame(self, columns: dict[str, np.ndarray | pd.Series]) -> pd.DataFrame:
        return pd.DataFrame(columns, index=pd.RangeIndex(self.cells.rows), copy=False)
