"""Rows that are copies of train's, even if one side was rounded or stored as float32."""

import numpy as np
import pandas as pd

from leadline.data.columns import is_number
from leadline.features.groups import keys_of

FLOAT32_ERROR = 2.0**-23
MAX_DIGITS = 8  # Beyond these, float32's error is the larger.
SEARCHED_COLUMNS = 6  # A k-d tree slows down with more.
CANDIDATES = 3


def find_copies(rows: pd.DataFrame, train: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Whether each row agrees with one of train's, to as many digits as both of them hold."""
    inexact = [name for name in columns if may_be_rounded(pd.concat([rows[name], train[name]]))]
    is_copy = np.isin(keys_of(rows, columns), keys_of(train, columns))
    if not inexact or is_copy.all():
        return is_copy
    inexact.sort(key=lambda name: -train[name].head(10_000).nunique())
    both = pd.concat([rows[columns], train[columns]], ignore_index=True)
    numbers = both[inexact].to_numpy(np.float64)
    both[inexact] = both[inexact].isna().astype(float)
    exact_part = pd.factorize(keys_of(both, columns))[0]
    new, old = np.split(np.nan_to_num(numbers, posinf=0, neginf=0), [len(rows)])
    new_part, old_part = np.split(exact_part, [len(rows)])
    # Rows from several sources may share a file, so a row's own digits count too.
    slack = np.maximum(rounding_error(new, axis=0), rounding_error(new, axis=1))
    slack = np.maximum(slack, rounding_error(old, axis=0, at=new)) + FLOAT32_ERROR * np.abs(new)
    for nearest in nearest_rows(new, new_part, old, old_part, slack).T:
        agrees = (np.abs(new - old[nearest]) <= slack).all(axis=1)
        is_copy |= agrees & (new_part == old_part[nearest])
    return is_copy


def may_be_rounded(values: pd.Series) -> bool:
    return is_number(values) and bool(((values % 1 > 0) | (values.abs() > 2**24)).any())


def rounding_error(values: np.ndarray, axis: int, at: np.ndarray | None = None) -> np.ndarray:
    """Half a unit of the last digit that each column (axis 0) or row (axis 1) holds.

    It was cut either to decimal places or to significant digits. The latter's error depends on
    the size of the numbers `at`, which are the same values unless given.
    """

    def last_digit(scaled: np.ndarray) -> np.ndarray:
        unit = np.zeros(scaled.shape[1 - axis])
        unsettled = np.arange(len(unit))
        for places in range(MAX_DIGITS):
            rest = scaled.take(unsettled, axis=1 - axis)
            fits = (np.abs(rest - rest.round(places)) <= FLOAT32_ERROR * np.abs(rest)).all(axis)
            unit[unsettled[fits]], unsettled = 10.0**-places, unsettled[~fits]
        return np.expand_dims(unit, axis)

    def magnitude(numbers: np.ndarray) -> np.ndarray:
        return 10.0 ** np.floor(np.log10(np.abs(numbers).clip(1e-300)))

    significant = last_digit(values / magnitude(values)) * magnitude(values if at is None else at)
    return np.maximum(last_digit(values), significant) / 2


def nearest_rows(
    new: np.ndarray, new_part: np.ndarray, old: np.ndarray, old_part: np.ndarray, slack: np.ndarray
) -> np.ndarray:
    """For each new row, a few old rows that are close and in its part, or else the first."""
    from scipy.spatial import KDTree

    searched = slice(SEARCHED_COLUMNS)
    unit = np.maximum(slack[:, searched].mean(axis=0), 1e-300)
    # A search is quick only within a small radius, so rows go in batches of a like one.
    radii = 4.0 ** np.ceil(np.log2((slack[:, searched] / unit).max(axis=1).clip(1e-9)) / 2 + 0.01)
    apart = 2 * radii.max()
    points = np.column_stack([old[:, searched] / unit, old_part * apart])
    wanted = np.column_stack([new[:, searched] / unit, new_part * apart])
    tree = KDTree(points, balanced_tree=False)
    nearest = np.zeros((len(new), CANDIDATES), np.intp)
    for radius in np.unique(radii):
        batch = radii == radius
        found = tree.query(wanted[batch], CANDIDATES, p=np.inf, distance_upper_bound=radius)[1]
        nearest[batch] = found % len(old)
    return nearest
