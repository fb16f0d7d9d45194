"""What the table holds: its columns, its gaps, and train beside test."""

import numpy as np
import pandas as pd

from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, Section, Strip, Strips, Table
from leadline.report.charts.formats import UNKNOWN, number, percent, sentences, shortened, some_of
from leadline.report.data.bands import banded
from leadline.report.data.subject import Subject

MAX_LISTED = 24
MAX_MAPPED = 15
MAP_SLICES = 150
MAX_SUMMARISED = 8
MAX_COMPARED = 3
COMPARED_BANDS = 6
MAX_SEARCHED = 200
STRONGEST = "most telling"


def column_section(subject: Subject) -> Section:
    return Section("Columns", [types(subject), *missing_maps(subject)], sample_note(subject))


def sample_note(subject: Subject) -> str:
    sampled = [
        f"{len(rows):,} of {side}'s {subject.digest['rows'][side]:,} rows"
        for side, rows in (("train", subject.train), ("test", subject.test))
        if len(rows) < subject.digest["rows"][side]
    ]
    if not sampled:
        return ""
    return f"After this table, the data's figures describe a random {' and '.join(sampled)}."


def types(subject: Subject) -> Figure:
    columns, sizes = subject.digest["columns"], subject.digest["rows"]
    rows = []
    for name in subject.foremost(list(columns), MAX_LISTED):
        about = columns[name]
        gaps = [(about["missing"][side], sizes[side]) for side in ("train", "test")]
        unseen = about["test"].get("unseen", 0), sizes["test"]
        rows.append(
            [
                name,
                about["kind"] + ", id" * about["is_id"],
                f"{sizes['train'] - about['missing']['train']:,}",
                f"{about['train']['distinct']:,}",
                *(f"{n:,} ({percent(n / of)})" if n else UNKNOWN for n, of in (*gaps, unseen)),
            ]
        )
    header = ["Column", "Type", "Known", "Distinct", "Missing in train", "Missing in test"]
    note = some_of(len(rows), len(columns), "column", STRONGEST)
    return Figure("Types and counts", Table([*header, "New in test"], rows, 2), note, wide=True)


def missing_maps(subject: Subject) -> list[Figure]:
    raw = subject.train[[name for name in subject.digest["columns"] if name in subject.train]]
    if not raw.isna().any(axis=None):
        return []
    figures = [missing_map("Missing cells in train", raw)]
    if subject.features is not None:
        kept = subject.features.drop(columns=subject.unselected).iloc[: subject.train_rows]
        figures.append(
            missing_map(f"Missing cells after the recipe {subject.settings.recipe}", kept)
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


def comparison_section(subject: Subject) -> Section:
    return Section("Train beside test", [*summaries(subject), *differences(subject)])


def summaries(subject: Subject) -> list[Figure]:
    names = subject.foremost(subject.numbers, MAX_SUMMARISED)
    if not names:
        return []
    everyone = np.ones(len(subject.table), bool)
    note = some_of(len(names), len(subject.numbers), "numeric column", STRONGEST)
    figures = [Figure("Numbers", summary(subject, names, everyone), note, wide=True)]
    if subject.split:
        by, bands = subject.split
        names = [name for name in names if name != by]
        groups = bands.take(slice(subject.train_rows))
        means = subject.train[names].groupby(groups.codes).mean().to_numpy()
        rows = [
            [band, f"{size:,}", *map(number, own)]
            for band, size, own in zip(groups.names, groups.sizes, means, strict=True)
        ]
        figures.append(
            Figure(f"Train's means by {by}", Table([by, "Rows", *names], rows), wide=True)
        )
        for code, band in enumerate(bands.names):
            table = summary(subject, names, bands.codes == code)
            figures.append(Figure(f"Numbers where {by} is {band}", table, wide=True, folded=True))
    return figures


def summary(subject: Subject, names: list[str], among: np.ndarray) -> Table:
    in_train = np.arange(len(among)) < subject.train_rows
    rows = []
    for name in names:
        for side, chosen in (("train", among & in_train), ("test", among & ~in_train)):
            values = subject.table[name].to_numpy()[chosen]
            known = values[~np.isnan(values)]
            figures = [np.nan] * 7
            if len(known):
                spread = known.std(ddof=1) if len(known) > 1 else np.nan
                figures = [known.mean(), spread, *np.quantile(known, np.linspace(0, 1, 5))]
            rows.append([name * (side == "train"), side, f"{len(known):,}", *map(number, figures)])
    header = ["Column", "", "Known", "Mean", "Deviation", "Min", "25%", "Median", "75%", "Max"]
    return Table(header, rows, 2)


def differences(subject: Subject) -> list[Figure]:
    """The columns whose bands hold the most different shares of train and of test."""
    found = []
    for name in subject.foremost(subject.offered, MAX_SEARCHED):
        bands = banded(subject.table[name], most=COMPARED_BANDS)
        sides = np.split(bands.codes, [subject.train_rows])
        shares = [np.bincount(side, minlength=len(bands)) / max(len(side), 1) for side in sides]
        if len(bands) > 1:
            found.append((float(np.abs(shares[0] - shares[1]).sum() / 2), name, bands, shares))
    figures: list[Figure] = []
    for moved, name, bands, shares in sorted(found, key=lambda one: -one[0])[:MAX_COMPARED]:
        bars = [
            Bar(band * (side == 0), share[code], percent(share[code]), colour=COLOURS[2 * side])
            for code, band in enumerate(bands.names)
            for side, share in enumerate(shares)
        ]
        legend = [("train", COLOURS[0]), ("test", COLOURS[2])]
        title = f"{shortened(name)} differs by {percent(moved)}"
        note = "The columns whose shares differ most." * (not figures)
        figures.append(Figure(title, Bars(bars, paired=True), note, legend))
    return figures
