"""Any column as a few named bands: its values, ranges of them, or the commonest and the rest."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from leadline.features.columns import is_date, is_number, spell
from leadline.report.drawing.formats import number, plain_number

MOST_VALUES = 12
MOST_ASKED_VALUES = 24
QUANTILES = 6
COMMONEST = 8
LEAST_SHARE = 0.01
MISSING, OTHER = "(missing)", "(other)"


@dataclass
class Bands:
    """No band is empty."""

    codes: np.ndarray
    names: list[str]

    @classmethod
    def of(cls, codes: np.ndarray, names: list[str]) -> "Bands":
        used = np.bincount(codes, minlength=len(names)) > 0
        kept = [name for name, is_used in zip(names, used, strict=True) if is_used]
        return cls((np.cumsum(used) - 1)[codes], kept)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self))

    def take(self, rows: np.ndarray | slice) -> "Bands":
        return Bands.of(self.codes[rows], self.names)


def banded(values: pd.Series, edges: list[float] | None = None, most: int = MOST_VALUES) -> Bands:
    """Up to `most` distinct values each get a band. A range holds its upper edge."""
    codes, distinct = pd.factorize(values, sort=True)
    if edges:
        codes, names = ranges(values, np.unique(edges))
    elif len(distinct) <= most:
        names = spelled(distinct)
    elif is_number(values) or is_date(values):
        ordered = np.sort(codes[codes >= 0])
        cuts = ordered[np.arange(1, min(QUANTILES, most)) * len(ordered) // min(QUANTILES, most)]
        # Where the largest value fills a band, it is set apart from those below it.
        cuts = np.unique(np.minimum(cuts, len(distinct) - 2))
        codes, names = np.searchsorted(cuts, codes), range_names(spelled(distinct[cuts]))
    else:
        counts = np.bincount(codes[codes >= 0])
        top = np.argsort(-counts, kind="stable")[
            : most if most > MOST_VALUES else min(COMMONEST, most)
        ]
        if most <= MOST_VALUES:
            top = top[counts[top] >= max(LEAST_SHARE * len(values), 2)]
        places = np.full(len(distinct), len(top))
        places[top] = np.arange(len(top))
        codes, names = places[codes], [*spelled(distinct[top]), OTHER]
    return Bands.of(np.where(values.isna(), len(names), codes), [*names, MISSING])


def ranges(values: pd.Series, edges: np.ndarray) -> tuple[np.ndarray, list[str]]:
    return np.searchsorted(edges, values), range_names([number(edge, 12) for edge in edges])


def range_names(edges: list[str]) -> list[str]:
    between = [f"{low} – {high}" for low, high in pairwise(edges)]
    return [f"≤ {edges[0]}", *between, f"> {edges[-1]}"]


def spelled(values: pd.Index) -> list[str]:
    """As short as keeps them apart."""
    if is_date(values):
        days = list(values.strftime("%Y-%m-%d"))
        return days if len(set(days)) == len(days) else list(map(str, values))
    if not is_number(values):
        return list(values)
    short = [plain_number(value, 3) for value in values.tolist()]
    return short if len(set(short)) == len(short) else list(map(spell, values.tolist()))
