"""Choosing one type for each column across files, and converting them to it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leadline.config.data import ColumnType
from leadline.data.reading import words
from leadline.data.reading.cells import first_cell, probe
from leadline.data.reading.column_types import MANY_VALUES, are_typos, likely_type
from leadline.data.reading.conversion import Converter, Spelling

Values: TypeAlias = np.ndarray | pd.Series


@dataclass
class TypeInference:
    """The first file's cells decide, and the other files must agree."""

    files: list[Converter]
    declared: dict[str, ColumnType]
    ids: Collection[str] = ()
    # Where cells disagree, pick a type and note it in `settled`, rather than ask the user.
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
                del file.cells.columns[name]
        return [file.frame(columns) for file, columns in converted.items()]

    def holders(self, name: str) -> list[Converter]:
        return [file for file in self.files if name in file.cells.columns]

    def likely(self, name: str) -> ColumnType:
        if name in self.declared:
            self.spelling.reasons[name] = "data.columns says so"
            return self.declared[name]
        columns = [file.cells.columns[name] for file in self.holders(name)]
        filled = next((cells for cells in columns if cells.null_count < len(cells)), columns[0])
        kind, self.spelling.reasons[name] = likely_type(name, filled)
        return kind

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
        for file, parsed in readings.items():
            if name in self.declared or not parsed.unparsable.any():
                continue
            cells = file.cells.columns[name]
            example = first_cell(cells, parsed.unparsable)
            has_typos = are_typos(cells, parsed)
            # A column that only train has is never used, so it is not worth a question.
            is_used = len(files) == len(self.files) and name not in self.ids
            is_doubtful = is_used and (has_typos or file is not files[0])
            if is_doubtful and not self.settles:
                break
            if is_doubtful and has_typos and len(pc.unique(cells)) > MANY_VALUES:
                count = sum(int(each.unparsable.sum()) for each in readings.values())
                self.settled[name] = f"other cells count as missing: {count:,}, such as {example}"
                break
            reason = f"it holds {example} among {kind}s"
            if is_doubtful:
                self.settled[name] = reason
            self.types[name], self.spelling.reasons[name] = "category", reason
            return None
        if name in self.declared or name in self.settled:
            self.spelling.lenient.append(name)
        return [file.accept(name, kind, parsed) for file, parsed in readings.items()]
