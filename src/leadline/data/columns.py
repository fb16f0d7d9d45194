"""Picking, converting and adding the columns that steps work on."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from leadline.core.errors import UserError, suggest
from leadline.core.names import Names, as_list, match_column

is_number = pd.api.types.is_numeric_dtype
is_date = pd.api.types.is_datetime64_any_dtype
is_text = pd.api.types.is_string_dtype
SORTS = {"all numbers": is_number, "all categories": is_text, "all dates": is_date}


def column_of(rows: pd.DataFrame, name: str) -> pd.Series:
    if (found := match_column(name, rows.columns)) is None:
        raise UserError(f"there is no column '{name}' at this point. {suggest(name, rows.columns)}")
    return rows[found]


def numbers_of(rows: pd.DataFrame, name: str) -> pd.Series:
    values = column_of(rows, name)
    if not is_number(values):
        raise UserError(
            f"'{name}' does not hold numbers. Name another column, or convert it with `map`."
        )
    return values


def pick(rows: pd.DataFrame, names: Names) -> list[str]:
    """Columns by name, by a pattern with `*`, or by sort, as in `all numbers`."""
    picked: list[str] = []
    for name in as_list(names):
        if name not in rows and name in SORTS:
            picked += [column for column, dtype in rows.dtypes.items() if SORTS[name](dtype)]
        elif name not in rows and "*" in name:
            pattern = re.compile(re.escape(name).replace(r"\*", ".*"), re.DOTALL)
            if not (matches := list(filter(pattern.fullmatch, rows.columns))):
                raise UserError(f"no column matches '{name}'. {suggest(name, rows.columns)}")
            picked += matches
        else:
            picked.append(str(column_of(rows, name).name))
    return list(dict.fromkeys(picked))


def spell(value: object) -> str:
    """A value as text. Whole numbers lose their `.0`, so that 3 and '3' are one category."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def by_distinct(values: pd.Series, convert: Callable[[Any], object], dtype: str) -> pd.Series:
    """Convert each distinct value once. Missing values stay missing."""
    codes, distinct = pd.factorize(values)
    converted = pd.array([convert(value) for value in distinct.tolist()], dtype=dtype)
    return pd.Series(converted.take(codes, allow_fill=True), values.index, name=values.name)


def as_text(values: pd.Series) -> pd.Series:
    return values if is_text(values.dtype) else by_distinct(values, spell, "str")


def standardised(values: pd.Series) -> pd.Series:
    """Any column as one of the three sorts that steps expect. Infinities count as missing."""
    if is_number(values):
        numbers = values.astype(np.float64)
        return numbers.mask(infinite) if (infinite := np.isinf(numbers)).any() else numbers
    if is_date(values) or values.dtype == "str":
        return values
    inferred = values.astype(object).infer_objects()
    return standardised(inferred) if is_number(inferred) else as_text(inferred).astype("str")


def with_columns(rows: pd.DataFrame, new: Mapping[str, Any]) -> pd.DataFrame:
    """Add columns at the end, or replace them where they stand."""
    added = pd.DataFrame(
        {name: standardised(pd.Series(values, rows.index)) for name, values in new.items()},
        index=rows.index,
        copy=False,
    )
    replaced = [name for name in new if name in rows]
    joined = pd.concat([rows.drop(columns=replaced), added], axis=1)
    return joined[[*rows, *(name for name in new if name not in rows)]] if replaced else joined
