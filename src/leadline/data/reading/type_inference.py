"""Choosing one type for each column across files, and converting them to it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leadline.config.data import ColumnType, StatedType
from leadline.data.reading import column_types, quantities, units, words
from leadline.data.reading.cells import first_cell, is_text, probe
from leadline.data.reading.conversion import Converter, Spelling
from leadline.data.reading.numbers import Parsed

Values: TypeAlias = np.ndarray | pd.Series
STATED = "data.columns says so"


@dataclass
class TypeInference:
    """The first file's cells decide, and the other files must agree."""

    files: list[Converter]
    declared: Mapping[str, StatedType]
    ids: Collection[str] = ()
    # Where cells need a decision, take it and note it in `settled`, rather than ask the user.
    settles: bool = False
    settled: dict[str, str] = field(default_factory=dict)
    types: dict[str, ColumnType] = field(default_factory=dict)

    @property
    def spelling(self) -> Spelling:
        return self.files[0].spelling

    def convert(self, names: list[str]) -> list[pd.DataFrame]:
        """A frame for each file. Cells are let go once converted, to halve the peak memory."""
        self.types = {name: self.likely(name) for name in names}
        for file in self.files:
            file.learn_date_order(name for name in names if self.types[name] == "date")
        converted: dict[Converter, dict[str, Values]] = {file: {} for file in self.files}
        for name in names:
            for file, values in zip(self.holders(name), self.convert_column(name), strict=True):
                converted[file][name] = values
                if text_name := self.spelling.mixed.get(name):
                    converted[file][text_name] = file.words_of(name)
                    self.types[text_name] = "category"
                del file.cells.columns[name]
        return [file.frame(columns) for file, columns in converted.items()]

    def holders(self, name: str) -> list[Converter]:
        return [file for file in self.files if name in file.cells.columns]

    def likely(self, name: str) -> ColumnType:
        stated, reasons = self.declared.get(name), self.spelling.reasons
        if stated and stated != "mixed":
            reasons[name] = STATED
            return stated
        columns = [file.cells.columns[name] for file in self.holders(name)]
        filled = next((cells for cells in columns if cells.null_count < len(cells)), columns[0])
        if (stated or self.may_settle(name)) and column_types.have_several_measures(filled):
            self.keep_words(name)
            self.spelling.units[name] = quantities.AS_WRITTEN
            reasons[name] = f"its units do not convert, so they go to {self.spelling.mixed[name]}"
            self.settled[name] = reasons[name]
            return "number"
        if stated:
            self.keep_words(name)
            reasons[name] = STATED
            return "number"
        kind, reasons[name] = column_types.likely_type(name, filled)
        if self.may_settle(name) and reasons[name] == column_types.DURATIONS:
            self.settled[name] = reasons[name]
        may_be_quantity = self.may_settle(name) and reasons[name] == column_types.NO_NUMBERS
        return "number" if may_be_quantity and column_types.are_quantities(filled) else kind

    def may_settle(self, name: str) -> bool:
        return self.settles and name not in self.ids

    def keep_words(self, name: str) -> None:
        text_name = f"{name}_text"
        while text_name in self.files[0].cells.columns or text_name in self.types:
            text_name += "_"
        self.spelling.mixed[name] = text_name
        self.spelling.reasons[text_name] = f"it holds what '{name}' has beside numbers"

    def convert_column(self, name: str) -> list[Values]:
        files = self.holders(name)
        if self.types[name] in ("number", "date") and (values := self.as_values(name, files)):
            return values
        columns = [file.cells.columns[name] for file in files]
        if all(words.is_canonisable(words.as_words(probe(cells))) for cells in columns) and all(
            words.is_canonisable(words.as_words(pc.unique(cells))) for cells in columns
        ):
            self.spelling.canonical.append(name)
        return [file.convert(name, self.types[name]) for file in files]

    def as_values(self, name: str, files: list[Converter]) -> list[Values] | None:
        """The column as numbers or dates, or None if it turns out to be a category."""
        kind = self.types[name]
        readings = {file: file.parse(name, kind) for file in files}
        if kind == "number" and (name in self.declared or self.may_settle(name)):
            readings = self.with_units(name, readings)
        faulty = [file for file, parsed in readings.items() if parsed.unparsable.any()]
        is_decided = name in self.declared or name in self.spelling.mixed
        if faulty and not is_decided and not self.stays(name, faulty[0], readings):
            self.types[name] = "category"
            self.spelling.units.pop(name, None)
            return None
        if name in self.declared or name in self.settled:
            self.spelling.lenient.append(name)
        return [file.accept(name, kind, parsed) for file, parsed in readings.items()]

    def with_units(self, name: str, plain: dict[Converter, Parsed]) -> dict[Converter, Parsed]:
        """Read the column as quantities, if that makes sense of more of its cells."""
        file = next((file for file, parsed in plain.items() if parsed.unparsable.any()), None)
        if file is None or self.spelling.units.get(name) == quantities.AS_WRITTEN:
            return plain
        if not is_text(cells := file.cells.columns[name]):
            return plain
        unit = quantities.find_unit(probe(cells))
        # A few values with a bound among them, such as 1, 2, 3+, lose nothing as a category.
        if (
            not unit
            and name not in self.declared
            and len(pc.unique(cells)) <= column_types.MANY_VALUES
        ):
            return plain
        self.spelling.units[name] = unit
        readings = {each: each.parse(name, "number") for each in plain}
        if readings[file].unparsable.sum() >= plain[file].unparsable.sum():
            del self.spelling.units[name]
            return plain
        gained = plain[file].unparsable & ~readings[file].unparsable
        value, unit = readings[file].values[gained.argmax()], unit.removeprefix(units.ONES)
        self.spelling.reasons[name] = f"{first_cell(cells, gained)} is {value:g} {unit}".strip()
        if name not in self.declared:
            self.settled[name] = self.spelling.reasons[name]
        return readings

    def stays(self, name: str, file: Converter, readings: dict[Converter, Parsed]) -> bool:
        """Whether a column with unparsable cells in `file` still holds numbers or dates."""
        cells, kind = file.cells.columns[name], self.types[name]
        example = first_cell(cells, readings[file].unparsable)
        unparsable, others = column_types.split_cells(cells, readings[file])
        has_typos = column_types.are_typos(unparsable, others)
        are_exceptions = has_typos or column_types.are_notes(unparsable, others)
        # A column that only train has is never used, so it is not worth a question.
        is_used = len(readings) == len(self.files) and name not in self.ids
        is_doubtful = is_used and (are_exceptions or file is not self.files[0])
        if is_doubtful and not self.settles:
            return True  # Accepting it will name the cells, and ask.
        if is_used and self.settles and len(pc.unique(cells)) > column_types.MANY_VALUES:
            may_be_mixed = kind == "number" and not has_typos
            if may_be_mixed and column_types.are_mostly_numbers(unparsable, others):
                self.keep_words(name)
            if are_exceptions or name in self.spelling.mixed:
                self.note_unparsable(name, readings, example)
                return True
        self.spelling.reasons[name] = f"it holds {example} among {kind}s"
        self.settled.pop(name, None)
        if is_doubtful:
            self.settled[name] = self.spelling.reasons[name]
        return False

    def note_unparsable(self, name: str, readings: dict[Converter, Parsed], example: str) -> None:
        count = sum(int(parsed.unparsable.sum()) for parsed in readings.values())
        text_name = self.spelling.mixed.get(name)
        fate = f"go to {text_name}" if text_name else "count as missing"
        said = [self.settled.get(name), f"other cells {fate}: {count:,}, such as {example}"]
        self.settled[name] = "; ".join(filter(None, said))
