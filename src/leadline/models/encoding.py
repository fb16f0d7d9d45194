"""Turning features into what a model kind needs, learned from its training rows alone."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from leadline.models.matrix import Matrix

# one_hot: filled numbers, and a flag for each common category
# flagged: as one_hot, and a flag beside each number that training rows lack
# codes:   filled numbers, and categories numbered from the commonest
# native:  as codes, but missing values stay, for libraries that handle both themselves
# table:   a DataFrame of numbers and pandas categories
# matrix:  the features untouched
Input = Literal["one_hot", "flagged", "codes", "native", "table", "matrix"]
MAX_ONE_HOT = 48
MAX_CATEGORIES = 1000


@dataclass
class Encoder:
    needs: Input
    names: list[str]
    medians: dict[str, float] = field(default_factory=dict)
    # By column, its known categories, the commonest first. Others count as missing.
    levels: dict[str, pd.Index] = field(default_factory=dict)
    gappy: set[str] = field(default_factory=set)

    @classmethod
    def fit(cls, needs: Input, features: Matrix) -> "Encoder":
        encoder = cls(needs, list(features.columns))
        most = {"one_hot": MAX_ONE_HOT, "flagged": MAX_ONE_HOT, "native": MAX_CATEGORIES}.get(needs)
        for name, column in features.columns.items():
            if column.levels is None and needs not in ("one_hot", "flagged", "codes"):
                continue
            values = features.values(name)
            known = values[~np.isnan(values)]
            if column.levels is None:
                encoder.medians[name] = float(np.median(known)) if len(known) else 0.0
                if needs == "flagged" and len(known) < len(values):
                    encoder.gappy.add(name)
            else:
                counts = np.bincount(known.astype(np.intp))
                common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
                encoder.levels[name] = column.levels[common[:most]]
        return encoder

    @property
    def is_category(self) -> np.ndarray:
        """For each column of the encoded array, whether it comes from a category."""
        return np.repeat([name in self.levels for name in self.names], self.widths)

    @property
    def spreads_categories(self) -> bool:
        return self.needs in ("one_hot", "flagged")

    @property
    def widths(self) -> list[int]:
        spread = self.levels if self.spreads_categories else {}
        return [max(len(spread.get(name, ())), 1) + (name in self.gappy) for name in self.names]

    def encode(self, features: Matrix, dtype: type = np.float64) -> Any:
        if self.needs == "matrix":
            return features
        if self.needs == "table":
            return pd.DataFrame({name: self.as_pandas(features, name) for name in self.names})
        widths = self.widths
        encoded: np.ndarray = np.zeros((len(features), sum(widths)), dtype, order="F")
        for name, start in zip(self.names, np.cumsum([0, *widths]), strict=False):
            if name not in self.levels:
                encoded[:, start] = features.values(name)
                if name in self.gappy:
                    encoded[:, start + 1] = np.isnan(encoded[:, start])
                if name in self.medians:
                    encoded[np.isnan(encoded[:, start]), start] = self.medians[name]
                continue
            codes = self.codes(features, name)
            if self.spreads_categories:
                encoded[codes >= 0, start + codes[codes >= 0]] = 1
            else:
                unknown = np.nan if self.needs == "native" else len(self.levels[name])
                encoded[:, start] = np.where(codes < 0, unknown, codes)
        return encoded

    def codes(self, features: Matrix, name: str) -> np.ndarray:
        """Each row's position in the known categories, or -1."""
        positions = np.append(self.levels[name].get_indexer(features.columns[name].levels), -1)
        return positions[np.nan_to_num(features.values(name), nan=-1).astype(np.intp)]

    def as_pandas(self, features: Matrix, name: str) -> Any:
        if name not in self.levels:
            return features.values(name)
        return pd.Categorical.from_codes(self.codes(features, name), self.levels[name])
