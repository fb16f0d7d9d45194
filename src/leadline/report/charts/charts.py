"""The page's sections, and the charts without two axes.

A chart's class names its macro in charts.html. All text is escaped there.
"""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from leadline.report.charts.fitting import MAX_UNBROKEN, min_width, text_width

# A series' colour is a class in style.css: c0 to c5, or this one.
GREY = "grey"
COLOURS = [f"c{index}" for index in range(6)]
Legend = list[tuple[str, str]]  # Label and colour.
CELL_PADDING = 12
NUMERIC = re.compile(r"[−–\d.,%()e+ ]*")


@dataclass
class Figure:
    title: str
    chart: Any
    note: str = ""
    legend: Legend = field(default_factory=list)
    wide: bool = False
    folded: bool = False  # Shown on a click.


@dataclass
class ReportSection:
    title: str
    figures: list[Figure]
    note: str = ""

    @property
    def is_halved(self) -> bool:
        """Three columns would leave gaps with two or four figures, and squeeze wordy bars."""
        charts = [figure.chart for figure in self.figures if not figure.wide]
        return len(charts) in (2, 4) or any(isinstance(c, Bars) and c.is_wordy for c in charts)


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    marked: int | None = None
    footer: list[list[str]] = field(default_factory=list)

    @cached_property
    def is_text(self) -> list[bool]:
        """By column. Numbers are set to the right."""
        _, *others = zip(self.header, *self.rows, strict=True)
        return [True, *(not all(map(NUMERIC.fullmatch, cells)) for _, *cells in others)]

    @property
    def needs(self) -> float:
        """In less room, each row becomes a paragraph."""

        def width(cell: str) -> float:
            return text_width(cell) if len(cell) <= MAX_UNBROKEN else max(min_width(cell), 110)

        columns = zip(self.header, *self.rows, *self.footer, strict=True)
        widths = [max(min_width(title), *map(width, cells), 0) for title, *cells in columns]
        return sum(widths) + CELL_PADDING * (len(widths) - 1)


@dataclass
class Bar:
    label: str
    value: float
    text: str
    interval: tuple[float, float] | None = None
    aside: str = ""
    colour: str = COLOURS[0]
    heading: str | None = None  # Starts a group.
    detail: str = ""  # A line of its own, below.
    # Drawn in place of the value: each has a start and a width in 0 to 1, a colour and an opacity.
    pieces: list[tuple[float, float, str, float]] | None = None


@dataclass
class Bars:
    """Bars from zero or, where zero is far from the values, `dots`."""

    bars: list[Bar]
    reference: float | None = None
    dots: bool = False
    paired: bool = False  # Bars come in twos, set close.

    def __post_init__(self) -> None:
        spans = [end for bar in self.bars for end in (bar.value, *(bar.interval or ()))]
        known = [end for end in [*spans, self.reference] if end is not None and math.isfinite(end)]
        if not (self.dots and known):
            known.append(0.0)
        margin = 0.04 * (max(known) - min(known)) if self.dots else 0
        self.low, self.high = min(known) - margin, max(known) + margin

    @property
    def is_wordy(self) -> bool:
        widths = (min(len(b.label), 20) + len(b.text + b.aside + b.detail) for b in self.bars)
        return any(width > 36 for width in widths)

    def at(self, value: float) -> float:
        """Percent of the track's width."""
        if self.high <= self.low or not math.isfinite(value):
            return 50.0 if self.dots else 0.0
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0.0), 100.0), 1)

    def span(self, start: float, end: float) -> str:
        left, right = sorted((self.at(start), self.at(end)))
        return f"left:{left:g}%;width:{right - left:.3g}%"


@dataclass
class Heat:
    """A square table whose rows and columns have the same names. Strengths run from -1 to 1."""

    names: list[str]
    strengths: np.ndarray
    texts: list[list[str]]
    hints: list[list[str]]
    row_title: str = ""
    column_title: str = ""

    @property
    def is_numbered(self) -> bool:
        """Whether columns go by their rows' numbers, since their names would not fit."""
        return len(self.names) * max(map(text_width, self.names)) > 190

    @property
    def needs(self) -> float:
        """In less room, cells show only their colour."""
        widest = max(text_width(text) for row in self.texts for text in row)
        return len(self.names) * (0.85 * widest + 2) + min(max(map(text_width, self.names)), 130)
