"""Dates and times as people write them. A column may mix forms, but has one order."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import DateOrder
from leadline.data.reading.cells import Column, as_mask, as_text, is_text, probe
from leadline.data.reading.numbers import Parsed, without_missing

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
DAYS = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}",
    r"\d\d?/\d\d?/\d\d",
    r"\d\d-\d\d-\d\d",
    r"\d\d\.\d\d\.\d\d",
    rf"\d\d?[-/ ]?{MONTH}[-/, ]*(?:\d{{4}}|\d\d)",
    rf"{MONTH}[-/. ]+(?:\d\d?[-/, ]+)?\d{{4}}",
    r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])",
]
DATE = (
    rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{'|'.join(DAYS)})"
    r"(?:(?:T|,? +)(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?)"
    r" ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?$"
)
COMPACT = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-2]\d|3[01])"
COMPACT_WHOLE = COMPACT + r"(?:(?:[01]\d|2[0-3])[0-5]\d[0-5]\d)?(?:\.0)?$"
# How spreadsheets count the days from 1982 to 2064.
SERIAL = r"^[3-5]\d{4}(\.\d+)?$"
# Since 1970, from 1998 to 2039: too many digits for a number to keep.
NANOSECONDS = r"^(?:9\d{17}|1\d{18}|2[01]\d{17})$"
SERIAL_START = np.datetime64("1899-12-30", "us")
# Every separator but the point has become a hyphen by the time that these are tried.
PLAIN_FORMATS = [
    *("%Y-%m-%d", "%Y.%m.%d", "%Y-%m", "%d.%m.%Y", "%d.%m.%y"),
    *("%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%d%b%y", "%b-%d-%Y", "%b.-%d-%Y", "%b-%Y"),
    *("%d-%B-%Y", "%d-%B-%y", "%B-%d-%Y", "%B-%Y"),
]
ORDERED_FORMATS: dict[DateOrder, list[str]] = {
    "day_first": ["%d-%m-%Y", "%d-%m-%y"],
    "month_first": ["%m-%d-%Y", "%m-%d-%y"],
    "year_first": ["%y-%m-%d", "%y.%m.%d"],
}
TIME_FORMATS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p", "%I:%M:%S.%f%p"]
# As in spreadsheets. Python alone would have someone born in 60 born in 2060.
LAST_SHORT_YEAR = 2049
NEVER = np.datetime64("NaT", "us")


def share_of_dates(text: Column) -> float:
    """Roughly how many of the cells have the shape of a date."""
    return float(as_mask(pc.match_substring_regex(separated(text), DATE)).mean())


def separated(text: Column) -> Column:
    """20240131, 20240131T150400 and 20240131150400 with their separators."""
    text = pc.replace_substring_regex(text, r"^(\d{8}|\d{14})\.0$", r"\1")
    text = pc.replace_substring_regex(text, COMPACT + "$", r"\1-\2-\3")
    return pc.replace_substring_regex(text, COMPACT + r"T?(\d\d)(\d\d)", r"\1-\2-\3T\4:\5:")


def cast(text: Column) -> np.ndarray | None:
    try:
        return text.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def are_iso(column: Column) -> bool:
    """Whether the column holds timestamps, or text that Arrow reads as it is."""
    return pa.types.is_timestamp(column.type) or (
        is_text(column) and cast(probe(column)) is not None
    )


def parse_dates(column: Column, order: DateOrder | None) -> tuple[Parsed, DateOrder | None]:
    """The dates, in UTC if they give an offset, and the order of day and month that they prove.

    `order` is used when they prove none.
    """
    all_parsed = np.zeros(len(column), dtype=bool)
    if are_iso(column) and (values := cast(column)) is not None:
        return Parsed(values, all_parsed), None
    text = without_missing(as_text(column))
    if cast(probe(text)) is not None and (values := cast(text)) is not None:
        return Parsed(values, all_parsed), None
    parts = pc.extract_regex(separated(text), DATE).flatten()
    day, time, sign, hours, minutes = parts
    day = pc.replace_substring_regex(day, "[-/, ]+", "-")
    day = pc.replace_substring(day, "Sept-", "Sep-")
    days, proved, ambiguous = read_days(day, order)
    clock = pc.replace_substring_regex(pc.replace_substring(time, " ", ""), "^$", "0:00")
    values = days + (read(clock, TIME_FORMATS) - np.datetime64("1900-01-01"))
    offset = (whole(hours) * 60 + whole(minutes)) * np.where(as_mask(pc.equal(sign, "-")), -1, 1)
    values -= offset.astype("timedelta64[m]")
    if (is_serial := as_mask(pc.match_substring_regex(text, SERIAL))).any():
        serials = text.filter(is_serial).cast(pa.float64()).to_numpy()
        values[is_serial] = SERIAL_START + np.rint(serials * 86_400).astype("timedelta64[s]")
    if (is_epoch := as_mask(pc.match_substring_regex(text, NANOSECONDS))).any():
        values[is_epoch] = text.filter(is_epoch).cast(pa.int64()).to_numpy().view("datetime64[ns]")
    unparsable = np.isnat(values) & as_mask(text.is_valid())
    return Parsed(values, unparsable, ambiguous), proved


def read_days(
    day: Column, order: DateOrder | None
) -> tuple[np.ndarray, DateOrder | None, np.ndarray | None]:
    """The days, the order that they prove, and the cells that are ambiguous for want of one."""
    readings = {
        each: read(day, [*forms, *PLAIN_FORMATS]) for each, forms in ORDERED_FORMATS.items()
    }
    counts = {each: int(np.count_nonzero(~np.isnat(days))) for each, days in readings.items()}
    # Most of 31/01/24 and its like can be read year first too, which is rarely meant. It is,
    # if the last number runs through the days of a month.
    short = pc.extract_regex(pc.unique(day), r"^\d\d[-.]\d\d?[-.](?P<last>\d\d)$").flatten()[0]
    if pc.count_distinct(short).as_py() >= 28 and counts["year_first"] == max(counts.values()):
        return readings["year_first"], "year_first", None
    if order != "year_first":
        del counts["year_first"]
    chosen = max(counts, key=lambda each: (counts[each], each == order))
    if counts["day_first"] != counts["month_first"]:
        return readings[chosen], chosen, None
    differ = readings["day_first"].view(np.int64) != readings["month_first"].view(np.int64)
    return readings[chosen], None, differ if order is None and differ.any() else None


def read(text: Column, formats: list[str]) -> np.ndarray:
    """Each cell by the first format that fits it."""
    distinct = pc.unique(text)
    cells, values = distinct.to_pandas(), np.full(len(distinct), NEVER)
    for form in formats:
        if (unread := np.isnat(values) & cells.notna().to_numpy()).any():
            found = pd.to_datetime(cells[unread], format=form, errors="coerce")
            if "%y" in form:
                found = found.mask(
                    found.dt.year > LAST_SHORT_YEAR, found - pd.DateOffset(years=100)
                )
            values[unread] = found
    return values[pc.index_in(text, distinct).to_numpy()]


def whole(digits: Column) -> np.ndarray:
    return (
        pc.utf8_lpad(digits.fill_null(""), 1, "0").cast(pa.int64()).to_numpy(zero_copy_only=False)
    )
