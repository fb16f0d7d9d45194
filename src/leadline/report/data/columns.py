"""What the table holds: its columns and its gaps."""

import numpy as np
import pandas as pd

from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, ReportSection, Table
from leadline.report.charts.formats import UNKNOWN, percent, some_of
from leadline.report.data.dataset import Dataset

MAX_LISTED = 24
MAX_MAPPED = 15
MAP_SLICES = 150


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
    note = some_of(len(rows), len(columns), "column", "most predictive")
    return Figure("Types and counts", Table([*header, "New in test"], rows), note, wide=True)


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
    bars = []
    for name, share in shown.items():
        slices = np.array_split(table[name].isna().to_numpy(), min(MAP_SLICES, len(table)))
        width = 1 / len(slices)
        # A slice with one gap among many rows must still show.
        pieces = [
            (at * width, width, COLOURS[1], 0.1 + 0.9 * gaps.mean())
            for at, gaps in enumerate(slices)
            if gaps.any()
        ]
        bars.append(Bar(str(name), share, percent(share) if share else UNKNOWN, pieces=pieces))
    note = "Rows run from left to right."
    if len(shown) < len(holed):
        note += f" The {len(shown)} emptiest of {len(holed):,} with gaps."
    elif len(shown) < len(shares):
        note += " Other columns have no gaps."
    return Figure(title, Bars(bars), note, wide=True)
