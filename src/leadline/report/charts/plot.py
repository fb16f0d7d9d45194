"""The charts with two axes, which are drawn in SVG."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from leadline.report.charts.charts import COLOURS
from leadline.report.charts.formats import Format, tick

CHARACTER_WIDTH = 6.2
BINS = 30
TINY = 1e-200  # Dividing by a smaller span may overflow.


@dataclass
class Axis:
    title: str
    low: float
    high: float
    spell: Format | None = tick  # None leaves the axis without ticks.
    names: dict[float, str] | None = None  # Ticks of its own, for categories.

    @classmethod
    def around(cls, title: str, *values: ArrayLike, spell: Format = tick) -> Self:
        every = np.concatenate([np.ravel(part) for part in values]).astype(float)
        known = every[np.isfinite(every)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        margin = 0.04 * (high - low)
        if margin <= max(1e-10 * abs(high), TINY):
            margin = 0.05 * abs(high) if abs(high) > TINY else 0.5
        return cls(title, low - margin, high + margin, spell)

    def ticks(self, most: int) -> dict[float, str]:
        """Round numbers: multiples of 1, 2 or 5 times a power of ten."""
        if self.names is not None or self.spell is None:
            return self.names or {}
        rough = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = power * next(size for size in (1, 2, 5, 10) if power * size >= rough * 0.999)
        counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return {count * step: self.spell(count * step) for count in counts}

    def holds(self, values: np.ndarray) -> np.ndarray:
        return (self.low <= values) & (values <= self.high)

    def share(self, values: ArrayLike) -> np.ndarray:
        return np.clip((np.asarray(values, float) - self.low) / (self.high - self.low), 0, 1)


@dataclass
class Plot:
    x: Axis
    y: Axis
    width: int = 330
    height: int = 230
    least_label: int = 4  # Characters of room for the y ticks, by which panels line up.
    # Each mark's style, colour and SVG path.
    marks: list[tuple[str, str, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.y_ticks = self.y.ticks(max(self.height // 32, 3))
        self.x_ticks = self.x.ticks(max(self.width // 55, 3))
        widest = max(map(len, self.y_ticks.values()), default=0)
        self.left = round(24 + CHARACTER_WIDTH * max(widest, self.least_label) * bool(widest))
        self.right, self.top, self.bottom = self.width - 12, 8, self.height - 38

    @classmethod
    def histogram(cls, title: str, values: np.ndarray, height: int) -> Self:
        """Far outliers are counted in the outer bins."""
        x = Axis.around(title, np.quantile(values, [0.002, 0.998]))
        counts, edges = np.histogram(values.clip(x.low, x.high), BINS, (x.low, x.high))
        plot = cls(x, Axis("rows", 0, 1.05 * max(counts.max(), 5)), height=height)
        return plot.area(np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1))

    def across(self, values: ArrayLike) -> np.ndarray:
        return np.round(self.left + self.x.share(values) * (self.right - self.left), 1)

    def up(self, values: ArrayLike) -> np.ndarray:
        return np.round(self.bottom - self.y.share(values) * (self.bottom - self.top), 1)

    def points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        pairs = zip(self.across(x).tolist(), self.up(y).tolist(), strict=True)
        return [f"{left:g} {top:g}" for left, top in pairs if not math.isnan(left + top)]

    def add(self, style: str, colour: str, path: str) -> Self:
        if len(path) > len("MZ"):
            self.marks.append((style, colour, path))
        return self

    def line(self, x: ArrayLike, y: ArrayLike, colour: str = COLOURS[0]) -> Self:
        return self.add("line", colour, "M" + "L".join(self.points(x, y)))

    def guide(self, x: ArrayLike, y: ArrayLike) -> Self:
        return self.add("guide", "", "M" + "L".join(self.points(x, y)))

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
