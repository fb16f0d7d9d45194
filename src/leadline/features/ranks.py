"""Ranks read off a column's quantiles."""

import numpy as np


def knots_and_ranks(quantiles: np.ndarray | list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced quantiles, ready for `np.interp`. Equal ones share their mean rank, 0 to 1."""
    knots, tied = np.unique(quantiles, return_inverse=True)
    return knots, np.bincount(tied, np.linspace(0, 1, len(tied))) / np.bincount(tied)
