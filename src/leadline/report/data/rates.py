"""The outcome overall, by each column, and by pairs of columns."""

from itertools import combinations

import numpy as np

from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, Section, Strip, Strips
from leadline.report.charts.formats import number, percent, sentences, some_of
from leadline.report.charts.plot import Plot
from leadline.report.data.bands import MAX_ASKED_VALUES, OTHER, Bands
from leadline.report.data.outcome import Outcome
from leadline.report.data.subject import Subject

MAX_COLUMNS = 11
MAX_COLUMNS_A_TARGET = 5
MAX_CLASSES = 12
PAIRED_COLUMNS = 3
PAIRED_BANDS = 3
Banded = tuple[str, Bands]


def rate_sections(subject: Subject, outcome: Outcome) -> list[Section]:
    settings, strongest, name = subject.settings, subject.strongest(outcome), outcome.target.name
    if settings.columns is None:
        most = MAX_COLUMNS if len(subject.outcomes) == 1 else MAX_COLUMNS_A_TARGET
        columns = {column: subject.bands(column) for column in strongest[:most]}
        order = some_of(len(columns), len(strongest), "column", "most telling")
        order = order or "The most telling come first."
    else:
        asked = [subject.column(column, "columns") for column in settings.columns]
        columns, order = {c: subject.bands(c, MAX_ASKED_VALUES) for c in asked}, ""
    singles = [
        by_bands(outcome, column, [(None, bands, None)]) for column, bands in columns.items()
    ]
    pairs = [by_pair(outcome, *pair) for pair in pairs_of(subject, strongest)]
    if outcome.has_mean:
        share_axis([figure.chart for figure in singles + pairs], outcome)
    note = sentences(meaning(outcome), order)
    return [
        Section(f"{name} by each column", [overall(outcome), *singles], note),
        Section(f"{name} by pairs of columns", pairs),
    ]


def pairs_of(subject: Subject, strongest: list[str]) -> list[tuple[Banded, Banded]]:
    """Unasked, the most telling columns in coarse bands, the one with fewer outside."""
    if subject.settings.pairs is None:
        coarse = [(name, subject.bands(name, PAIRED_BANDS)) for name in strongest[:PAIRED_COLUMNS]]
        return list(combinations(sorted(coarse, key=lambda column: len(column[1])), 2))

    def asked(name: str) -> Banded:
        found = subject.column(name, "pairs")
        return found, subject.bands(found)

    return [(asked(outer), asked(inner)) for outer, inner in subject.settings.pairs]


def meaning(outcome: Outcome) -> str:
    target = outcome.target
    if outcome.is_rate:
        what = f"The share of rows where {target.name} is {target.classes[1]}"
    elif outcome.has_mean:
        what = f"The mean of {target.name}"
    elif has_few_classes(outcome):
        return "Each class's share, and the number of rows."
    else:
        return "The commonest class and its share."
    return f"{what}, its 95% interval, and the number of rows. The dashed line is all of train."


def has_few_classes(outcome: Outcome) -> bool:
    groups = outcome.groups
    return OTHER not in groups.names or groups.sizes[-1] < len(groups.codes) / 2


def overall(outcome: Outcome) -> Figure:
    target, rows = outcome.target, len(outcome.truth)
    if not target.classes:
        plot = Plot.histogram(target.name, outcome.truth, height=170)
        middle = f"Mean {number(outcome.truth.mean())}, median {number(np.median(outcome.truth))}."
        return Figure("All rows", plot, middle)
    sizes = np.bincount(outcome.truth.astype(np.intp), minlength=len(target.classes))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MAX_CLASSES])
    colours = dict(zip(outcome.groups.names, outcome.colours, strict=True))
    coloured = target.classifies and has_few_classes(outcome)
    bars = []
    for code in shown:
        name, share = target.classes[code], sizes[code] / rows
        colour = colours.get(name, colours.get(OTHER, COLOURS[0])) if coloured else COLOURS[0]
        bars.append(Bar(name, share, percent(share), aside=f"{sizes[code]:,}", colour=colour))
    return Figure("All rows", Bars(bars), some_of(len(shown), len(sizes), "class", "commonest"))


def by_pair(outcome: Outcome, first: Banded, second: Banded) -> Figure:
    (outer, groups), (inner, within) = first, second
    parts: list[tuple[str | None, Bands, np.ndarray | None]] = []
    for code, name in enumerate(groups.names):
        rows = np.flatnonzero(groups.codes == code)
        parts.append((f"{outer}: {name}", within.take(rows), rows))
    return by_bands(outcome, f"{outer} and {inner}", parts)


def by_bands(
    outcome: Outcome, title: str, parts: list[tuple[str | None, Bands, np.ndarray | None]]
) -> Figure:
    """Each part has a heading, its bands, and its rows if they are not all."""
    stacks = not outcome.has_mean and has_few_classes(outcome)
    lines: list[Bar | Strip] = []
    for heading, bands, rows in parts:
        own = outcome if rows is None else Outcome(outcome.target, outcome.truth[rows])
        new: list[Bar] | list[Strip]
        if stacks:
            codes = outcome.groups.codes if rows is None else outcome.groups.codes[rows]
            new = share_strips(bands, codes, outcome.colours)
        else:
            new = mean_bars(own, bands) if outcome.has_mean else commonest_bars(own, bands)
        new[0].heading = heading
        lines += new
    if stacks:
        strips = Strips([line for line in lines if isinstance(line, Strip)])
        return Figure(title, strips, legend=outcome.legend)
    bars = [line for line in lines if isinstance(line, Bar)]
    if not outcome.has_mean:
        return Figure(title, Bars(bars))
    return Figure(title, Bars(bars, reference=outcome.values.mean(), dots=not outcome.is_rate))


def mean_bars(outcome: Outcome, bands: Bands) -> list[Bar]:
    spell = percent if outcome.is_rate else number
    figures = zip(bands.names, bands.sizes, *outcome.means(bands), strict=True)
    return [
        Bar(name, mean, spell(mean), None if np.isnan(low) else (low, high), f"{size:,}")
        for name, size, mean, low, high in figures
    ]


def commonest_bars(outcome: Outcome, bands: Bands) -> list[Bar]:
    bars = []
    for name, counts in zip(bands.names, outcome.counts(bands), strict=True):
        share, commonest = counts.max() / counts.sum(), outcome.target.classes[counts.argmax()]
        bars.append(Bar(name, share, percent(share), aside=commonest))
    return bars


def share_strips(bands: Bands, groups: np.ndarray, colours: list[str]) -> list[Strip]:
    strips = []
    for code, (name, size) in enumerate(zip(bands.names, bands.sizes, strict=True)):
        shares = np.bincount(groups[bands.codes == code], minlength=len(colours)) / size
        pieces = zip(np.cumsum(shares) - shares, shares, colours, strict=True)
        strips.append(Strip(name, [(*piece, 0.85) for piece in pieces if piece[1]], f"{size:,}"))
    return strips


def share_axis(charts: list[Bars], outcome: Outcome) -> None:
    """One scale for every column, so that they can be compared. A tiny band's interval is cut."""
    means = [bar.value for chart in charts for bar in chart.bars]
    if means:
        margin = 0.12 * (max(means) - min(means))
        low, high = min(means) - margin, max(means) + margin
        for chart in charts:
            chart.low, chart.high = (0, min(1.25 * high, 1)) if outcome.is_rate else (low, high)
