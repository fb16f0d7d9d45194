"""Any column as a few named bins: its values, ranges of them, or the commonest and the rest."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from leadline.core.text import decimal_places
from leadline.data.columns import is_date, is_number, is_text, spell
from leadline.report.charts.formats import number

MAX_VALUES = 12
MAX_ASKED_VALUES = 24
QUANTILES = 6
COMMONEST = 8
MIN_SHARE = 0.01
MISSING, OTHER, KNOWN = "(missing)", "(other)", "(known)"


@dataclass
class Bins:
    """No bin is empty."""

    codes: np.ndarray
    names: list[str]

    @classmethod
    def of(cls, codes: np.ndarray, names: list[str]) -> "Bins":
        used = np.bincount(codes, minlength=len(names)) > 0
        kept = [name for name, is_used in zip(names, used, strict=True) if is_used]
        return cls((np.cumsum(used) - 1)[codes], kept)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self))

    def take(self, rows: np.ndarray | slice) -> "Bins":
        return Bins.of(self.codes[rows], self.names)


def binned(values: pd.Series, edges: list[float] | None = None, most: int = MAX_VALUES) -> Bins:
    """Up to `most` distinct values each get a bin. A range holds its upper edge."""
    codes, distinct = pd.factorize(values, sort=True)
    if edges:
        codes, names = ranges(values, np.unique(edges))
    elif len(distinct) <= (min(most, MAX_VALUES) if is_text(values.dtype) else most):
        names = spelled(distinct)
    elif is_text(values.dtype):
        codes, names = commonest(codes, distinct, most)
    else:
        codes, names = quantiles(codes, distinct, min(QUANTILES, most))
    return Bins.of(np.where(values.isna(), len(names), codes), [*names, MISSING])


def commonest(codes: np.ndarray, distinct: pd.Index, most: int) -> tuple[np.ndarray, list[str]]:
    counts = np.bincount(codes[codes >= 0])
    top = np.argsort(-counts, kind="stable")[:most]
    if most <= MAX_VALUES:
        # In a column that nobody asked for, rare values are noise.
        top = top[counts[top] >= max(MIN_SHARE * len(codes), 2)][:COMMONEST]
    places = np.full(len(distinct), len(top))
    places[top] = np.arange(len(top))
    rest = distinct.delete(top)
    return places[codes], [
        *distinct[top],
        rest[0] if len(rest) == 1 else OTHER if len(top) else KNOWN,
    ]


def quantiles(codes: np.ndarray, distinct: pd.Index, count: int) -> tuple[np.ndarray, list[str]]:
    ordered = np.sort(codes[codes >= 0])
    cuts = ordered[np.arange(1, count) * len(ordered) // count]
    # Where the largest value fills a bin, it is set apart from those below it.
    cuts = np.unique(np.minimum(cuts, len(distinct) - 2))
    names = range_names(spelled(rounded(distinct[cuts])))
    if is_date(distinct):
        names[:-1] = [f"≤ {day}" for day in spelled(distinct[cuts])]
    elif not is_number(distinct) or (distinct == np.rint(distinct)).all():
        # With whole numbers or classes, a range would seem to hold its lower edge.
        spans = zip(distinct[cuts[:-1] + 1], distinct[cuts[1:]], strict=True)
        names[1:-1] = [span_name(*spelled(pd.Index(span).unique())) for span in spans]
    return np.searchsorted(cuts, codes), names


def ranges(values: pd.Series, edges: np.ndarray) -> tuple[np.ndarray, list[str]]:
    return np.searchsorted(edges, values), range_names([number(edge, 12) for edge in edges])


def rounded(edges: pd.Index) -> pd.Index:
    """To three figures of the narrowest range, so that an edge near zero stays short."""
    if not is_number(edges) or len(edges) < 2 or (narrowest := np.diff(edges).min()) <= 1e-9:
        return edges
    return pd.Index(np.round(edges.to_numpy(), decimal_places(narrowest)))


def span_name(*ends: str) -> str:
    return (" to " if ends[0].startswith("−") else " – ").join(ends)


def range_names(edges: list[str]) -> list[str]:
    between = [span_name(*ends) for ends in pairwise(edges)]
    return [f"≤ {edges[0]}", *between, f"> {edges[-1]}"]


def spelled(values: pd.Index) -> list[str]:
    """As short as keeps them apart."""
    if is_date(values):
        days = list(values.strftime("%Y-%m-%d"))
        return days if len(set(days)) == len(days) else list(map(str, values))
    if not is_number(values):
        return list(values)
    short = [number(value, 3) for value in values.tolist()]
    return short if len(set(short)) == len(short) else list(map(spell, values.tolist()))
