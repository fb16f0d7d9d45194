"""What each column says about itself: its kind and why, its gaps, its range or vocabulary."""

from typing import Any

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.config.data import ColumnType

MAX_VOCABULARY = 100
MAX_VALUE_LENGTH = 80
QUANTILES = {"min": 0, "q25": 0.25, "median": 0.5, "q75": 0.75, "max": 1}
INFERRED = {
    "number": "its values are numbers",
    "date": "its values are dates",
    "category": "its values are not all numbers or dates",
}


def describe(tables: Tables) -> dict[str, Any]:
    """Describe the columns that recipes may use. The result holds no NaN, so it is strict JSON."""
    reasons = tables.schema.spelling.get("reasons", {})
    return {
        "rows": {"train": len(tables.train), "test": len(tables.test)},
        "columns": {
            name: describe_column(tables.train[name], tables.test[name], kind, reasons.get(name))
            | {"is_id": name in tables.schema.ids}
            for name, kind in tables.schema.columns.items()
        },
    }


def describe_column(
    train: pd.Series, test: pd.Series, column_type: ColumnType, reason: str | None
) -> dict[str, Any]:
    sides = {"train": train, "test": test}
    missing = {side: int(values.isna().sum()) for side, values in sides.items()}
    details: dict[str, Any]
    if column_type in ("number", "date"):
        summarise = summarise_numbers if column_type == "number" else summarise_dates
        details = {side: summarise(values) for side, values in sides.items()}
    else:
        details = summarise_words(train, test, with_vocabulary=column_type == "category")
    kind: str = column_type
    why = reason or INFERRED.get(column_type, "data.columns says so")
    if missing["train"] == len(train):
        kind, why = "empty", "train has no value in it"
    elif details["train"]["distinct"] == 1 and not missing["train"]:
        kind, why = "constant", "every train row has the same value"
    return {"kind": kind, "type": column_type, "why": why, "missing": missing} | details


def count_distinct(ordered: np.ndarray) -> int:
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def summarise_numbers(column: pd.Series) -> dict[str, Any]:
    values = np.sort(column.dropna().to_numpy())
    finite = values[np.isfinite(values)]
    summary: dict[str, Any] = {
        "distinct": count_distinct(values),
        "infinite": len(values) - len(finite),
    }
    if not len(finite):
        return summary
    # Scaled first, since the squares of very large numbers overflow.
    scale = max(abs(finite[0]), abs(finite[-1]), 1.0)
    scaled = finite / scale
    moments = {"mean": scaled.mean() * scale, "std": scaled.std() * scale}
    return (
        summary
        | {name: float(f"{value:.6g}") for name, value in moments.items()}
        | {name: float(finite[round(at * (len(finite) - 1))]) for name, at in QUANTILES.items()}
        | {"whole": bool((finite == np.rint(finite)).all())}
    )


def summarise_dates(column: pd.Series) -> dict[str, Any]:
    values = np.sort(column.dropna().to_numpy())
    if not len(values):
        return {"distinct": 0}
    return {
        "distinct": count_distinct(values),
        "min": str(pd.Timestamp(values[0])),
        "max": str(pd.Timestamp(values[-1])),
        "has_time": bool((values != values.astype("datetime64[D]")).any()),
    }


def summarise_words(train: pd.Series, test: pd.Series, with_vocabulary: bool) -> dict[str, Any]:
    counts = {"train": train.value_counts(sort=False), "test": test.value_counts(sort=False)}
    details: dict[str, Any] = {side: {"distinct": len(found)} for side, found in counts.items()}
    codes, _ = pd.concat([found.index.to_series() for found in counts.values()]).factorize()
    is_unseen = codes[len(counts["train"]) :] >= len(counts["train"])
    details["test"]["unseen"] = int(counts["test"].to_numpy()[is_unseen].sum())
    if with_vocabulary:
        commonest = counts["train"].sort_values(ascending=False, kind="stable")
        details["vocabulary"] = {
            value: int(count)
            for value, count in commonest.head(MAX_VOCABULARY).items()
            if len(value) <= MAX_VALUE_LENGTH
        }
    return details
