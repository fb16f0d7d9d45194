"""Units that one column may mix, with their sizes."""

import re

MINUTE, HOUR, DAY = 60, 3_600, 86_400
# Each measure's units: the name to report, then other spellings. Plurals need no entry.
# Of measures that fit a column equally well, as with `m`, the first is taken.
MEASURES: dict[str, dict[str, float]] = {
    "length": {
        "mm millimeter millimetre": 0.001,
        "cm centimeter centimetre": 0.01,
        "m meter metre mtr": 1,
        "km kilometer kilometre": 1_000,
        'inches in inch " ″ ”': 0.0254,
        "feet ft foot ' ′ ’": 0.3048,
        "yards yd yard": 0.9144,
        "miles mi mile": 1_609.344,
    },
    "time": {
        "milliseconds ms msec millisecond": 0.001,
        "seconds s sec second 秒": 1,
        "minutes m min mn minute 分 分钟": MINUTE,
        "hours h hr hour std 小时": HOUR,
        "days d day 天": DAY,
        "weeks w wk week": 7 * DAY,
        "months mo mon mth month": 365.25 * DAY / 12,
        "years y yr year": 365.25 * DAY,
    },
    "mass": {
        "mg milligram": 0.001,
        "g gr gm gram": 1,
        "kg kilo kilogram": 1_000,
        "tonnes t tonne": 1_000_000,
        "oz ounce": 28.349523125,
        "lb pound": 453.59237,
    },
    "volume": {"ml cc": 1, "cl": 10, "dl": 100, "litres l ltr liter litre": 1_000},
    "area": {"sqft ft² sqfeet": 0.09290304, "m² sqm sqmeter": 1, "acres acre": 4_046.8564224},
    "speed": {"km/h kmh kph kmph": 1, "mph": 1.609344, "m/s": 3.6, "knots kn kt knot": 1.852},
    "power": {"watts w watt": 1, "kw": 1_000, "hp bhp": 745.7},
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


def size_in(unit: str, written: str) -> float | None:
    """How many of `unit` make one of the `written` unit, if they measure the same thing."""
    for spellings in SPELLINGS.values():
        name, size = spellings.get(unit, ("", 0))
        if size and name == unit and (found := look_up(written, spellings)):
            return found[1] / size
    return 1 if stem(written) == stem(unit) else None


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
    return spellings.get(written) or spellings.get(stem(written))


def stem(written: str) -> str:
    return re.sub(r"[. ]|(?<=\w\w)s\.?$", "", written)
