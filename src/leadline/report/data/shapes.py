"""Densities and the pair plot, coloured by the target."""

import numpy as np
import pandas as pd

from leadline.data.columns import is_number
from leadline.report.charts.charts import Figure, Panels, ReportSection
from leadline.report.charts.formats import sentences, shortened
from leadline.report.charts.plot import Axis, Plot
from leadline.report.data.bins import MAX_VALUES, binned
from leadline.report.data.dataset import Dataset
from leadline.report.data.labels import Labels
from leadline.report.sampling import sample_positions

MAX_DENSITIES = 3
GRID = 120
MAX_DOTS = 1_000
PAIRED_COLUMNS = 3
MAX_NAMED_TICKS = 4
HEIGHT = 190
LONGEST_TICK = 7


def shape_section(dataset: Dataset, labels: Labels) -> ReportSection:
    asked = dataset.settings.densities
    names = [dataset.number(name, "densities") for name in asked or []]
    if asked is None:
        # The pair plot's diagonal has the first few.
        paired = 0 if dataset.settings.pair_plot else PAIRED_COLUMNS
        names = dataset.continuous(labels, paired + MAX_DENSITIES)[paired:]
    figures = [figure for name in names for figure in densities(dataset, labels, name)]
    figures += pair_plot(dataset, labels)
    return ReportSection(
        f"Distributions by {labels.target.name}", figures, "Far outliers are left out."
    )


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


def count_plot(x: Axis, places: np.ndarray, labels: Labels) -> Plot:
    """For each bin, a bar a group."""
    codes, groups = np.rint(places).astype(np.intp), labels.groups
    counts = [np.bincount(codes[groups.codes == code]) for code in range(len(groups))]
    plot, width = panel(x, Axis("rows", 0, 1.05 * max(map(max, counts)))), 0.7 / len(groups)
    for code, (heights, colour) in enumerate(zip(counts, labels.colours, strict=True)):
        for place in np.flatnonzero(heights):
            sides = place - 0.35 + width * (code + np.array([0.06, 0.06, 0.94, 0.94]))
            plot.area(sides, heights[place] * np.array([0, 1, 1, 0]), colour)
    return plot


def density_plot(x: Axis, values: np.ndarray, labels: Labels) -> Plot | None:
    curves = []
    for code, colour in enumerate(labels.colours):
        own = values[(labels.groups.codes == code) & ~np.isnan(values)]
        if len(own) > 1:
            curves.append((*density(own, x), colour))
    if not (highest := max((heights.max() for _, heights, _ in curves), default=0)):
        return None
    plot = panel(x, Axis("density", 0, 1.05 * highest, None))
    for curve in curves:
        plot.area(*curve)
    return plot


def densities(dataset: Dataset, labels: Labels, name: str) -> list[Figure]:
    values = dataset.train[name].to_numpy()
    pieces = {name: values}
    if dataset.split and dataset.settings.densities and dataset.split[0] != name:
        by, bins = dataset.split
        codes = bins.codes[: dataset.train_rows]
        for code, label in enumerate(bins.names):
            pieces[f"{name} where {by} is {label}"] = np.where(codes == code, values, np.nan)
    x = axis_for(name, values)
    plots = {title: density_plot(x, own, labels) for title, own in pieces.items()}
    return [Figure(title, plot, legend=labels.legend) for title, plot in plots.items() if plot]


def placed(name: str, column: pd.Series, seed: int) -> tuple[Axis, np.ndarray]:
    """An axis and each row's place on it. Few values become bins, shaken so that dots show."""
    if is_number(column) and column.nunique() > MAX_VALUES:
        return axis_for(name, column.to_numpy()), column.to_numpy()
    bins = binned(column, most=MAX_VALUES if is_number(column) else MAX_NAMED_TICKS)
    every = -(-len(bins) // (MAX_NAMED_TICKS + 1))
    ticks = {
        float(at): shortened(label, LONGEST_TICK)
        for at, label in enumerate(bins.names)
        if not at % every
    }
    jitter = np.random.default_rng(seed).uniform(-0.28, 0.28, len(column))
    return Axis(name, -0.6, len(bins) - 0.4, names=ticks), bins.codes + jitter


def pair_plot(dataset: Dataset, labels: Labels) -> list[Figure]:
    names = [dataset.column(name, "pair_plot") for name in dataset.settings.pair_plot or []]
    if not names:
        names = dataset.continuous(labels, PAIRED_COLUMNS)
        names = list(dict.fromkeys(names + dataset.strongest(labels)))[:PAIRED_COLUMNS]
    if len(names) < 2:
        return []
    columns = [placed(name, dataset.train[name], seed) for seed, name in enumerate(names)]
    rows = sample_positions(dataset.train_rows, MAX_DOTS)
    plots = [
        (count_plot if x.names else density_plot)(x, places, labels)
        if x is y
        else scatter_plot(x, y, places, heights, rows, labels)
        for y, heights in columns
        for x, places in columns
    ]
    sampled = f"Dots are {len(rows):,} random rows." if len(rows) < dataset.train_rows else ""
    note = sentences("Columns with few values are shaken a little, to show their rows.", sampled)
    shaken = any(axis.names for axis, _ in columns)
    chart = Panels(plots, len(names))
    return [Figure("Pair plot", chart, note if shaken else sampled, labels.legend, wide=True)]


def scatter_plot(
    x: Axis, y: Axis, places: np.ndarray, heights: np.ndarray, rows: np.ndarray, labels: Labels
) -> Plot:
    plot, inside = panel(x, y), rows[x.holds(places[rows]) & y.holds(heights[rows])]
    # The largest group goes first, so that it hides no other.
    for code in np.argsort(-labels.groups.sizes, kind="stable"):
        own = inside[labels.groups.codes[inside] == code]
        plot.dots(places[own], heights[own], labels.colours[code], "cloud")
    return plot
