"""Densities and the pair plot, coloured by the outcome."""

import numpy as np
import pandas as pd

from leadline.data.columns import is_number
from leadline.report.charts.charts import Figure, Panels, Section
from leadline.report.charts.formats import sentences, shortened
from leadline.report.charts.plot import Axis, Plot
from leadline.report.data.bands import MAX_VALUES, banded
from leadline.report.data.outcome import Outcome
from leadline.report.data.subject import Subject
from leadline.report.sampling import sample_positions

MAX_DENSITIES = 3
GRID = 120
MAX_DOTS = 1_000
PAIRED_COLUMNS = 3
MAX_NAMED_TICKS = 4
HEIGHT = 190
LONGEST_TICK = 7


def shape_section(subject: Subject, outcome: Outcome) -> Section:
    asked = subject.settings.densities
    names = [subject.number(name, "densities") for name in asked or []]
    if asked is None:
        # The pair plot's diagonal has the first few.
        paired = 0 if subject.settings.pair_plot else PAIRED_COLUMNS
        names = subject.continuous(outcome, paired + MAX_DENSITIES)[paired:]
    figures = [figure for name in names for figure in densities(subject, outcome, name)]
    figures += pair_plot(subject, outcome)
    return Section(f"Distributions by {outcome.target.name}", figures, "Far outliers are left out.")


def axis_for(name: str, values: np.ndarray) -> Axis:
    """Without the far tails, which would squeeze the rest into a corner."""
    known = values[~np.isnan(values)]
    if not len(known):
        return Axis.around(name, [])
    low, high = np.quantile(known, [0.005, 0.995])
    reach = 0.3 * (high - low)
    return Axis.around(
        name,
        known.min() if known.min() >= low - reach or not reach else low,
        known.max() if known.max() <= high + reach or not reach else high,
    )


def density(values: np.ndarray, axis: Axis) -> tuple[np.ndarray, np.ndarray]:
    """A Gaussian kernel estimate with Silverman's bandwidth, over a fine histogram."""
    counts, edges = np.histogram(values, GRID, (axis.low, axis.high))
    step, quartiles = edges[1] - edges[0], np.diff(np.quantile(values, [0.25, 0.75]))[0]
    spread = min(values.std(), quartiles / 1.34) or values.std()
    width = max(0.9 * spread * len(values) ** -0.2 / step, 1.0)
    kernel = np.exp(-0.5 * (np.arange(-GRID, GRID + 1) / width) ** 2)
    smooth = np.convolve(counts, kernel / kernel.sum())[GRID:-GRID]
    return edges[:-1] + step / 2, smooth / len(values) / step


def panel(x: Axis, y: Axis) -> Plot:
    return Plot(x, y, height=HEIGHT, least_label=LONGEST_TICK)


def count_plot(x: Axis, places: np.ndarray, outcome: Outcome) -> Plot:
    """For each band, a bar a group."""
    codes, groups = np.rint(places).astype(np.intp), outcome.groups
    counts = [np.bincount(codes[groups.codes == code]) for code in range(len(groups))]
    plot, width = panel(x, Axis("rows", 0, 1.05 * max(map(max, counts)))), 0.7 / len(groups)
    for code, (heights, colour) in enumerate(zip(counts, outcome.colours, strict=True)):
        for band in np.flatnonzero(heights):
            sides = band - 0.35 + width * (code + np.array([0.06, 0.06, 0.94, 0.94]))
            plot.area(sides, heights[band] * np.array([0, 1, 1, 0]), colour)
    return plot


def density_plot(x: Axis, values: np.ndarray, outcome: Outcome) -> Plot | None:
    curves = []
    for code, colour in enumerate(outcome.colours):
        own = values[(outcome.groups.codes == code) & ~np.isnan(values)]
        if len(own) > 1:
            curves.append((*density(own, x), colour))
    if not (highest := max((heights.max() for _, heights, _ in curves), default=0)):
        return None
    plot = panel(x, Axis("density", 0, 1.05 * highest, None))
    for curve in curves:
        plot.area(*curve)
    return plot


def densities(subject: Subject, outcome: Outcome, name: str) -> list[Figure]:
    values = subject.train[name].to_numpy()
    parts = {name: values}
    if subject.split and subject.settings.densities and subject.split[0] != name:
        by, bands = subject.split
        codes = bands.codes[: subject.train_rows]
        for code, band in enumerate(bands.names):
            parts[f"{name} where {by} is {band}"] = np.where(codes == code, values, np.nan)
    x = axis_for(name, values)
    plots = {title: density_plot(x, own, outcome) for title, own in parts.items()}
    return [Figure(title, plot, legend=outcome.legend) for title, plot in plots.items() if plot]


def placed(name: str, column: pd.Series, seed: int) -> tuple[Axis, np.ndarray]:
    """An axis and each row's place on it. Few values become bands, shaken so that dots show."""
    if is_number(column) and column.nunique() > MAX_VALUES:
        return axis_for(name, column.to_numpy()), column.to_numpy()
    bands = banded(column, most=MAX_VALUES if is_number(column) else MAX_NAMED_TICKS)
    every = -(-len(bands) // (MAX_NAMED_TICKS + 1))
    ticks = {
        float(at): shortened(band, LONGEST_TICK)
        for at, band in enumerate(bands.names)
        if not at % every
    }
    jitter = np.random.default_rng(seed).uniform(-0.28, 0.28, len(column))
    return Axis(name, -0.6, len(bands) - 0.4, names=ticks), bands.codes + jitter


def pair_plot(subject: Subject, outcome: Outcome) -> list[Figure]:
    names = [subject.column(name, "pair_plot") for name in subject.settings.pair_plot or []]
    if not names:
        names = subject.continuous(outcome, PAIRED_COLUMNS)
        names = list(dict.fromkeys(names + subject.strongest(outcome)))[:PAIRED_COLUMNS]
    if len(names) < 2:
        return []
    columns = [placed(name, subject.train[name], seed) for seed, name in enumerate(names)]
    rows = sample_positions(subject.train_rows, MAX_DOTS)
    plots = [
        (count_plot if x.names else density_plot)(x, places, outcome)
        if x is y
        else scatter_plot(x, y, places, heights, rows, outcome)
        for y, heights in columns
        for x, places in columns
    ]
    sampled = f"Dots are {len(rows):,} random rows." * (len(rows) < subject.train_rows)
    note = sentences("Columns with few values are shaken a little, to show their rows.", sampled)
    shaken = any(axis.names for axis, _ in columns)
    chart = Panels(plots, len(names))
    return [Figure("Pair plot", chart, note if shaken else sampled, outcome.legend, wide=True)]


def scatter_plot(
    x: Axis, y: Axis, places: np.ndarray, heights: np.ndarray, rows: np.ndarray, outcome: Outcome
) -> Plot:
    plot, inside = panel(x, y), rows[x.holds(places[rows]) & y.holds(heights[rows])]
    # The largest group goes first, so that it hides no other.
    for code in np.argsort(-outcome.groups.sizes, kind="stable"):
        own = inside[outcome.groups.codes[inside] == code]
        plot.dots(places[own], heights[own], outcome.colours[code], "cloud")
    return plot
