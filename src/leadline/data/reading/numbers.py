"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency, a per cent or brackets."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import DecimalMark
from leadline.data.reading.cells import Cells, Column, as_mask, as_text, blanked, is_text, probe

# In lower case. They mean "no value" only among numbers and dates.
MISSING = [
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "missing"),
    *("unknown", "?", "-", "--", "–", "—", ".", "#n/a", "#na", "#div/0!", "#value!", "#ref!"),
    *("#num!", "#name?", "#null!"),
]
CURRENCY = r"(?:R\$|US\$|\p{Sc})"
TIDYING = {
    "[−–]": "-",
    r"^\((.*)\)$": r"-\1",
    r"^([^-]+)-$": r"-\1",
    rf"^([-+]?){CURRENCY} ?| ?{CURRENCY}$| ?%$": r"\1",
}
MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (r"\.", ","), "comma": (",", r"\.")}


@dataclass
class Parsed:
    values: np.ndarray
    unparsable: np.ndarray  # Cells that hold something else, which are missing in `values`.
    ambiguous: np.ndarray | None = None  # Cells that another convention would read otherwise.


def pattern(mark: DecimalMark) -> str:
    point, other = MARKS[mark]
    # Groups of two are India's lakhs.
    grouped = rf"[1-9]\d{{0,2}}(?:{other}\d\d)*(?:[{other} '’]\d{{3}})+"
    plain = rf"(?:\d+(?:{point}\d*)?|{point}\d+)(?:e[-+]?\d+)?"
    return rf"(?i)^[-+]?(?:{plain}|{grouped}(?:{point}\d+)?|inf|infinity)$"


def without_missing(text: Column) -> Column:
    return blanked(text, pc.is_in(pc.ascii_lower(text), pa.array(MISSING)))


def tidied(text: Column) -> Column:
    """Cells without what surrounds their digits. NFKC makes wide digits and spaces plain."""
    # It would also make 22 of 2², so such signs are spoiled first.
    text = pc.utf8_normalize(pc.replace_substring_regex(text, r"\p{No}", "?"), "NFKC")
    for found, replacement in TIDYING.items():
        text = pc.replace_substring_regex(text, found, replacement)
    return text


def share_of_numbers(text: Column) -> float:
    """Roughly how many of the cells are numbers, under either decimal mark."""
    if cast(text) is not None:
        return 1.0
    either = pc.match_substring_regex(tidied(text), "|".join(map(pattern, MARKS)))
    return float(as_mask(either).mean())


def find_decimal(cells: Cells) -> DecimalMark | None:
    """The mark that most of the file's columns of numbers need, if any needs one."""
    probes = [probe(column) for column in cells.columns.values() if is_text(column)]
    probes = [each for each in probes if len(each)]
    if not probes:
        return None
    together = pa.chunked_array([chunk for each in probes for chunk in each.chunks])
    distinct = as_text(together).combine_chunks().dictionary_encode(null_encoding="encode")
    text = tidied(without_missing(distinct.dictionary))
    starts = np.cumsum([0, *map(len, probes[:-1])])
    fits = {}
    for mark in MARKS:
        is_fine = as_mask(pc.match_substring_regex(text, pattern(mark)).fill_null(True))
        fits[mark] = np.logical_and.reduceat(is_fine[distinct.indices.to_numpy()], starts)
    lead = int(fits["point"].sum()) - int(fits["comma"].sum())
    return None if lead == 0 else "point" if lead > 0 else "comma"


def cast(text: Column) -> np.ndarray | None:
    try:
        return text.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def parse_numbers(column: Column, mark: DecimalMark | None) -> Parsed:
    """Read under the mark that fits more cells. If both do as well, the file's `mark` decides."""
    all_parsed = np.zeros(len(column), dtype=bool)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return Parsed(column.cast(pa.float64(), safe=False).to_numpy(), all_parsed)
    # A failing cast is slow, so each is tried on a probe first.
    is_plain = mark == "point" and is_text(column) and cast(probe(column)) is not None
    if is_plain and (values := cast(column)) is not None:
        return Parsed(values, all_parsed)
    text = without_missing(as_text(column))
    if mark == "point" or not pc.any(pc.match_substring(text, ".")).as_py():
        pointed = pc.replace_substring(text, ",", ".") if mark == "comma" else text
        if cast(probe(pointed)) is not None and (values := cast(pointed)) is not None:
            return Parsed(values, all_parsed)
    return parse_written(text, mark)


def parse_written(text: Column, mark: DecimalMark | None) -> Parsed:
    distinct = pc.unique(text)
    rows = pc.index_in(text, distinct).to_numpy()
    bare = tidied(distinct)
    scale = np.where(as_mask(pc.ends_with(distinct, "%")), 100.0, 1.0)
    # Amounts in two currencies are not on one scale.
    symbols = pc.extract_regex(distinct, f"(?P<symbol>{CURRENCY})").flatten()[0]
    if len(used := pc.unique(symbols).drop_null()) > 1:
        bare = blanked(bare, pc.not_equal(symbols, used[0]).fill_null(False))
    readings = {each: read_under(bare, each) / scale for each in MARKS}
    read = {each: int(np.count_nonzero(~np.isnan(readings[each]))) for each in MARKS}
    chosen = max(MARKS, key=lambda each: (read[each], each == mark))
    differ = ~np.isnan(readings["point"]) & ~np.isnan(readings["comma"])
    differ &= readings["point"] != readings["comma"]
    values = readings[chosen]
    if not differ.any():
        # A typed 2.5 among 1,5 can mean one thing only. But a mark that sets off decimals in a
        # column never groups thousands in it: 41.250.000 among 70.24 is a garbled number.
        is_grouped = as_mask(pc.match_substring_regex(bare, "[.,].*[.,]"))
        values = np.where(is_grouped, values, np.fmax(readings["point"], readings["comma"]))
    unparsable = np.isnan(values) & as_mask(distinct.is_valid())
    is_open = mark is None and read["point"] == read["comma"] and differ.any()
    return Parsed(values[rows], unparsable[rows], differ[rows] if is_open else None)


def read_under(bare: pa.Array, mark: DecimalMark) -> np.ndarray:
    fitting = blanked(bare, pc.invert(pc.match_substring_regex(bare, pattern(mark))))
    digits = pc.replace_substring_regex(fitting, f"[{MARKS[mark][1]} '’]", "")
    return pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
