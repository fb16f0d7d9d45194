"""The charts with two axes. Marks are SVG that stretches, and labels are HTML that does not."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from leadline.report.charts.charts import COLOURS
from leadline.report.charts.formats import tick

SIDE = 1000  # Of the square in which marks are drawn.
MIN_WIDTH = 200  # In pixels, as are the next two.
DIGIT_WIDTH = 7
TICK_GAP = 8
BINS = 30
TINY = 1e-200  # Dividing by a smaller span may overflow.
MAX_DATE_TICKS = 7
# By format: pandas' frequencies, with their lengths in days.
DATE_TICKS: dict[str, dict[str, float]] = {
    "%Y": {"100YS": 36_525, "20YS": 7305, "5YS": 1826, "2YS": 730, "YS": 365},
    "%Y-%m": {"2QS": 182, "QS": 91, "MS": 30},
    "%m-%d": {"14D": 14, "7D": 7, "2D": 2, "D": 1},
    "%H:%M": {"12h": 1 / 2, "4h": 1 / 6, "h": 1 / 24, "15min": 1 / 96, "2min": 1 / 720},
}


@dataclass
class Axis:
    title: str
    low: float
    high: float
    names: dict[float, str] | None = None  # Ticks of its own.
    categories: list[str] = field(default_factory=list)  # At 0, 1, 2 and so on.

    @classmethod
    def around(cls, title: str, *values: ArrayLike) -> Self:
        every = np.concatenate([np.ravel(part) for part in values]).astype(float)
        known = every[np.isfinite(every)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        margin = 0.04 * (high - low)
        if margin <= max(1e-10 * abs(high), TINY):
            margin = 0.05 * abs(high) if abs(high) > TINY else 0.5
        return cls(title, low - margin, high + margin)

    def with_dates(self) -> Self:
        """For an axis in microseconds: ticks at the starts of years, months, days or hours."""
        start, end = (pd.Timestamp(int(at), unit="us") for at in (self.low, self.high))
        days = (self.high - self.low) / 86_400e6
        steps = [(d, step, form) for form, own in DATE_TICKS.items() for step, d in own.items()]
        _, step, form = min((s for s in steps if days / s[0] <= MAX_DATE_TICKS), default=steps[0])
        first = pd.Timestamp(max(start.year // 100 * 100, 1), 1, 1) if form == "%Y" else start
        dates = pd.date_range(first.normalize(), end, freq=step, unit="us")
        dates = dates[dates >= start]
        self.names = dict(zip(dates.asi8.tolist(), dates.strftime(form), strict=True))
        self.title += "" if "Y" in form else f", from {start:%Y-%m-%d}"
        return self

    def ticks(self, limit: int = 6) -> dict[float, str]:
        """Round numbers: multiples of 1, 2 or 5 times a power of ten."""
        if self.names is not None or self.categories:
            return dict(sorted((self.names or {}).items()))
        rough = (self.high - self.low) / limit
        power = 10.0 ** math.floor(math.log10(rough))
        step = power * next(size for size in (1, 2, 5, 10) if power * size >= rough * 0.999)
        counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return {count * step: tick(count * step) for count in counts}

    def holds(self, values: np.ndarray) -> np.ndarray:
        return (self.low <= values) & (values <= self.high)

    def share(self, values: ArrayLike) -> np.ndarray:
        return np.clip((np.asarray(values, float) - self.low) / (self.high - self.low), 0, 1)


@dataclass
class Plot:
    x: Axis
    y: Axis
    height: int = 190
    # Each mark's style, colour and SVG path.
    marks: list[tuple[str, str, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.x_ticks, self.y_ticks = (
            [(round(100 * float(axis.share(at)), 1), text) for at, text in axis.ticks().items()]
            for axis in (self.x, self.y)
        )
        widest = max((len(text) for _, text in self.x_ticks), default=0)
        labels = [text for _, text in self.y_ticks] + [name[:10] for name in self.y.categories]
        # In digits, with one spare for an M. The outer ticks of x reach into both margins.
        self.right = (widest + 1) / 2
        self.left = max(*map(len, labels), self.right, 2) + 1
        margins = DIGIT_WIDTH * (self.left + self.right) + TICK_GAP
        nearest = np.diff([at for at, _ in self.x_ticks]).min(initial=100) / 100
        # With less room than it needs, a plot labels only every so many of x's ticks.
        self.needs = margins + (DIGIT_WIDTH * widest + TICK_GAP) / nearest
        self.every = math.ceil((self.needs - margins) / max(MIN_WIDTH - margins, 1))

    @classmethod
    def histogram(cls, title: str, values: np.ndarray, height: int = 190) -> Self:
        """Far outliers are counted in the outer bins."""
        x = Axis.around(title, np.quantile(values, [0.002, 0.998]))
        counts, edges = np.histogram(values.clip(x.low, x.high), BINS, (x.low, x.high))
        plot = cls(x, Axis("rows", 0, 1.05 * max(counts.max(), 5)), height)
        return plot.area(np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1))

    def points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        across, down = np.rint(SIDE * self.x.share(x)), np.rint(SIDE - SIDE * self.y.share(y))
        pairs = zip(across.tolist(), down.tolist(), strict=True)
        return [f"{left:g} {top:g}" for left, top in pairs if not math.isnan(left + top)]

    def add(self, style: str, colour: str, path: str) -> Self:
        if any(map(str.isdigit, path)):
            self.marks.append((style, colour, path))
        return self

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str = COLOURS[0], style: str = "line"
    ) -> Self:
        points = self.points(x, y)
        return self.add(style, colour, "M" + "L".join(points * 2 if len(points) == 1 else points))

    def guide(self, x: ArrayLike, y: ArrayLike) -> Self:
        return self.line(x, y, "", "guide")

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = COLOURS[0]) -> Self:
        outline = self.points(x, high) + self.points(x, low)[::-1]
        return self.add("band", colour, "M" + "L".join(outline) + "Z")

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: str = COLOURS[0], style: str = "dots"
    ) -> Self:
        # A stroke of no length with round ends is a dot, in a fifth of a circle's bytes.
        return self.add(style, colour, "".join(f"M{point}h0" for point in self.points(x, y)))

    def area(self, x: np.ndarray, y: np.ndarray, colour: str = COLOURS[0]) -> Self:
        return self.band(x, np.zeros(len(x)), y, colour).line(x, y, colour)


@dataclass
class Panels:
    """Small plots. A square of them drops those above its diagonal where it has no room."""

    plots: list[Plot | None]
    side: int = 0

    @property
    def needs(self) -> float:
        return self.side * (MIN_WIDTH + 20) - 20 if self.side else math.inf
