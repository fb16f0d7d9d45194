"""Rows that are the same in every feature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.data.audit.sampling import feature_columns

# Test's rate of copies is like train's when it is at least this share of it.
LIKE_RATE = 0.8


@dataclass
class Duplicates:
    originals: np.ndarray  # For each train row, the first that equals it: itself, if none does.
    conflicts: int  # Copies whose labels differ from their original's.
    in_test: int  # Test rows that train has too.
    test_rows: int
    compared_columns: int

    @property
    def is_copy(self) -> np.ndarray:
        return self.originals != np.arange(len(self.originals))

    def to_keep_together(self) -> np.ndarray | None:
        """A number for each set of copies, unless test has copies of train's rows as often.

        Then a model will meet rows that it knows, and folds that let it do so are true to test.
        """
        _, sets, sizes = np.unique(self.originals, return_inverse=True, return_counts=True)
        in_train = np.mean(sizes[sets] > 1)
        return sets if self.in_test < LIKE_RATE * in_train * self.test_rows else None


def find_duplicates(tables: Tables) -> Duplicates:
    """Exact counts. Each column drops the rows that it makes unique, so few are read in full."""
    # Rows that differ in a date, or in part of their id, are different events.
    ids = [name for name in tables.schema.ids if name in tables.schema.columns]
    names = feature_columns(tables)
    names += [name for name in ids if len(ids) > 1 or tables.schema.columns[name] == "date"]
    train_rows = len(tables.train)
    rows = np.arange(train_rows + len(tables.test) if names else 0)
    kinds = np.zeros(len(rows), dtype=np.int64)
    for name in sorted(names, key=lambda name: -tables.train[name].head(500).nunique()):
        if not len(rows):
            break
        train, test = np.split(rows, [np.searchsorted(rows, train_rows)])
        values = pd.concat(
            [tables.train[name].iloc[train], tables.test[name].iloc[test - train_rows]]
        )
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        kinds = pd.factorize(kinds * len(distinct) + codes)[0]
        has_twin = np.bincount(kinds)[kinds] > 1
        rows, kinds = rows[has_twin], kinds[has_twin]
    is_train = rows < train_rows
    distinct, first, kind_of = np.unique(kinds[is_train], return_index=True, return_inverse=True)
    originals = np.arange(train_rows)
    originals[rows[is_train]] = rows[first[kind_of]]
    labels = tables.target_labels.to_numpy()
    conflicts = int((labels != labels[originals]).any(axis=1).sum())
    in_test = int(np.isin(kinds[~is_train], distinct).sum())
    return Duplicates(originals, conflicts, in_test, len(tables.test), len(names))
