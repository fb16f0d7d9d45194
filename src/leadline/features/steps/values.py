"""Steps that rewrite or combine values."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, MinLen

from leadline.core.errors import UserError
from leadline.core.names import Names
from leadline.data.columns import (
    as_text,
    by_distinct,
    column_of,
    is_date,
    numbers_of,
    pick,
    spell,
    with_columns,
)
from leadline.data.formula import calculate
from leadline.features.step import FittedStep, Step

Value = str | int | float


@dataclass
class Compute(Step):
    """A formula's result. Conditions give 1 and 0."""

    into: str
    formula: str

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return with_columns(rows, {self.into: calculate(self.formula, rows)})


@dataclass
class Map(Step):
    """Replace the listed values. Others become `other` and missing ones `missing`, if given.

    The result holds numbers when all the replacements are numbers.
    """

    column: str
    values: dict[Any, Value]
    into: str | None = None
    other: Value | None = None
    missing: Value | None = None

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        column = column_of(rows, self.column)
        # JSON spells YAML's True as `true`, whatever the table does.
        table = {spell(old): new for old, new in self.values.items()}
        for truth in {"true", "false"} & set(table):
            table |= dict.fromkeys([truth.title(), truth.upper()], table[truth])
        results = [*table.values(), self.other, self.missing]
        numeric = not any(isinstance(result, str) for result in results)

        def convert(text: str) -> object:
            result = table.get(text, text if self.other is None else self.other)
            try:
                return float(result) if numeric else spell(result)
            except ValueError:
                raise UserError(
                    f"'{column.name}' holds '{text}', for which `values` gives no number. "
                    "Add it there, or give `other`."
                ) from None

        mapped = by_distinct(as_text(column), convert, "float64" if numeric else "str")
        if self.missing is not None:
            mapped = mapped.mask(column.isna(), self.missing if numeric else spell(self.missing))
        return with_columns(rows, {self.into or str(column.name): mapped})


@dataclass
class MergeRare(FittedStep):
    """Values seen fewer than `fewer_than` times, or never, become `value`. Missing stays."""

    columns: Names
    fewer_than: Annotated[int, Ge(1)] = 10
    value: str = "Rare"

    def fit(self, rows: pd.DataFrame) -> Self:
        counts = {name: as_text(rows[name]).value_counts() for name in pick(rows, self.columns)}
        self.common_ = {name: seen.index[seen >= self.fewer_than] for name, seen in counts.items()}
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        merged = {}
        for name, common in self.common_.items():
            text = as_text(rows[name])
            merged[name] = text.where(text.isna() | (common.get_indexer(text) >= 0), self.value)
        return with_columns(rows, merged)


@dataclass
class AsCategory(Step):
    """Treat numbers as names, with no order."""

    columns: Names

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return with_columns(rows, {name: as_text(rows[name]) for name in pick(rows, self.columns)})


@dataclass
class Cross(Step):
    """A category for each combination of values. A missing one reads `missing`."""

    columns: Annotated[list[str], MinLen(2)]
    into: str | None = None

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = pick(rows, self.columns)
        crossed, *others = (as_text(rows[name]).fillna("missing") for name in names)
        for other in others:
            crossed = crossed + " & " + other
        return with_columns(rows, {self.into or "_".join(names): crossed})


@dataclass
class Bins(FittedStep):
    """Bins of a number, each holding its upper edge. The outer ones are open; missing stays."""

    column: str
    into: str | None = None
    edges: list[float] | None = None
    quantiles: Annotated[int, Ge(2)] | None = None
    equal_widths: Annotated[int, Ge(2)] | None = None

    def fit(self, rows: pd.DataFrame) -> Self:
        if [self.edges, self.quantiles, self.equal_widths].count(None) != 2:
            raise UserError("give one of `edges`, `quantiles` and `equal_widths`.")
        values = numbers_of(rows, self.column)
        edges = np.array(self.edges or [], dtype=float)
        if self.quantiles:
            edges = values.quantile(np.arange(1, self.quantiles) / self.quantiles).to_numpy()
        elif self.equal_widths:
            edges = np.linspace(values.min(), values.max(), self.equal_widths + 1)[1:-1]
        self.edges_ = np.unique(edges[~np.isnan(edges)])
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        values = numbers_of(rows, self.column)
        # As few figures as tell the edges apart.
        spellings = ([f"{edge:.{figures}g}" for edge in self.edges_] for figures in (6, 17))
        edges = next(spelt for spelt in spellings if len(set(spelt)) == len(spelt))
        ends = pairwise(["-inf", *edges, "inf"])
        names = pd.array([f"({low}, {high}]" for low, high in ends], dtype="str")
        bins = np.where(values.isna(), -1, np.searchsorted(self.edges_, values))
        return with_columns(
            rows, {self.into or str(values.name): names.take(bins, allow_fill=True)}
        )


DatePart = Literal[
    "year", "quarter", "month", "day", "weekday", "day_of_year", "days_in_month", "hour", "minute"
]


@dataclass
class DateParts(Step):
    """Add `<column>_<part>` numbers. The date itself reaches models as a count of days."""

    columns: Names
    parts: list[DatePart] | None = None

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        new = {}
        for name in pick(rows, self.columns):
            if not is_date(rows[name]):
                raise UserError(f"'{name}' does not hold dates. Set it to date in data.columns.")
            for part in self.parts or ["year", "month", "day", "weekday", "day_of_year", "hour"]:
                new[f"{name}_{part}"] = getattr(
                    rows[name].dt, part.replace("weekday", "day_of_week")
                )
        return with_columns(rows, new)
