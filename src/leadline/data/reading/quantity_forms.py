"""What the words around a quantity's numbers say.

A cell's *shape* is its text with `#` for each number: `2h 50m` and `3h 5m` are both `#h #m`. A
column has few shapes, so each is interpreted once.
"""

import re
import unicodedata
from dataclasses import dataclass

MAX_TERMS = 6
# The digits of `m3`, `l/100 km` and `out of 5` belong to the unit.
NUMBER = re.compile(
    r"((?<![\d/^])(?<!out of )(?!(?<=[mtO])[23](?![\w.,]))"
    r"(?:\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*(?:[eE][-+]?\d+)?|(?<!\w)\.\d+))"
)
CURRENCY = re.compile(
    r"(?:A|AU|C|CA|HK|NZ|R|S|US)?\$|[¢£¥฿₠-₿]"
    r"|(?i:(?<![a-z])(?:rs|rp|usd|eur|gbp|chf|inr|jpy|cny|cad|aud|brl|rub)(?![a-z])\.?)"
)
# `>20` lies half of its last digit above 20, so that it stays apart from `20`.
BOUNDS = {
    r"^(?:>(?!=)|over |above |more than |greater than )": 0.5,
    r"^(?:<(?!=)|under |below |less than )": -0.5,
}
FILLERS = [
    *BOUNDS,
    r"^(?:[<>]=|[≥≤~≈]|up to |at least |at most |about |around |approx\w*\.?|ca\.|[a-z ]+: )",
    r" (?:or|and) (?:more|less|older|over|above|under|below|up)$",
    r"(?<=#) ?\+(?= |$)| (?:ago|old|away)$| and(?= )|\(s\)",
]
HALF_DAY = re.compile(r"(?i)(#(?::#){0,2}) ?([ap])(?:\.? ?m\.?|(?<=:#.)|(?<=:# .))")
# Shapes whose last units go without saying, and the same with them.
IMPLIED = {
    r"^\((\w+)\) ?#$": r"# \1",
    r"\+?t?#:#:#$": "#h#min#s",
    r"#:# ?(?:min|minutes|mins)$": "#min#s",
    r"#:#(?: ?(?:h|hrs?|hours|uhr))?$": "#h#min",
    r"# ?h ?#$": "#h#min",
    r"['′’] ?#$": "ft#in",
}
UNIT = re.compile(r"""(?:(?:[^\W\d_]|[°'"′’”/%‰]).{0,24})?""")


@dataclass(frozen=True)
class Form:
    """A cell is the sum of its numbers, each times its sign and its unit."""

    units: tuple[str, ...]  # Empty for a bare number.
    signs: tuple[int, ...]
    past_bound: float = 0
    currency: str = ""
    is_afternoon: bool | None = None  # Only on the 12-hour clock.


def read_form(shape: str, clock_is_minutes: bool = False) -> Form | None:
    """None if the shape is no quantity's. `clock_is_minutes` says what `59:30` begins with."""
    shape = unicodedata.normalize("NFKC", shape)
    past_bound = sum(step for bound, step in BOUNDS.items() if re.match(bound, shape, re.I))
    currency = found[0].lower().rstrip(".") if (found := CURRENCY.search(shape)) else ""
    shape = CURRENCY.sub("", re.sub("|".join(FILLERS), "", shape, flags=re.I)).strip()
    sign, shape = -1 if shape.startswith("-") else 1, shape.lstrip("-+ ")
    # In `-1 days +23:00:00`, which is how pandas writes minus an hour, only the days are negative.
    later_sign = 1 if re.search("day.*:", shape) else sign
    is_afternoon = None
    if found := HALF_DAY.fullmatch(shape):
        shape, is_afternoon = "#h" if found[1] == "#" else found[1], found[2] in "pP"
    elif found := re.fullmatch(r"P((?:#[YMWD])*)T?((?:#[HMS])*)", shape):
        shape = found[1].replace("M", "mo") + found[2].replace("M", "min")
    elif shape == "#:#" and clock_is_minutes:
        shape = "#min#s"
    for short, full in IMPLIED.items():
        shape = re.sub(short, full, shape, flags=re.I)
    lead, *units = (part.strip(" ,:&-") for part in shape.split("#"))
    if lead or not units or not all(map(UNIT.fullmatch, units)):
        return None
    if len(units) > 1 and not all(units):
        return None
    signs = (sign, *[later_sign] * (len(units) - 1))
    return Form(tuple(units), signs, past_bound, currency, is_afternoon)
