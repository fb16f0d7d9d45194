"""The charts that are drawn in HTML, whose text wraps and stays legible at any width.

A chart's class names its macro in charts.html. All text is escaped there.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# A series' colour is a class in style.css: c0 to c5, or this one.
GREY = "grey"
COLOURS = [f"c{index}" for index in range(6)]
Legend = list[tuple[str, str]]  # Label and colour.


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
    """The first `words` columns hold text, and the rest numbers."""

    header: list[str]
    rows: list[list[str]]
    words: int = 1
    marked: list[int] = field(default_factory=list)
    footer: list[list[str]] = field(default_factory=list)


@dataclass
class Bar:
    label: str
    value: float
    text: str
    interval: tuple[float, float] | None = None
    aside: str = ""
    colour: str = COLOURS[0]
    heading: str | None = None  # Starts a group.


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
        return any(min(len(bar.label), 20) + len(bar.text + bar.aside) > 33 for bar in self.bars)

    def at(self, value: float) -> float:
        """Percent of the track's width."""
        if self.high <= self.low or not math.isfinite(value):
            return 50.0 if self.dots else 0.0
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0.0), 100.0), 1)

    def span(self, start: float, end: float) -> str:
        left, right = sorted((self.at(start), self.at(end)))
        return f"left:{left:g}%;width:{right - left:.3g}%"


@dataclass
class Strip:
    label: str
    pieces: list[tuple[float, float, str, float]]  # Start and width in 0 to 1, colour, opacity.
    text: str = ""
    heading: str | None = None


@dataclass
class Strips:
    strips: list[Strip]


@dataclass
class Heat:
    """Strengths run from -1 to 1. Cells show their text only where there is room."""

    rows: list[str]
    columns: list[str]
    strengths: np.ndarray
    texts: list[list[str]]
    hints: list[list[str]]
    row_title: str = ""
    column_title: str = ""

    @property
    def is_dense(self) -> bool:
        return len(self.columns) > 12

    @property
    def turns_labels(self) -> bool:
        return sum(len(name) + 2 for name in self.columns) > 30


@dataclass
class Panels:
    """Small plots in a grid, row by row."""

    plots: list[Any]
    columns: int
