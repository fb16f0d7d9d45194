"""Units that one column may mix, with their sizes."""

import math
import re
from itertools import product

MINUTE, HOUR, DAY = 60, 3_600, 86_400
# Each measure's units: the name to report, then other spellings. Plurals need no entry.
# Of measures that fit a column equally well, as with `m`, the first is taken.
MEASURES: dict[str, dict[str, float]] = {
    "length": {
        "mm millimeter millimetre мм": 0.001,
        "cm centimeter centimetre см": 0.01,
        "m meter metre mtr м 米": 1,
        "km kilometer kilometre км 公里": 1_000,
        "inches in inch \" '' ′′ ”": 0.0254,
        "feet ft foot ' ′ ’": 0.3048,
        "yards yd yard": 0.9144,
        "miles mi mile": 1_609.344,
    },
    "time": {
        "nanoseconds ns": 1e-9,
        "microseconds μs us microsecond": 1e-6,
        "milliseconds ms msec millisecond": 0.001,
        "seconds s sec second seg sek сек 秒": 1,
        "minutes m min mn minute minuto minuten мин 分 分钟": MINUTE,
        "hours h hr hour hora heure std stunden ч 小时 時間": HOUR,
        "days d day día jour tag tage дн 天 日": DAY,
        "weeks w wk week": 7 * DAY,
        "months mo mon mth month": 365.25 * DAY / 12,
        "years y yr year": 365.25 * DAY,
    },
    "mass": {
        "mg milligram": 0.001,
        "g gr gm gram г 克": 1,
        "kg kilo kilogram кг 公斤": 1_000,
        "tonnes t tonne": 1_000_000,
        "oz ounce": 28.349523125,
        "lb pound": 453.59237,
        "stones st stone": 6_350.29318,
    },
    "volume": {"ml cc cm3 мл": 1, "cl": 10, "dl": 100, "litres l ltr liter litre л": 1_000},
    "area": {
        "sqft ft2 sqfeet squarefeet": 0.09290304,
        "m2 sqm sqmeter squaremeter": 1,
        "acres acre": 4_046.8564224,
    },
    "speed": {"km/h kmh kph kmph": 1, "mph": 1.609344, "m/s": 3.6, "knots kn kt knot": 1.852},
    "power": {"watts w watt": 1, "kw": 1_000, "hp bhp": 745.7},
    "temperature": {"°c degc": 1, "°f degf": 5 / 9},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "storage": {"bytes b byte": 1, "kb": 2**10, "mb": 2**20, "gb": 2**30, "tb": 2**40},
    "count": {
        "ones st nd rd th": 1,
        "thousands k thousand": 1e3,
        "万": 1e4,
        "lakhs l lac lakh": 1e5,
        "millions m mn mio million": 1e6,
        "crores cr crore": 1e7,
        "亿": 1e8,
        "billions b bn billion": 1e9,
    },
}
# For each measure, every spelling's unit and size.
SPELLINGS = {
    measure: {
        word: (words.split()[0], size) for words, size in units.items() for word in words.split()
    }
    for measure, units in MEASURES.items()
}
ONES = "ones"
# Where a scale stands at the zero of its measure's other scales.
ZEROS = {"°f": 32, "degf": 32}
# These relate any other unit to its multiples, as Wh to kWh.
PREFIXES = {"μ": 1e-6, "u": 1e-6, "m": 1e-3, "": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}


def size_in(unit: str, written: str) -> float:
    """How many of `unit` make one of the `written` unit, or NaN if they measure other things."""
    for spellings in SPELLINGS.values():
        name, size = spellings.get(unit, ("", 0))
        if size and name == unit and (found := look_up(written, spellings)):
            return found[1] / size
    if stem(written) == stem(unit):
        return 1
    for ours, theirs in product(PREFIXES, repeat=2):
        base = unit.removeprefix(ours)
        # A km2 is not a thousand m2.
        if (unit, written) == (ours + base, theirs + base) and base.partition("/")[0].isalpha():
            return PREFIXES[theirs] / PREFIXES[ours]
    return math.nan


def zero_in(unit: str, written: str) -> float:
    """What 0 in the `written` unit is in `unit`."""
    if not written:
        return 0
    return ZEROS.get(unit, 0) - ZEROS.get(stem(written), 0) * size_in(unit, written)


def is_known(unit: str) -> bool:
    return any(unit in spellings for spellings in SPELLINGS.values())


def is_unit(cell: str) -> bool:
    """Whether a cell is a unit alone: a known one, a sign, or any word in brackets."""
    is_marked = re.fullmatch(r"\[\D.*\]|\(\D.*\)|[%‰°$€£¥]\w?", cell)
    return bool(is_marked) or any(look_up(cell, spellings) for spellings in SPELLINGS.values())


def main_unit(counts: dict[str, int]) -> str:
    """The unit to read a column in, given how many of its cells lead with each."""
    commonest = max(counts, key=counts.__getitem__)
    covered = {
        measure: sum(count for written, count in counts.items() if look_up(written, spellings))
        for measure, spellings in SPELLINGS.items()
    }
    measure = max(covered, key=covered.__getitem__)
    if not (found := look_up(commonest, SPELLINGS[measure])):
        return commonest
    # Beside 1.2k, a bare 950 is not in thousands.
    return ONES if measure == "count" else found[0]


def look_up(written: str, spellings: dict[str, tuple[str, float]]) -> tuple[str, float] | None:
    return spellings.get(written.lower()) or spellings.get(stem(written))


def stem(written: str) -> str:
    return re.sub(r"[. ^]|(?<=\w\w)s\.?$", "", written.lower())
