"""Numbers with more to them, `57.1 kg`, `2h 50m`, `2:30 PM` or `60+`, in one unit a column.

Durations go the same way as other units. `pandas.to_timedelta` refuses `2 hrs` and `14:30`, and
reads `1,5 h` as 15 hours and `PT1.5H` as five.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leadline.config.data import DecimalMark
from leadline.data.reading import numbers, units
from leadline.data.reading.cells import Column, as_text
from leadline.data.reading.quantity_forms import MAX_TERMS, NUMBER, Form, read_form

# What a shape could not tell, since it hides the digits.
REWRITING = {
    "[−–]": "-",
    r"[\xa0\x{202f}]": " ",
    # `16:9` is no time, and a `#` of the cell's own is no number.
    r"^\d+:(?:\d|[6-9]\d|\d{3,})$|#": "?",
    "(?i)^(?:noon|midday)$": "12 pm",
    "(?i)^midnight$": "12 am",
    "(?i)^([ap]m) (.*)$": r"\2 \1",
    r"(?i)^(\d\d?)\.(\d\d) ?([ap]\.? ?m\.?|uhr)$": r"\1:\2 \3",
    r"^(-?\d+)[.:](\d\d:\d\d:\d\d)": r"\1d \2",
    # A time of day stays local.
    r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|UTC|[A-Z]{2,3}T)$": r"\1",
    r"(:\d\d:\d\d(?:\.\d+)?)[-+][01]\d(?::?\d\d)?$": r"\1",
}
# Rarer than this among bare numbers, letters are typos and not units.
MIN_SHARE_WITH_UNIT = 0.1
# The "unit" of a column whose numbers stay as they are, beside a column that names their units.
AS_WRITTEN = "(as written)"
MAX_UNITS = 4
MIN_DISTINCT_NUMBERS = 20


@dataclass
class Shaped:
    """A column's distinct cells as shapes and numbers."""

    rows: np.ndarray  # Each row's position among the distinct cells.
    shapes: list[str]
    shape_of: np.ndarray  # Each distinct cell's position in `shapes`.
    digits: list[list[str]]  # Each distinct cell's numbers.

    @classmethod
    def of(cls, column: Column) -> "Shaped":
        distinct = pc.unique(column)
        text = numbers.without_missing(as_text(distinct)).fill_null("")
        for found, replacement in REWRITING.items():
            text = pc.replace_substring_regex(text, found, replacement)
        pieces = [NUMBER.split(cell, MAX_TERMS) for cell in text.to_pylist()]
        shape_of, shapes = pd.factorize(np.array(["#".join(p[::2]) for p in pieces], object))
        rows = pc.index_in(column, distinct).to_numpy()
        return cls(rows, list(shapes), shape_of, [each[1::2] for each in pieces])

    def counts(self) -> Counter[str]:
        """The rows of each shape, without the missing ones."""
        sizes = np.bincount(self.shape_of[self.rows]).tolist()
        return Counter({s: size for s, size in zip(self.shapes, sizes, strict=True) if s})

    def digits_of(self, shape: str) -> list[list[str]]:
        pairs = zip(self.digits, self.shape_of, strict=True)
        return [digits for digits, position in pairs if self.shapes[position] == shape]


def find_unit(column: Column) -> str:
    """The unit that suits most cells. It is empty for bare numbers, which may still be bounds."""
    shaped = Shaped.of(column)
    shapes = shaped.counts()
    if shapes["#:#"] and 2 * (shapes["#:#"] + shapes["#:#:#"]) > shapes.total():
        return "minutes" if are_minutes(shaped) else "hours"
    leading, later = Counter[str](), Counter[str]()
    for shape, count in shapes.items():
        if (form := read_form(shape)) and form.units[0]:
            leading[form.units[0]] += count
            later.update(form.units[1:])
    if leading.total() <= MIN_SHARE_WITH_UNIT * shapes.total():
        return ""
    # Later terms tell the measure: the `m` of `5m 20s` is no metre.
    return units.main_unit(leading | Counter(set(later)))


def find_only_unit(column: Column) -> str | None:
    """The unit, if every cell is one number and the same word: then a submission can follow it."""
    forms = map(read_form, Shaped.of(column).counts())
    written = {form.units if form and not form.past_bound else () for form in forms}
    return find_unit(column) if list(map(len, written)) == [1] else None


def have_several_measures(column: Column) -> bool:
    """Whether cells are numbers in a few units that do not convert, such as two currencies."""
    shaped = Shaped.of(column)
    shapes = shaped.counts()
    forms = [(read_form(shape), count) for shape, count in shapes.most_common(MAX_UNITS)]
    covered = sum(count for form, count in forms if form and len(form.units) == 1)
    amounts = {digits[0] for digits in shaped.digits if digits}
    if covered < 0.9 * shapes.total() or len(amounts) < MIN_DISTINCT_NUMBERS:
        return False
    in_one_unit = parse_quantities(column, find_unit(column), "point")
    return bool(in_one_unit.unparsable.sum() > 0.1 * shapes.total())


def shapes_of(column: Column) -> Column:
    """Cells without their numbers, which leaves their units."""
    shaped = Shaped.of(column)
    shapes = pa.array([shape or None for shape in shaped.shapes], pa.string())
    return shapes.take(shaped.shape_of[shaped.rows])


def are_minutes(shaped: Shaped) -> bool:
    """Whether `59:30` is minutes and seconds, as it is beside `1:02:03` or with a fraction."""
    short, full = shaped.digits_of("#:#"), shaped.digits_of("#:#:#")
    if not all(second.isdecimal() for _, second in short):
        return True
    firsts, hours = ([int(d[0]) for d in each if d[0].isdecimal()] for each in (short, full))
    return bool(firsts and hours and np.mean(firsts) > max(hours) and max(firsts) < 60)


def parse_quantities(column: Column, unit: str, mark: DecimalMark | None) -> numbers.Parsed:
    """Cells that are plain numbers are taken to be in `unit` already."""
    shaped = Shaped.of(column)
    forms = [read_form(shape, unit == "minutes") for shape in shaped.shapes]
    # All the numbers are read together, so that they share one decimal mark.
    digits = pa.array(shaped.digits, pa.list_(pa.string()))
    has_clocks = any("#:#" in shape for shape in shaped.shapes)
    parsed = numbers.parse_numbers(
        pa.chunked_array([digits.values]), "point" if has_clocks else mark
    )
    cells = pc.list_parent_indices(digits).to_numpy()
    places = np.arange(len(cells)) - digits.offsets.to_numpy()[cells]
    of_term = shaped.shape_of[cells]

    sizes, zeros = map(np.array, zip(*(scale_of(form, unit) for form in forms), strict=True))
    bounds = np.array([form.past_bound if form else 0 for form in forms])[of_term]
    if bounds.any():
        decimals = pc.extract_regex(digits.values, r"[.,](?P<decimals>\d+)$").flatten()[0]
        bounds = bounds / 10.0 ** pc.utf8_length(decimals).fill_null(0).to_numpy()
    # The digits of a hash, such as 2e999, may overflow.
    amounts = np.where(np.isinf(parsed.values), np.nan, parsed.values)
    terms = (amounts + bounds * (places == 0)) * sizes[of_term, places]
    values = np.bincount(cells, terms, len(digits)) + zeros[shaped.shape_of]

    half_day = 12 * units.size_in(unit, "h")
    currency = next((form.currency for form in forms if form and form.currency), "")
    for position, form in enumerate(forms):
        if form and form.is_afternoon is not None:
            own = shaped.shape_of == position
            values[own] = values[own] % half_day + half_day * form.is_afternoon
        # Amounts in two currencies are not on one scale.
        elif form and form.currency not in ("", currency) and unit != AS_WRITTEN:
            values[shaped.shape_of == position] = np.nan
    is_filled = np.array(list(map(bool, shaped.shapes)))[shaped.shape_of]
    ambiguous = parsed.ambiguous
    if ambiguous is not None:
        ambiguous = (np.bincount(cells, ambiguous, len(digits)) > 0)[shaped.rows]
    return numbers.Parsed(
        values[shaped.rows], (np.isnan(values) & is_filled)[shaped.rows], ambiguous
    )


def scale_of(form: Form | None, unit: str) -> tuple[np.ndarray, float]:
    """What each number is multiplied by and what is then added, or NaN if it is not in `unit`."""
    sizes = np.zeros(MAX_TERMS)
    if form is None:
        return sizes, np.nan
    converts = unit != AS_WRITTEN
    own = np.array([units.size_in(unit, name) if name and converts else 1 for name in form.units])
    if not (np.diff(own) < 0).all():  # A sum goes from large units to small.
        return sizes, np.nan
    sizes[: len(own)] = own * form.signs
    return sizes, units.zero_in(unit, form.units[0]) if converts else 0
