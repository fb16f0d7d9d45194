"""scikit-learn's splitters, chosen for the rows at hand. They serve outer and inner folds alike."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn import model_selection

RowSplit = tuple[np.ndarray, np.ndarray]  # Positions to fit on, and to hold out.


def k_fold(
    rows: int,
    n_splits: int,
    random: np.random.RandomState | None,
    strata: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Each row's fold, numbered without gaps. Without `random`, rows stay in their order."""
    assignment = np.zeros(rows, np.intp)
    n_splits = min(n_splits, rows if groups is None else len(np.unique(groups)))
    if n_splits < 2:
        return assignment
    stratifies = strata is not None and np.unique(strata, return_counts=True)[1].max() >= n_splits
    kind = {
        (False, False): model_selection.KFold,
        (True, False): model_selection.StratifiedKFold,
        (False, True): model_selection.GroupKFold,
        (True, True): model_selection.StratifiedGroupKFold,
    }[bool(stratifies), groups is not None]
    splitter = kind(n_splits, shuffle=random is not None, random_state=random)
    with warnings.catch_warnings(action="ignore"):  # The audit reports classes with few rows.
        held_out = (held for _, held in splitter.split(assignment, strata, groups) if len(held))
        for fold, held in enumerate(held_out):
            assignment[held] = fold
    return assignment


def holdout(rows: int, share: float, random: np.random.RandomState | None) -> np.ndarray:
    """The positions of a random share of the rows."""
    splitter = model_selection.ShuffleSplit(1, test_size=share, random_state=random)
    return next(splitter.split(np.empty(rows)))[1]


def forward_splits(times: np.ndarray, n_splits: int, gap: int) -> Iterator[RowSplit]:
    """Blocks of whole times, the latest first, each with the rows that lie `gap` before it."""
    distinct = np.unique(times)
    blocks = list(distinct[1:, None])
    if len(blocks) > n_splits:
        splitter = model_selection.TimeSeriesSplit(n_splits)
        blocks = [distinct[held] for _, held in splitter.split(distinct)]
    for block in reversed(blocks):
        yield (
            np.flatnonzero(times < block[0] - gap),
            np.flatnonzero((times >= block[0]) & (times <= block[-1])),
        )
