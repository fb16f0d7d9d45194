"""Columns that give a target away."""

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.data.audit.sampling import as_ranks, sample_rows

# The share of the target's variation that one column must explain.
GIVEAWAY = {"classes": 0.95, "values": 0.99}
# Fewer chances to disagree than this, and a column could agree throughout by luck.
MIN_CHANCES = 15


def find_leaks(tables: Tables, names: list[str], distinct: np.ndarray) -> dict[str, list[str]]:
    """For each target, the columns that all but determine it.

    Only the `distinct` rows count: next to its copy, a row agrees by any column.
    """
    rows = distinct[sample_rows(len(distinct), len(names), np.random.default_rng(0))]
    sample, labels = tables.train[names].iloc[rows], tables.labels.iloc[rows]
    columns = {name: neighbours(sample[name]) for name in names}
    leaks = {}
    for target in tables.schema.targets:
        truth = labels[target.name]
        agreement = class_agreement if target.classes else value_agreement
        values = (truth if target.classes else truth.rank()).to_numpy()
        least = GIVEAWAY["classes" if target.classes else "values"]
        leaks[target.name] = [
            name
            for name, (left, right) in columns.items()
            if len(left) >= len(rows) / 2
            and agreement(values[left], values[right], values) >= least
        ]
    return {target: found for target, found in leaks.items() if found}


def neighbours(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that lie next to each other by this column. No model need be fitted."""
    ranks = as_ranks(column)
    order = np.argsort(ranks, kind="stable")
    is_tied = ranks[order[1:]] == ranks[order[:-1]]
    keep = is_tied if column.dtype == "str" or is_tied.mean() >= 0.5 else slice(None)
    return order[:-1][keep], order[1:][keep]


def class_agreement(left: np.ndarray, right: np.ndarray, truth: np.ndarray) -> float:
    shares = np.bincount(truth.astype(np.intp)) / len(truth)
    # Even a perfect column has a boundary between one class and the next.
    boundaries = np.count_nonzero(shares) - 1
    by_chance = len(left) * (1 - (shares**2).sum()) - boundaries
    if by_chance < MIN_CHANCES:
        return 0.0
    return float(1 - (np.count_nonzero(left != right) - boundaries) / by_chance)


def value_agreement(left: np.ndarray, right: np.ndarray, truth: np.ndarray) -> float:
    # A target that is nearly always the same value offers few chances too.
    if len(truth) - np.unique(truth, return_counts=True)[1].max() < MIN_CHANCES:
        return 0.0
    return float(1 - np.mean((left - right) ** 2) / (2 * truth.var()))
