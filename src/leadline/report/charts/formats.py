"""Numbers and users' values as short text."""

import math
from collections.abc import Callable, Iterable

from leadline.core.errors import listing
from leadline.core.text import counted, decimal_places

Format = Callable[[float], str]
UNKNOWN = "–"
MAX_CHARACTERS = 80
MAX_NAMED = 3


def number(value: float, figures: int = 4) -> str:
    if not math.isfinite(value):
        return UNKNOWN
    size = abs(value)
    if size and not 1e-4 <= size < 1e12:
        text = f"{value:.{3 if figures <= 4 else figures}g}"
    else:
        places = decimal_places(size, figures) if size else 0
        # Four digits may be a year, which reads best without a separator.
        text = f"{value + 0.0:{',' if size >= 1e4 else ''}.{places}f}"
        text = text.rstrip("0").rstrip(".") if places else text
    return text.replace("-", "−")


def exact(value: float) -> str:
    """As many figures as it takes to read back the same."""
    return number(value, 15 if float(f"{value:.15g}") == value else 17)


def fixed(value: float, places: int = 3) -> str:
    return f"{value:z,.{places}f}".replace("-", "−") if math.isfinite(value) else UNKNOWN


def percent(share: float) -> str:
    return f"{share:.1%}" if math.isfinite(share) else UNKNOWN


def tick(value: float) -> str:
    """Short enough for an axis."""
    for least, unit, suffix in ((1e9, 1e9, "B"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if least <= abs(value) < 1e12:
            return number(value / unit, 13) + suffix
    return number(value, 13)


def score_format(error: float) -> Format:
    """Scores to three figures of their error."""
    places = decimal_places(error)
    return lambda score: fixed(score, places) if abs(score) < 1e15 else number(score)


def shortened(text: str, limit: int = MAX_CHARACTERS) -> str:
    """Without its middle, since long names often differ only at the end."""
    tail = limit // 3
    return text if len(text) <= limit else f"{text[: limit - tail - 1]}…{text[-tail:]}"


def named(names: Iterable[str], limit: int = MAX_NAMED) -> str:
    *others, last = map(shortened, names)
    if len(others) > limit:
        return listing([*others, last], limit)
    return f"{', '.join(others)} and {last}" if others else last


def some_of(shown: int, total: int, noun: str, which: str) -> str:
    """Says that a figure leaves some out, if it does."""
    return f"The {shown} {which} of {counted(total, noun)}." if shown < total else ""


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
