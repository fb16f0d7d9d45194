"""How much room text needs. A chart that gets less than it needs takes a narrower form."""

import re
import unicodedata
from functools import cache

# The widths in pixels at which style.css changes a chart's form. The last is wider than any page.
BREAKPOINTS = (0, 300, 350, 390, 450, 570, 690, 840, 990, 9999)
MAX_UNBROKEN = 16
SEAMS = re.compile(r"(?<=[_=/])|(?<=[a-z])(?=[A-Z])")


def breakpoint_for(pixels: float) -> int:
    return next((width for width in BREAKPOINTS if width >= pixels), BREAKPOINTS[-1])


def text_width(text: str) -> float:
    """At 13 px, in the wider of the usual fonts."""
    return sum(map(letter_width, text))


@cache
def letter_width(letter: str) -> float:
    if letter in "MWmw%@" or unicodedata.east_asian_width(letter) in "WF":
        return 13
    return 5 if letter in "fijlrtI.,:;()-' " else 10 if letter.isupper() else 8.3


def pieces(text: str) -> list[str]:
    """The text, cut wherever a line may break inside a long word."""
    found = [""]
    for word in re.split(r"(\s+)", text):
        parts = SEAMS.split(word) if len(word) > MAX_UNBROKEN else [word]
        first, *rest = (
            part[start : start + MAX_UNBROKEN]
            for part in parts
            for start in range(0, len(part) or 1, MAX_UNBROKEN)
        )
        found[-1:] = [found[-1] + first, *rest]
    return found


def min_width(text: str) -> float:
    """Of its widest piece that cannot break."""
    return max((text_width(word) for word in " ".join(pieces(text)).split()), default=0)
