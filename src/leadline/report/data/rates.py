"""The target overall, by each column, and by pairs of columns."""

from itertools import combinations

import numpy as np

from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, ReportSection
from leadline.report.charts.formats import number, percent, sentences, some_of
from leadline.report.charts.plot import Plot
from leadline.report.data.bins import MAX_ASKED_VALUES, BinnedColumn
from leadline.report.data.dataset import Dataset
from leadline.report.data.shown_target import OTHER, ShownTarget

MAX_COLUMNS = 11
MAX_COLUMNS_A_TARGET = 5
MAX_CLASSES = 12
PAIRED_COLUMNS = 3
PAIRED_BINS = 3
Named = tuple[str, BinnedColumn]


def rate_sections(dataset: Dataset, shown: ShownTarget) -> list[ReportSection]:
    name, columns = shown.target.name, dict[str, BinnedColumn]()
    if (asked := dataset.settings.columns) is None:
        limit = MAX_COLUMNS if len(dataset.targets) == 1 else MAX_COLUMNS_A_TARGET
        columns = {column: dataset.bins(column) for column in dataset.strongest(shown)[:limit]}
        which = dataset.which(list(columns)) or "The most predictive come first."
    else:
        found = [dataset.column(column, "columns") for column in asked]
        columns = {column: dataset.bins(column, MAX_ASKED_VALUES) for column in found}
        which = "These are the columns that report.columns names."
    singles = [
        figure_of(shown, column, bars_of(shown, bins, slice(None)))
        for column, bins in columns.items()
    ]
    chosen, which_pairs = pairs_of(dataset, shown)
    pairs = [by_pair(shown, *pair) for pair in chosen]
    if shown.has_mean:
        share_axis([figure.chart for figure in singles + pairs], shown)
    note = sentences(meaning(shown), which)
    return [
        ReportSection(f"{name} by each column", [overall(shown), *singles], note),
        ReportSection(f"{name} by pairs of columns", pairs, which_pairs),
    ]


def pairs_of(dataset: Dataset, shown: ShownTarget) -> tuple[list[tuple[Named, Named]], str]:
    """Unasked, the most predictive columns in coarse bins, the one with fewer outside."""
    if dataset.settings.pairs is None:
        names = dataset.coarse(shown)[:PAIRED_COLUMNS]
        coarse = [(name, dataset.bins(name, PAIRED_BINS)) for name in names]
        pairs = list(combinations(sorted(coarse, key=lambda column: len(column[1])), 2))
        return pairs, dataset.which(names, shown)

    def asked(name: str) -> Named:
        found = dataset.column(name, "pairs")
        return found, dataset.bins(found)

    return [(asked(outer), asked(inner)) for outer, inner in dataset.settings.pairs], ""


def meaning(shown: ShownTarget) -> str:
    target = shown.target
    if shown.is_rate:
        what = f"The share of rows where {target.name} is {target.classes[1]}"
        what = f"The share of rows that list {target.classes[1]}" if target.separator else what
    elif shown.has_mean:
        what = f"The mean of {target.name}"
        what += f", counting {target.classes[0]} as 1 and so on" if shown.counts_places else ""
    elif shown.has_few_classes:
        return "Each class's share, and the number of rows."
    else:
        return "The commonest class and its share."
    return f"{what}, its 95% interval, and the number of rows. The dashed line is all of train."


def overall(shown: ShownTarget) -> Figure:
    target, rows = shown.target, len(shown.truth)
    if not target.classes:
        middle = f"Mean {number(shown.truth.mean())}, median {number(np.median(shown.truth))}."
        return Figure("All rows", Plot.histogram(target.name, shown.truth, height=120), middle)
    sizes = np.bincount(shown.truth.astype(np.intp), minlength=len(target.classes))
    commonest = np.sort(np.argsort(-sizes, kind="stable")[:MAX_CLASSES])
    colours = dict(shown.legend if target.classifies and shown.has_few_classes else [])
    bars = []
    for code in commonest:
        name, share = target.classes[code], sizes[code] / rows
        colour = colours.get(name, colours.get(OTHER, COLOURS[0]))
        bars.append(Bar(name, share, percent(share), aside=f"{sizes[code]:,}", colour=colour))
    return Figure("All rows", Bars(bars), some_of(len(bars), len(sizes), "class", "commonest"))


def by_pair(shown: ShownTarget, first: Named, second: Named) -> Figure:
    (outer, groups), (inner, within), bars = first, second, []
    for code, name in enumerate(groups.names):
        own = bars_of(shown, within, np.flatnonzero(groups.codes == code))
        own[0].heading = f"{outer}: {name}"
        bars += own
    return figure_of(shown, f"{outer} and {inner}", bars)


def figure_of(shown: ShownTarget, title: str, bars: list[Bar]) -> Figure:
    if shown.has_mean:
        return Figure(title, Bars(bars, reference=shown.values.mean(), dots=not shown.is_rate))
    return Figure(title, Bars(bars), legend=shown.legend if shown.has_few_classes else [])


def bars_of(shown: ShownTarget, column: BinnedColumn, rows: np.ndarray | slice) -> list[Bar]:
    bins, own, bars = column.take(rows), ShownTarget(shown.target, shown.truth[rows]), []
    if shown.has_mean:
        spell = percent if shown.is_rate else number
        for name, size, mean, *ends in zip(bins.names, bins.sizes, *own.means(bins), strict=True):
            interval = None if np.isnan(ends[0]) else (ends[0], ends[1])
            bars.append(Bar(name, mean, spell(mean), interval, f"{size:,}"))
    elif shown.has_few_classes:
        groups = shown.groups.codes[rows]
        for code, (name, size) in enumerate(zip(bins.names, bins.sizes, strict=True)):
            shares = np.bincount(groups[bins.codes == code], minlength=len(shown.groups)) / size
            parts = zip(np.cumsum(shares) - shares, shares, shown.colours, strict=True)
            pieces = [(*part, 0.85) for part in parts if part[1]]
            bars.append(Bar(name, 1, "", aside=f"{size:,}", pieces=pieces))
    else:
        for name, counts in zip(bins.names, own.counts(bins), strict=True):
            share, commonest = counts.max() / counts.sum(), shown.target.classes[counts.argmax()]
            bars.append(Bar(name, share, percent(share), aside=commonest))
    return bars


def share_axis(charts: list[Bars], shown: ShownTarget) -> None:
    """One scale for every column, so that they can be compared. A tiny bin's interval is cut."""
    means = [bar.value for chart in charts for bar in chart.bars]
    if means:
        margin = 0.12 * (max(means) - min(means))
        low, high = min(means) - margin, max(means) + margin
        for chart in charts:
            chart.low, chart.high = (0, min(1.25 * high, 1)) if shown.is_rate else (low, high)
