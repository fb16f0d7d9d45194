"""Train beside test: summaries of their numbers, and the columns that differ beyond chance."""

import numpy as np

from leadline.core.text import counted
from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, ReportSection, Table
from leadline.report.charts.formats import number, percent, sentences, some_of
from leadline.report.data.bins import BinnedColumn, binned
from leadline.report.data.dataset import Dataset

MAX_SUMMARISED = 8
MAX_SHOWN = 3
MAX_TESTED = 200
COMPARED_BINS = 6
# The chance that any column is shown where train and test are a random split.
FALSE_ALARMS = 0.01


def comparison_sections(dataset: Dataset) -> list[ReportSection]:
    names = dataset.foremost(dataset.numbers, MAX_SUMMARISED)
    note = some_of(len(names), len(dataset.numbers), "numeric column", "most predictive")
    return [differences(dataset), ReportSection("Summaries", summaries(dataset, names), note)]


def differences(dataset: Dataset) -> ReportSection:
    tested, found = dataset.foremost(dataset.offered, MAX_TESTED), []
    for name in tested:
        bins = binned(dataset.table[name], limit=COMPARED_BINS)
        sides = np.split(bins.codes, [dataset.train_rows])
        counts = np.array([np.bincount(side, minlength=len(bins)) for side in sides])
        if g_test(counts) < FALSE_ALARMS / len(tested):
            shares = counts / counts.sum(axis=1, keepdims=True)
            found.append((np.abs(shares[0] - shares[1]).sum() / 2, name, bins, shares))
    ranked = sorted(found, key=lambda each: -each[0])[:MAX_SHOWN]
    verdict = (
        f"{len(found) or 'None'} of {counted(len(tested), 'column')} "
        f"{'differs' if len(found) < 2 else 'differ'} by more than chance would, by a G-test."
    )
    note = sentences(
        verdict,
        f"These {len(ranked)} differ most." if len(ranked) < len(found) else "",
        dataset.which(tested),
    )
    figures = [difference_figure(*each) for each in ranked]
    if not figures:
        return ReportSection("Columns that differ", [Figure("", None, note, wide=True)])
    return ReportSection("Columns that differ", figures, note)


def g_test(counts: np.ndarray) -> float:
    """The p-value of (sides, bins). Unlike Pearson's, it takes no alarm at one rare value."""
    from scipy.special import chdtrc, rel_entr

    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = counts.shape[1] - 1
    return float(chdtrc(freedom, 2 * rel_entr(counts, expected).sum())) if freedom else 1.0


def difference_figure(moved: float, name: str, bins: BinnedColumn, shares: np.ndarray) -> Figure:
    bars = [
        Bar("" if side else label, share[code], percent(share[code]), colour=COLOURS[side])
        for code, label in enumerate(bins.names)
        for side, share in enumerate(shares)
    ]
    note = f"To match train, {percent(moved)} of test's rows would have to change bins."
    return Figure(
        name, Bars(bars, paired=True), note, [("train", COLOURS[0]), ("test", COLOURS[1])]
    )


def summaries(dataset: Dataset, names: list[str]) -> list[Figure]:
    if not names:
        return []
    everyone = np.ones(len(dataset.table), bool)
    figures = [Figure("Numbers", summary(dataset, names, everyone), wide=True)]
    if dataset.split:
        by, bins = dataset.split
        names = [name for name in names if name != by]
        groups = bins.take(slice(dataset.train_rows))
        means = dataset.train[names].groupby(groups.codes).mean().to_numpy()
        rows = [
            [label, f"{size:,}", *map(number, own)]
            for label, size, own in zip(groups.names, groups.sizes, means, strict=True)
        ]
        figures.append(
            Figure(f"Train's means by {by}", Table([by, "Rows", *names], rows), wide=True)
        )
        for code, label in enumerate(bins.names):
            table = summary(dataset, names, bins.codes == code)
            figures.append(Figure(f"Numbers where {by} is {label}", table, wide=True, folded=True))
    return figures


def summary(dataset: Dataset, names: list[str], among: np.ndarray) -> Table:
    in_train = np.arange(len(among)) < dataset.train_rows
    rows = []
    for name in names:
        for side, chosen in (("train", among & in_train), ("test", among & ~in_train)):
            values = dataset.table[name].to_numpy()[chosen]
            known = values[~np.isnan(values)]
            figures = [np.nan] * 7
            if len(known):
                spread = known.std(ddof=1) if len(known) > 1 else np.nan
                figures = [known.mean(), spread, *np.quantile(known, np.linspace(0, 1, 5))]
            label = name if side == "train" else ""
            rows.append([label, side, f"{len(known):,}", *map(number, figures)])
    header = ["Column", "", "Known", "Mean", "Std", "Min", "25%", "Median", "75%", "Max"]
    return Table(header, rows)
