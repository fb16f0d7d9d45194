"""The target overall, by each column, and by pairs of columns."""

from itertools import combinations

import numpy as np

from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, ReportSection, Strip, Strips
from leadline.report.charts.formats import number, percent, sentences, some_of
from leadline.report.charts.plot import Plot
from leadline.report.data.bins import MAX_ASKED_VALUES, OTHER, Bins
from leadline.report.data.dataset import Dataset
from leadline.report.data.labels import Labels

MAX_COLUMNS = 11
MAX_COLUMNS_A_TARGET = 5
MAX_CLASSES = 12
PAIRED_COLUMNS = 3
PAIRED_BINS = 3
Binned = tuple[str, Bins]


def rate_sections(dataset: Dataset, labels: Labels) -> list[ReportSection]:
    settings, strongest, name = dataset.settings, dataset.strongest(labels), labels.target.name
    if settings.columns is None:
        most = MAX_COLUMNS if len(dataset.targets) == 1 else MAX_COLUMNS_A_TARGET
        columns = {column: dataset.bins(column) for column in strongest[:most]}
        order = some_of(len(columns), len(strongest), "column", "most predictive")
        order = order or "The most predictive come first."
    else:
        asked = [dataset.column(column, "columns") for column in settings.columns]
        columns, order = {c: dataset.bins(c, MAX_ASKED_VALUES) for c in asked}, ""
    singles = [by_bins(labels, column, [(None, bins, None)]) for column, bins in columns.items()]
    pairs = [by_pair(labels, *pair) for pair in pairs_of(dataset, strongest)]
    if labels.has_mean:
        share_axis([figure.chart for figure in singles + pairs], labels)
    note = sentences(meaning(labels), order)
    return [
        ReportSection(f"{name} by each column", [overall(labels), *singles], note),
        ReportSection(f"{name} by pairs of columns", pairs),
    ]


def pairs_of(dataset: Dataset, strongest: list[str]) -> list[tuple[Binned, Binned]]:
    """Unasked, the most predictive columns in coarse bins, the one with fewer outside."""
    if dataset.settings.pairs is None:
        coarse = [(name, dataset.bins(name, PAIRED_BINS)) for name in strongest[:PAIRED_COLUMNS]]
        return list(combinations(sorted(coarse, key=lambda column: len(column[1])), 2))

    def asked(name: str) -> Binned:
        found = dataset.column(name, "pairs")
        return found, dataset.bins(found)

    return [(asked(outer), asked(inner)) for outer, inner in dataset.settings.pairs]


def meaning(labels: Labels) -> str:
    target = labels.target
    if labels.is_rate:
        what = f"The share of rows where {target.name} is {target.classes[1]}"
    elif labels.has_mean:
        what = f"The mean of {target.name}"
    elif has_few_classes(labels):
        return "Each class's share, and the number of rows."
    else:
        return "The commonest class and its share."
    return f"{what}, its 95% interval, and the number of rows. The dashed line is all of train."


def has_few_classes(labels: Labels) -> bool:
    groups = labels.groups
    return OTHER not in groups.names or groups.sizes[-1] < len(groups.codes) / 2


def overall(labels: Labels) -> Figure:
    target, rows = labels.target, len(labels.truth)
    if not target.classes:
        plot = Plot.histogram(target.name, labels.truth, height=170)
        middle = f"Mean {number(labels.truth.mean())}, median {number(np.median(labels.truth))}."
        return Figure("All rows", plot, middle)
    sizes = np.bincount(labels.truth.astype(np.intp), minlength=len(target.classes))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MAX_CLASSES])
    colours = dict(zip(labels.groups.names, labels.colours, strict=True))
    coloured = target.classifies and has_few_classes(labels)
    bars = []
    for code in shown:
        name, share = target.classes[code], sizes[code] / rows
        colour = colours.get(name, colours.get(OTHER, COLOURS[0])) if coloured else COLOURS[0]
        bars.append(Bar(name, share, percent(share), aside=f"{sizes[code]:,}", colour=colour))
    return Figure("All rows", Bars(bars), some_of(len(shown), len(sizes), "class", "commonest"))


def by_pair(labels: Labels, first: Binned, second: Binned) -> Figure:
    (outer, groups), (inner, within) = first, second
    pieces: list[tuple[str | None, Bins, np.ndarray | None]] = []
    for code, name in enumerate(groups.names):
        rows = np.flatnonzero(groups.codes == code)
        pieces.append((f"{outer}: {name}", within.take(rows), rows))
    return by_bins(labels, f"{outer} and {inner}", pieces)


def by_bins(
    labels: Labels, title: str, pieces: list[tuple[str | None, Bins, np.ndarray | None]]
) -> Figure:
    """Each piece has a heading, its bins, and its rows if they are not all."""
    stacks = not labels.has_mean and has_few_classes(labels)
    lines: list[Bar | Strip] = []
    for heading, bins, rows in pieces:
        own = labels if rows is None else Labels(labels.target, labels.truth[rows])
        new: list[Bar] | list[Strip]
        if stacks:
            codes = labels.groups.codes if rows is None else labels.groups.codes[rows]
            new = share_strips(bins, codes, labels.colours)
        else:
            new = mean_bars(own, bins) if labels.has_mean else commonest_bars(own, bins)
        new[0].heading = heading
        lines += new
    if stacks:
        strips = Strips([line for line in lines if isinstance(line, Strip)])
        return Figure(title, strips, legend=labels.legend)
    bars = [line for line in lines if isinstance(line, Bar)]
    if not labels.has_mean:
        return Figure(title, Bars(bars))
    return Figure(title, Bars(bars, reference=labels.values.mean(), dots=not labels.is_rate))


def mean_bars(labels: Labels, bins: Bins) -> list[Bar]:
    spell = percent if labels.is_rate else number
    figures = zip(bins.names, bins.sizes, *labels.means(bins), strict=True)
    return [
        Bar(name, mean, spell(mean), None if np.isnan(low) else (low, high), f"{size:,}")
        for name, size, mean, low, high in figures
    ]


def commonest_bars(labels: Labels, bins: Bins) -> list[Bar]:
    bars = []
    for name, counts in zip(bins.names, labels.counts(bins), strict=True):
        share, commonest = counts.max() / counts.sum(), labels.target.classes[counts.argmax()]
        bars.append(Bar(name, share, percent(share), aside=commonest))
    return bars


def share_strips(bins: Bins, groups: np.ndarray, colours: list[str]) -> list[Strip]:
    strips = []
    for code, (name, size) in enumerate(zip(bins.names, bins.sizes, strict=True)):
        shares = np.bincount(groups[bins.codes == code], minlength=len(colours)) / size
        pieces = zip(np.cumsum(shares) - shares, shares, colours, strict=True)
        strips.append(Strip(name, [(*piece, 0.85) for piece in pieces if piece[1]], f"{size:,}"))
    return strips


def share_axis(charts: list[Bars], labels: Labels) -> None:
    """One scale for every column, so that they can be compared. A tiny bin's interval is cut."""
    means = [bar.value for chart in charts for bar in chart.bars]
    if means:
        margin = 0.12 * (max(means) - min(means))
        low, high = min(means) - margin, max(means) + margin
        for chart in charts:
            chart.low, chart.high = (0, min(1.25 * high, 1)) if labels.is_rate else (low, high)
