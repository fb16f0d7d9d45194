"""Any column as a few named bins: its values, ranges of them, or the commonest and the rest."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from leadline.data.columns import is_date, is_number, is_text
from leadline.report.charts.formats import exact, number

MAX_VALUES = 12
MAX_ASKED_VALUES = 24
MIN_VALUES, MIN_ROWS = 3, 10
QUANTILES = 6
MISSING = "(missing)"


@dataclass
class BinnedColumn:
    """No bin is empty."""

    codes: np.ndarray
    names: list[str]

    @classmethod
    def of(cls, codes: np.ndarray, names: list[str]) -> "BinnedColumn":
        used = np.bincount(codes, minlength=len(names)) > 0
        kept = [name for name, is_used in zip(names, used, strict=True) if is_used]
        return cls((np.cumsum(used) - 1)[codes], kept)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self))

    def take(self, rows: np.ndarray | slice) -> "BinnedColumn":
        return BinnedColumn.of(self.codes[rows], self.names)


def binned(
    values: pd.Series, edges: list[float] | None = None, limit: int = MAX_VALUES
) -> BinnedColumn:
    """Up to `limit` distinct values each get a bin. A range holds its upper edge."""
    if edges:
        codes, names = np.searchsorted(np.unique(edges), values), range_names(np.unique(edges))
    else:
        codes, distinct = pd.factorize(values, sort=True)
        if len(distinct) <= (min(limit, MAX_VALUES) if is_text(values.dtype) else limit):
            names = spelled(distinct)
        elif is_text(values.dtype):
            codes, names = commonest(codes, distinct, limit)
        else:
            codes, names = quantiles(codes, distinct, min(QUANTILES, limit))
    return BinnedColumn.of(np.where(values.isna(), len(names), codes), [*names, MISSING])


def commonest(codes: np.ndarray, distinct: pd.Index, limit: int) -> tuple[np.ndarray, list[str]]:
    """The rest share the last bin, as do all values that occur once."""
    counts = np.bincount(codes[codes >= 0])
    top = np.argsort(-counts, kind="stable")[: limit - 1]
    top = top[counts[top] > 1]
    if limit <= MAX_VALUES:
        # In a figure that nobody asked for, a few of the rare values are enough.
        top = top[: max(np.sum(counts >= MIN_ROWS), MIN_VALUES)]
    places = np.full(len(distinct), len(top))
    places[top] = np.arange(len(top))
    rest = distinct.delete(top)
    others = f"({len(rest):,} {'others' if len(top) else 'values'})"
    return places[codes], [*distinct[top].tolist(), rest[0] if len(rest) == 1 else others]


def quantiles(codes: np.ndarray, distinct: pd.Index, count: int) -> tuple[np.ndarray, list[str]]:
    ordered = np.sort(codes[codes >= 0])
    cuts = ordered[np.arange(1, count) * len(ordered) // count]
    # Where the largest value fills a bin, it is set apart from those below it.
    cuts = np.unique(np.minimum(cuts, len(distinct) - 2))
    if is_number(distinct) and (distinct != np.rint(distinct)).any():
        edges = short_edges(distinct.to_numpy(), cuts)
        return np.searchsorted(edges, distinct)[codes], range_names(edges)
    # Dates, whole numbers and classes go by the first and the last that a bin holds.
    firsts = spelled(distinct[np.append(0, cuts + 1)])
    lasts = spelled(distinct[np.append(cuts, len(distinct) - 1)])
    return np.searchsorted(cuts, codes), list(map(span_name, firsts, lasts))


def short_edges(distinct: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The values at the cuts, to as few figures as leave no bin empty."""
    for figures in range(3, 17):
        edges = np.array([float(f"{edge:.{figures}g}") for edge in distinct[cuts]])
        ends = np.searchsorted(distinct, edges, side="right")
        if np.diff(ends, prepend=0, append=len(distinct)).all():
            return edges
    return distinct[cuts]


def span_name(first: str, last: str) -> str:
    joint = " to " if {"−", "-"} & set(first) else " – "
    return first if first == last else first + joint + last


def range_names(values: np.ndarray) -> list[str]:
    edges = list(map(exact, values))
    between = [span_name(*ends) for ends in pairwise(edges)]
    return [f"≤ {edges[0]}", *between, f"> {edges[-1]}"]


def spelled(values: pd.Index) -> list[str]:
    """As short as keeps them apart."""
    if is_date(values):
        days = list(values.strftime("%Y-%m-%d"))
        return days if len(set(days)) == len(days) else list(map(str, values))
    if not is_number(values):
        return list(values)
    short = [exact(v) if v.is_integer() else number(v, 3) for v in values.astype(float).tolist()]
    return short if len(set(short)) == len(short) else list(map(exact, values.tolist()))
