"""Turning features into what a model kind needs, learned from its training rows alone."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from leadline.models.matrix import Column, Matrix
from leadline.models.respacing import Respacing

# one_hot: filled numbers, and a column for each common category
# flagged: as one_hot, and an indicator beside each number that some training rows lack
# codes:   filled numbers, and categories numbered from the commonest
# flagged_codes: as codes, with those indicators
# native:  as codes, but missing numbers stay, for libraries that handle both themselves
# table:   a DataFrame of numbers and pandas categories
# matrix:  the features untouched
Input = Literal["one_hot", "flagged", "codes", "flagged_codes", "native", "table", "matrix"]
ONE_HOT = ("one_hot", "flagged")
MAX_LEVELS = {"one_hot": 48, "flagged": 48, "flagged_codes": 1000, "native": 1000}
# A value seen once could only be memorised. Such rows show what to expect of unseen values.
MIN_ROWS_OF_A_LEVEL = 2


def encoded_width(needs: Input, columns: Iterable[Column]) -> int:
    """Roughly, and without reading the rows."""
    most = MAX_LEVELS[needs] if needs in ONE_HOT else 1
    return sum(1 if c.levels is None else min(len(c.levels), most) for c in columns)


@dataclass
class Encoder:
    needs: Input
    names: list[str]
    medians: dict[str, float] = field(default_factory=dict)
    respacings: dict[str, Respacing] = field(default_factory=dict)
    # By column, its known categories, the commonest first. All others count as one.
    levels: dict[str, pd.Index] = field(default_factory=dict)
    # The columns whose blanks are marked: as one more category, or by an indicator.
    with_blanks: set[str] = field(default_factory=set)

    @classmethod
    def fit(cls, needs: Input, features: Matrix) -> "Encoder":
        encoder, is_array = cls(needs, list(features.columns)), needs not in ("table", "matrix")
        for name, column in features.columns.items():
            if column.levels is None and not is_array:
                continue
            values = features.values(name)
            known = values[~np.isnan(values)]
            if len(known) < len(values) and (column.levels is not None or "flagged" in needs):
                encoder.with_blanks.add(name)
            if column.levels is not None:
                counts = np.bincount(known.astype(np.intp))
                count = np.count_nonzero(counts >= (MIN_ROWS_OF_A_LEVEL if is_array else 1))
                common = np.argsort(-counts, kind="stable")[:count]
                encoder.levels[name] = column.levels[common[: MAX_LEVELS.get(needs)]]
                continue
            if respacing := Respacing.if_needed(known):
                encoder.respacings[name], known = respacing, respacing(known)
            if needs != "native":
                encoder.medians[name] = float(np.median(known)) if len(known) else 0.0
        return encoder

    @property
    def is_category(self) -> np.ndarray:
        """For each column of the encoded array, whether it comes from a category."""
        return np.repeat([name in self.levels for name in self.names], self.widths)

    @property
    def is_one_hot(self) -> bool:
        return self.needs in ONE_HOT

    @property
    def widths(self) -> list[int]:
        return [
            max(len(self.levels.get(name, ())) if self.is_one_hot else 1, 1) + self.is_flagged(name)
            for name in self.names
        ]

    def is_flagged(self, name: str) -> bool:
        """Whether its blanks have a column of their own."""
        return name in self.with_blanks and (self.is_one_hot or name not in self.levels)

    def encode(self, features: Matrix, dtype: type = np.float64) -> Any:
        if self.needs == "matrix":
            return features
        if self.needs == "table":
            columns = {name: self.as_pandas(features, name) for name in self.names}
            return pd.DataFrame(columns, pd.RangeIndex(len(features)))
        widths = self.widths
        encoded: np.ndarray = np.zeros((len(features), sum(widths)), dtype, order="F")
        for name, end, width in zip(self.names, np.cumsum(widths), widths, strict=True):
            start, values = end - width, features.values(name)
            if name not in self.levels:
                encoded[:, start] = self.numbers(name, values)
            elif self.is_one_hot:
                codes = self.codes(features, name, self.levels[name])
                encoded[codes >= 0, start + codes[codes >= 0]] = 1
            else:
                codes, count = self.codes(features, name, self.levels[name]), len(self.levels[name])
                other, blank = (np.nan, count) if self.needs == "native" else (count, count + 1)
                encoded[:, start] = np.where(codes < 0, other, codes)
                if name in self.with_blanks:
                    encoded[np.isnan(values), start] = blank
            if self.is_flagged(name):
                encoded[:, end - 1] = np.isnan(values)
        return encoded

    def numbers(self, name: str, values: np.ndarray) -> np.ndarray:
        if name in self.respacings:
            values = self.respacings[name](values)
        if name in self.medians:
            values = np.where(np.isnan(values), self.medians[name], values)
        return values

    @staticmethod
    def codes(features: Matrix, name: str, levels: pd.Index) -> np.ndarray:
        """Each row's position in `levels`, or -1."""
        positions = np.append(levels.get_indexer(features.columns[name].levels), -1)
        return positions[np.nan_to_num(features.values(name), nan=-1).astype(np.intp)]

    def as_pandas(self, features: Matrix, name: str) -> Any:
        """Unseen text stays, after the known categories so that those keep their codes."""
        values = features.values(name)
        if (own := features.columns[name].levels) is None or name not in self.levels:
            return values
        present = own[np.unique(values[~np.isnan(values)]).astype(np.intp)]
        levels = self.levels[name].append(present.difference(self.levels[name], sort=False))
        return pd.Categorical.from_codes(self.codes(features, name, levels), levels)
