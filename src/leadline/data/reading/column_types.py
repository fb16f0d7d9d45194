"""Deciding a column's type from its cells."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import ColumnType
from leadline.data.reading import dates, numbers
from leadline.data.reading.cells import Column, as_text, is_text, probe
from leadline.data.reading.header import name_words

# Zeros before an hour or a month are padding. Before more digits, they make a code.
LEADING_ZERO = r"^0\d\d+$"
# More digits than float64 keeps.
LONG_DIGITS = r"^\d{17,}$"
DATE_WORDS = {"date", "datetime", "when", "dob"}
UNPARSABLE_SHARE = 0.02
FEW_WORDS = 3
MANY_VALUES = 20


def likely_type(name: str, column: Column) -> tuple[ColumnType, str]:
    """The type that most cells suggest, and why. Reading them all may still overturn it."""
    if reason := why_numbered_days(name, column):
        return "date", reason
    if not is_text(column):
        is_date = pa.types.is_timestamp(column.type)
        return (
            ("date", "the file stores dates") if is_date else ("number", "the file stores numbers")
        )
    seen = probe(column)
    if numbers.cast(seen) is None:
        seen = numbers.without_missing(as_text(seen)).drop_null()
        if not len(seen):
            seen = probe(numbers.without_missing(as_text(column)))
    if not len(seen):
        if as_text(column).null_count < len(column):
            return "category", "it holds only words such as NA or None"
        return "number", "it has no values"
    share = numbers.share_of_numbers(seen)
    if share > 0 and (reason := why_codes(seen)):
        return "category", reason
    if share >= 0.5 or (share > 0 and numbers.share_of_numbers(pc.unique(seen)) >= 0.8):
        return "number", "its values are numbers"
    if dates.share_of_dates(seen) >= 0.5:
        return "date", "its values are dates"
    return "category", "its values are not numbers or dates"


def why_numbered_days(name: str, column: Column) -> str | None:
    # The first cell rules out most columns, at no cost.
    first = str(column.drop_null()[0].as_py()).strip() if column.null_count < len(column) else ""
    if re.match(dates.COMPACT, first):
        shape, reason = dates.COMPACT + r"(\.0)?$", "its digits spell year, month and day"
    elif re.match(dates.SERIAL, first) and not DATE_WORDS.isdisjoint(name_words(name)):
        shape, reason = dates.SERIAL, "its name says so, and it counts days as spreadsheets do"
    else:
        return None
    seen = numbers.without_missing(as_text(probe(column)))
    return reason if pc.all(pc.match_substring_regex(seen, shape)).as_py() else None


def why_codes(seen: Column) -> str | None:
    if not pc.all(pc.ascii_is_decimal(seen)).as_py():
        return None
    if pc.any(pc.match_substring_regex(seen, LEADING_ZERO)).as_py():
        return "its digits have leading zeros, as codes do"
    if pc.mean(pc.match_substring_regex(seen, LONG_DIGITS)).as_py() > 0.5:
        return "it has more digits than a number can keep"
    return None


def are_typos(column: Column, parsed: numbers.Parsed) -> bool:
    """Whether the unparsable cells look like typos or notes, rather than values like the others."""
    text = numbers.without_missing(as_text(column))
    unparsable, others = text.filter(parsed.unparsable), text.filter(~parsed.unparsable).drop_null()
    if len(unparsable) <= max(1, UNPARSABLE_SHARE * len(others)) and len(others) > 2:
        return True
    return len(pc.unique(unparsable)) <= FEW_WORDS and len(pc.unique(others)) >= MANY_VALUES
