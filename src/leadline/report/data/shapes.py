"""Densities and the pair plot, coloured by the target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.data.columns import is_date, is_number
from leadline.report.charts.charts import Figure, ReportSection
from leadline.report.charts.formats import sentences
from leadline.report.charts.plot import Axis, Panels, Plot
from leadline.report.data.bins import MAX_VALUES, binned, spelled
from leadline.report.data.dataset import Dataset
from leadline.report.data.shown_target import ShownTarget
from leadline.report.sampling import sample_positions
from leadline.validation.timeline import as_moments

MAX_DENSITIES = 3
GRID = 120
MAX_DOTS = 1_000
PAIRED_COLUMNS = 3
MAX_CATEGORIES = 4
HEIGHT = 140


@dataclass
class Placed:
    """A column on its axis. A missing number has no place."""

    axis: Axis
    places: np.ndarray
    step: float = 0  # Where it has few values, the least distance between two.


def shape_section(dataset: Dataset, shown: ShownTarget) -> ReportSection:
    settings, continuous = dataset.settings, dataset.continuous(shown)
    paired = [dataset.column(name, "pair_plot") for name in settings.pair_plot or []]
    if not paired and dataset.numbers:
        paired = list(dict.fromkeys(continuous + dataset.coarse(shown)))[:PAIRED_COLUMNS]
    names = [dataset.number(name, "densities") for name in settings.densities or []]
    if settings.densities is None:
        # The pair plot's diagonal has its own.
        names = [name for name in continuous if name not in paired or len(paired) < 2]
        names = names[:MAX_DENSITIES]
    figures = [figure for name in names for figure in densities(dataset, shown, name)]
    figures += [pair_plot(dataset, shown, paired)] if len(paired) > 1 else []
    count, total = len({*paired, *names}), len(dataset.described)
    which = f"For {count} of {total} columns: the most predictive, continuous ones first."
    if settings.pair_plot or settings.densities:
        which = f"For {count} of {total} columns."
    note = sentences(
        which if count < total else "", "Missing numbers and far outliers are left out."
    )
    return ReportSection(f"Distributions by {shown.target.name}", figures, note)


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


def count_plot(column: Placed, shown: ShownTarget) -> Plot:
    """For each value, a bar a group."""
    counts = pd.Series(column.places).groupby(shown.groups.codes).value_counts(sort=False)
    plot = Plot(column.axis, Axis("rows", 0, 1.05 * counts.max()), HEIGHT)
    width = 0.7 * column.step / len(shown.groups)
    for (code, place), count in counts.items():
        sides = place - 0.35 * column.step + width * (code + np.array([0.06, 0.06, 0.94, 0.94]))
        plot.area(sides, count * np.array([0, 1, 1, 0]), shown.colours[code])
    return plot


def density_plot(x: Axis, values: np.ndarray, shown: ShownTarget) -> Plot | None:
    curves = []
    for code, colour in enumerate(shown.colours):
        own = values[(shown.groups.codes == code) & ~np.isnan(values)]
        if len(own) > 1:
            curves.append((*density(own, x), colour))
    if not (highest := max((heights.max() for _, heights, _ in curves), default=0)):
        return None
    plot = Plot(x, Axis("density", 0, 1.05 * highest, names={}), HEIGHT)
    for curve in curves:
        plot.area(*curve)
    return plot


def densities(dataset: Dataset, shown: ShownTarget, name: str) -> list[Figure]:
    values = dataset.train[name].to_numpy()
    pieces = {name: values}
    if dataset.split and dataset.settings.densities and dataset.split[0] != name:
        by, bins = dataset.split
        codes = bins.codes[: dataset.train_rows]
        for code, label in enumerate(bins.names):
            pieces[f"{name} where {by} is {label}"] = np.where(codes == code, values, np.nan)
    x = axis_for(name, values)
    plots = {title: density_plot(x, own, shown) for title, own in pieces.items()}
    return [Figure(title, plot, legend=shown.legend) for title, plot in plots.items() if plot]


def placed(name: str, column: pd.Series) -> Placed:
    if is_date(column):
        return Placed(axis_for(name, as_moments(column)).with_dates(), as_moments(column))
    if not is_number(column):
        bins = binned(column, limit=MAX_CATEGORIES)
        return Placed(Axis(name, -0.5, len(bins) - 0.5, categories=bins.names), bins.codes, 1)
    values, distinct = column.to_numpy(), np.sort(column.dropna().unique())
    if not 1 < len(distinct) <= MAX_VALUES:
        return Placed(axis_for(name, values), values)
    step = np.diff(distinct).min()
    axis = Axis.around(name, distinct - step / 2, distinct + step / 2)
    if np.ptp(distinct) < 7 * step:
        axis.names = dict(zip(distinct, spelled(pd.Index(distinct)), strict=True))
    return Placed(axis, values, step)


def pair_plot(dataset: Dataset, shown: ShownTarget, names: list[str]) -> Figure:
    columns = [placed(name, dataset.train[name]) for name in names]
    rows = sample_positions(dataset.train_rows, MAX_DOTS)
    jitters = np.random.default_rng(0).uniform(-0.28, 0.28, (len(names), len(rows)))
    dots = [c.places[rows] + c.step * jitter for c, jitter in zip(columns, jitters, strict=True)]
    plots = [
        scatter_plot(x.axis, y.axis, across, up, shown.groups.codes[rows], shown)
        if x is not y
        else diagonal_plot(x, shown)
        for y, up in zip(columns, dots, strict=True)
        for x, across in zip(columns, dots, strict=True)
    ]
    note = sentences(
        "Columns with few values are jittered." if any(c.step for c in columns) else "",
        f"Dots are {len(rows):,} random rows." if len(rows) < dataset.train_rows else "",
    )
    return Figure("Pair plot", Panels(plots, len(names)), note, shown.legend, wide=True)


def diagonal_plot(column: Placed, shown: ShownTarget) -> Plot | None:
    if column.step:
        return count_plot(column, shown)
    return density_plot(column.axis, column.places, shown)


def scatter_plot(
    x: Axis, y: Axis, across: np.ndarray, up: np.ndarray, groups: np.ndarray, shown: ShownTarget
) -> Plot:
    plot, inside = Plot(x, y, HEIGHT), x.holds(across) & y.holds(up)
    # The largest group goes first, so that it hides no other.
    for code in np.argsort(-shown.groups.sizes, kind="stable"):
        own = inside & (groups == code)
        plot.dots(across[own], up[own], shown.colours[code], "cloud")
    return plot
