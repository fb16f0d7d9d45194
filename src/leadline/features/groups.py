"""Rows that agree on some columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from leadline.data.columns import is_number


def keys_of(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """A 64-bit key for each row's values. A missing value is a value like any other."""
    keys = np.zeros(len(rows), dtype=np.uint64)
    for column in columns:
        codes, distinct = pd.factorize(rows[column])
        values = distinct.to_numpy() + 0.0 if is_number(distinct) else distinct.to_numpy(object)
        hashes = np.append(pd.util.hash_array(values, categorize=False), np.uint64(1))
        keys = pd.util.hash_array(keys ^ hashes[codes])
    return keys


@dataclass
class Groups:
    """The groups found in fitted rows, numbered in order of first appearance."""

    columns: list[str]
    keys: np.ndarray

    @classmethod
    def find(cls, rows: pd.DataFrame, columns: list[str]) -> tuple[Self, np.ndarray]:
        """The groups, and each row's."""
        codes, keys = pd.factorize(keys_of(rows, columns))
        return cls(columns, keys), codes

    def __len__(self) -> int:
        return len(self.keys)

    def codes(self, rows: pd.DataFrame) -> np.ndarray:
        """Each row's group, or -1 if it was not seen."""
        return pd.Index(self.keys).get_indexer(keys_of(rows, self.columns))


def look_up(by_group: np.ndarray, codes: np.ndarray, unseen: float = np.nan) -> np.ndarray:
    return np.append(by_group.astype(float), unseen)[codes]
