"""Rows that are the same in every feature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables


@dataclass
class Duplicates:
    repeats: int  # Train rows that repeat an earlier one.
    conflicts: int  # Those of them whose labels differ from its.
    in_test: int  # Test rows that train has too.


def find_duplicates(tables: Tables, names: list[str]) -> Duplicates:
    """Exact counts. Each column drops the rows that it makes unique, so few are read in full."""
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
    targets = [target.name for target in tables.schema.targets]
    labels = tables.labels[targets].to_numpy()[rows[is_train]]
    distinct, first, kind_of = np.unique(kinds[is_train], return_index=True, return_inverse=True)
    return Duplicates(
        repeats=len(labels) - len(distinct),
        conflicts=int((labels != labels[first[kind_of]]).any(axis=1).sum()),
        in_test=int(np.isin(kinds[~is_train], distinct).sum()),
    )
