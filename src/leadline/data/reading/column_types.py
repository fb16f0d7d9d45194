"""Deciding a column's type from its cells."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import ColumnType
from leadline.data.reading import dates, numbers, quantities, units
from leadline.data.reading.cells import Column, as_mask, as_text, is_text, probe
from leadline.data.reading.header import name_words
from leadline.data.reading.items import are_listed_numbers

# Zeros before an hour or a month are padding. Before more digits, they make a code.
LEADING_ZERO = r"^0\d\d+$"
# Past this, float64 cannot keep every whole number.
MAX_EXACT = 2**53
DATE_WORDS = {"date", "datetime", "when", "dob"}
TIME_WORDS = {"time", "timestamp", "ts", "at", "epoch", "ns"}
TYPO_SHARE = 0.02
FEW_WORDS = 3
MANY_VALUES = 20
MIN_QUANTITIES = 5
MAX_QUANTITY_LENGTH = 60
DURATIONS = "the file stores durations, which are read in seconds"
NO_NUMBERS = "its values are not numbers or dates"


def likely_type(name: str, column: Column) -> tuple[ColumnType, str]:
    """The type that most cells suggest, and why. Reading them all may still overturn it."""
    if reason := why_numbered_dates(name, column):
        return "date", reason
    if pa.types.is_timestamp(column.type):
        return "date", "the file stores dates"
    if pa.types.is_duration(column.type):
        return "number", DURATIONS
    if not is_text(column):
        if pa.types.is_integer(column.type) and are_too_long(as_text(probe(column))):
            return "category", "it has more digits than a number can keep"
        return "number", "the file stores numbers"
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
    return "category", NO_NUMBERS


def why_numbered_dates(name: str, column: Column) -> str | None:
    # The first cell rules out most columns, at no cost.
    first = str(column.drop_null()[0].as_py()).strip() if column.null_count < len(column) else ""
    words = name_words(name)
    if re.match(dates.COMPACT_WHOLE, first):
        shape, reason = dates.COMPACT_WHOLE, "its digits spell year, month and day"
    elif re.match(dates.SERIAL, first) and not DATE_WORDS.isdisjoint(words):
        shape, reason = dates.SERIAL, "its name says so, and it counts days as spreadsheets do"
    elif re.match(dates.NANOSECONDS, first) and not (DATE_WORDS | TIME_WORDS).isdisjoint(words):
        shape, reason = dates.NANOSECONDS, "its name says so, and it counts nanoseconds since 1970"
    else:
        return None
    seen = numbers.without_missing(as_text(probe(column)))
    return reason if pc.all(pc.match_substring_regex(seen, shape)).as_py() else None


def why_codes(seen: Column) -> str | None:
    if not pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(seen, "-"))).as_py():
        return "its cells list choices" if are_listed_numbers(seen) else None
    if pc.any(pc.match_substring_regex(seen, LEADING_ZERO)).as_py():
        return "its digits have leading zeros, as codes do"
    return "it has more digits than a number can keep" if are_too_long(seen) else None


def are_too_long(digits: Column) -> bool:
    """Whether float64 would round most of these whole numbers, or make two of them one."""
    values = numbers.cast(pc.unique(digits))
    if values is None or not (is_long := np.abs(values) >= MAX_EXACT).any():
        return False
    return bool(is_long.mean() > 0.5 or len(np.unique(values[is_long])) < is_long.sum())


def are_quantities(column: Column) -> bool:
    """Whether a column that is not plain numbers holds numbers with units or bounds."""
    if (text := amounts_in(column)) is None:
        return False
    unit, distinct = quantities.find_unit(text), len(pc.unique(text))
    if not unit and (distinct <= MANY_VALUES or numbers.share_of_numbers(text) == 1):
        return False
    # Of a few values, `36 months` is a quantity, but `2h` or `4 door` may be a code.
    is_spelled_out = units.is_known(unit) and pc.all(pc.match_substring(text, " ")).as_py()
    if distinct < (2 if is_spelled_out else MIN_QUANTITIES):
        return False
    return quantities.parse_quantities(text, unit, "point").unparsable.mean() < 0.1


def have_several_measures(column: Column) -> bool:
    has_words = (
        is_text(column)
        and as_mask(pc.match_substring_regex(probe(column), r"\d.*[^\d.,]$|\p{Sc}|^[A-Z]{3}")).any()
    )
    text = amounts_in(column) if has_words else None
    return text is not None and quantities.have_several_measures(text)


def amounts_in(column: Column) -> Column | None:
    """Some of the cells that are short and have digits, if most are."""
    text = numbers.without_missing(as_text(probe(column))).drop_null()
    is_short = pc.less(pc.utf8_length(text), MAX_QUANTITY_LENGTH)
    amounts = text.filter(pc.and_(is_short, pc.match_substring_regex(text, r"\d")))
    return amounts if 2 * len(amounts) > len(text) else None


def split_cells(column: Column, parsed: numbers.Parsed) -> tuple[Column, Column]:
    """The cells that could not be parsed, and those that could."""
    text = numbers.without_missing(as_text(column))
    return text.filter(parsed.unparsable), text.filter(~parsed.unparsable).drop_null()


def are_typos(unparsable: Column, others: Column) -> bool:
    """Whether the unparsable cells are rare, or are numbers under the other decimal mark.

    A spreadsheet in another language makes 41.250.000.000 of 41.25.
    """
    if len(unparsable) <= max(1, TYPO_SHARE * len(others)) and len(others) > 2:
        return True
    are_bare = as_mask(pc.match_substring_regex(unparsable, r"^-?[\d.,]+$")).mean() > 0.9
    are_garbled = are_bare and numbers.share_of_numbers(unparsable) > 0.9
    return bool(are_garbled and len(pc.unique(others)) >= MANY_VALUES)


def are_notes(unparsable: Column, others: Column) -> bool:
    """Whether the unparsable cells are a few words, such as `refused`, among many values."""
    return len(pc.unique(unparsable)) <= FEW_WORDS and len(pc.unique(others)) >= MANY_VALUES


def are_mostly_numbers(unparsable: Column, others: Column) -> bool:
    is_few = len(pc.unique(unparsable)) <= 10 or len(unparsable) <= len(others) / 10
    return is_few and len(pc.unique(others)) >= MANY_VALUES
