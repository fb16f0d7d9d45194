"""Densities and the pair plot, coloured by the outcome."""

import numpy as np
import pandas as pd

from leadline.features.columns import is_number
from leadline.report.drawing.charts import Figure, Panels, Section
from leadline.report.drawing.formats import sentences, shortened
from leadline.report.drawing.plot import Axis, Plot
from leadline.report.exploring.bands import MOST_VALUES, banded
from leadline.report.exploring.outcome import Outcome
from leadline.report.exploring.subject import Subject
from leadline.report.sampling import sample_positions

MOST_DENSITIES = 3
GRID = 120
MOST_DOTS = 1_000
PAIRED_COLUMNS = 3
MOST_NAMED_TICKS = 4
PANEL = {"width": 230, "height": 180}


def shape_section(subject: Subject, outcome: Outcome) -> Section:
    asked = subject.settings.densities
    names = [subject.number(name, "densities") for name in asked or []]
    if asked is None:
        names = subject.continuous(outcome, MOST_DENSITIES)
    figures = [figure for name in names for figure in densities(subject, outcome, name)]
    return Section(f"Distributions by {outcome.target.name}", figures + pair_plot(subject, outcome))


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


def density_plot(x: Axis, values: np.ndarray, outcome: Outcome, **size: int) -> Plot | None:
    curves = []
    for code, colour in enumerate(outcome.colours):
        own = values[(outcome.groups.codes == code) & ~np.isnan(values)]
        if len(own) > 1:
            curves.append((*density(own, x), colour))
    if not (highest := max((heights.max() for _, heights, _ in curves), default=0)):
        return None
    plot = Plot(x, Axis("density", 0, 1.05 * highest, None), size["width"], size["height"])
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
    plots = {
        title: density_plot(x, own, outcome, width=330, height=180) for title, own in parts.items()
    }
    return [Figure(title, plot, legend=outcome.legend) for title, plot in plots.items() if plot]


def placed(name: str, column: pd.Series, seed: int) -> tuple[Axis, np.ndarray]:
    """An axis and each row's place on it. Few values become bands, shaken so that dots show."""
    if is_number(column) and column.nunique() > MOST_VALUES:
        return axis_for(name, column.to_numpy()), column.to_numpy()
    bands = banded(column, most=MOST_VALUES if is_number(column) else MOST_NAMED_TICKS)
    every = -(-len(bands) // (MOST_NAMED_TICKS + 1))
    ticks = {float(at): shortened(band, 7) for at, band in enumerate(bands.names) if not at % every}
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
    rows = sample_positions(subject.train_rows, MOST_DOTS)
    # The largest group goes first, so that it hides no other.
    groups = np.argsort(-outcome.groups.sizes, kind="stable")
    plots: list[Plot | None] = []
    for row, (y, heights) in enumerate(columns):
        for x, places in columns[:row]:
            plot = Plot(x, y, PANEL["width"], PANEL["height"])
            inside = rows[is_on(x, places[rows]) & is_on(y, heights[rows])]
            for code in groups:
                own = inside[outcome.groups.codes[inside] == code]
                plot.dots(places[own], heights[own], outcome.colours[code], "cloud")
            plots.append(plot)
        plots += [density_plot(y, heights, outcome, **PANEL), *[None] * (len(names) - row - 1)]
    sampled = f"Dots are {len(rows):,} random rows." * (len(rows) < subject.train_rows)
    note = sentences("Columns with few values are shaken a little, to show their rows.", sampled)
    shaken = any(axis.names for axis, _ in columns)
    chart = Panels(plots, len(names))
    return [Figure("Pair plot", chart, note if shaken else sampled, outcome.legend, wide=True)]


def is_on(axis: Axis, values: np.ndarray) -> np.ndarray:
    return (axis.low <= values) & (values <= axis.high)
