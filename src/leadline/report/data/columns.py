"""What the table holds: its columns, its gaps, and train beside test."""

import numpy as np
import pandas as pd

from leadline.report.charts.charts import (
    COLOURS,
    Bar,
    Bars,
    Figure,
    ReportSection,
    Strip,
    Strips,
    Table,
)
from leadline.report.charts.formats import UNKNOWN, number, percent, sentences, shortened, some_of
from leadline.report.data.bins import binned
from leadline.report.data.dataset import Dataset

MAX_LISTED = 24
MAX_MAPPED = 15
MAP_SLICES = 150
MAX_SUMMARISED = 8
MAX_COMPARED = 3
COMPARED_BINS = 6
MAX_SEARCHED = 200
STRONGEST = "most predictive"


def column_section(dataset: Dataset) -> ReportSection:
    return ReportSection("Columns", [types(dataset), *missing_maps(dataset)], sample_note(dataset))


def sample_note(dataset: Dataset) -> str:
    sampled = [
        f"{len(rows):,} of {side}'s {dataset.digest['rows'][side]:,} rows"
        for side, rows in (("train", dataset.train), ("test", dataset.test))
        if len(rows) < dataset.digest["rows"][side]
    ]
    if not sampled:
        return ""
    return f"After this table, the data's figures describe a random {' and '.join(sampled)}."


def types(dataset: Dataset) -> Figure:
    columns, sizes = dataset.digest["columns"], dataset.digest["rows"]
    rows = []
    for name in dataset.foremost(list(columns), MAX_LISTED):
        about = columns[name]
        gaps = [(about["missing"][side], sizes[side]) for side in ("train", "test")]
        unseen = about["test"].get("unseen", 0), sizes["test"]
        rows.append(
            [
                name,
                f"{about['kind']}, id" if about["is_id"] else about["kind"],
                f"{sizes['train'] - about['missing']['train']:,}",
                f"{about['train']['distinct']:,}",
                *(f"{n:,} ({percent(n / of)})" if n else UNKNOWN for n, of in (*gaps, unseen)),
            ]
        )
    header = ["Column", "Type", "Known", "Distinct", "Missing in train", "Missing in test"]
    note = some_of(len(rows), len(columns), "column", STRONGEST)
    return Figure("Types and counts", Table([*header, "New in test"], rows, 2), note, wide=True)


def missing_maps(dataset: Dataset) -> list[Figure]:
    raw = dataset.train[[name for name in dataset.digest["columns"] if name in dataset.train]]
    if not raw.isna().any(axis=None):
        return []
    figures = [missing_map("Missing cells in train", raw)]
    if dataset.features is not None:
        kept = dataset.features.drop(columns=dataset.unselected).iloc[: dataset.train_rows]
        figures.append(
            missing_map(f"Missing cells after the recipe {dataset.settings.recipe}", kept)
        )
    return figures


def missing_map(title: str, table: pd.DataFrame) -> Figure:
    shares = table.isna().mean()
    holed = shares[shares > 0].sort_values(ascending=False, kind="stable")
    if len(shares) > MAX_MAPPED and holed.empty:
        return Figure(title, None, f"None, in any of the {len(shares):,} columns.", wide=True)
    shown = shares if len(shares) <= MAX_MAPPED else holed.head(MAX_MAPPED)
    strips = []
    for name, share in shown.items():
        slices = np.array_split(table[name].isna().to_numpy(), min(MAP_SLICES, len(table)))
        width = 1 / len(slices)
        # A slice with one gap among many rows must still show.
        pieces = [
            (at * width, width, COLOURS[1], 0.1 + 0.9 * gaps.mean())
            for at, gaps in enumerate(slices)
            if gaps.any()
        ]
        strips.append(Strip(str(name), pieces, percent(share) if share else UNKNOWN))
    rest = "" if len(shown) == len(shares) else "Other columns have no gaps."
    left_out = some_of(len(shown), len(holed), "column", "emptiest") or rest
    note = sentences("Rows run from left to right.", left_out.replace("columns.", "with gaps."))
    return Figure(title, Strips(strips), note, wide=True)


def comparison_section(dataset: Dataset) -> ReportSection:
    return ReportSection("Train beside test", [*summaries(dataset), *differences(dataset)])


def summaries(dataset: Dataset) -> list[Figure]:
    names = dataset.foremost(dataset.numbers, MAX_SUMMARISED)
    if not names:
        return []
    everyone = np.ones(len(dataset.table), bool)
    note = some_of(len(names), len(dataset.numbers), "numeric column", STRONGEST)
    figures = [Figure("Numbers", summary(dataset, names, everyone), note, wide=True)]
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
    header = ["Column", "", "Known", "Mean", "Deviation", "Min", "25%", "Median", "75%", "Max"]
    return Table(header, rows, 2)


def differences(dataset: Dataset) -> list[Figure]:
    """The columns whose bins hold the most different shares of train and of test."""
    found = []
    for name in dataset.foremost(dataset.offered, MAX_SEARCHED):
        bins = binned(dataset.table[name], most=COMPARED_BINS)
        sides = np.split(bins.codes, [dataset.train_rows])
        shares = [np.bincount(side, minlength=len(bins)) / max(len(side), 1) for side in sides]
        if len(bins) > 1:
            found.append((float(np.abs(shares[0] - shares[1]).sum() / 2), name, bins, shares))
    figures: list[Figure] = []
    for moved, name, bins, shares in sorted(found, key=lambda one: -one[0])[:MAX_COMPARED]:
        bars = [
            Bar("" if side else label, share[code], percent(share[code]), colour=COLOURS[2 * side])
            for code, label in enumerate(bins.names)
            for side, share in enumerate(shares)
        ]
        legend = [("train", COLOURS[0]), ("test", COLOURS[2])]
        title = f"{shortened(name)} differs by {percent(moved)}"
        note = "The columns whose shares differ most." if not figures else ""
        figures.append(Figure(title, Bars(bars, paired=True), note, legend))
    return figures
