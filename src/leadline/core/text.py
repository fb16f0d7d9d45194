"""Numbers in messages, reports and tables."""

import math


def counted(count: float, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,.0f} {noun}{ending}"


def decimal_places(size: float, figures: int = 3) -> int:
    """The places that show so many figures of `size`, which is usually a standard error."""
    return max(figures - 1 - math.floor(math.log10(size)), 0) if size > 1e-9 else 4
