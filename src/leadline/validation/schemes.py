"""Splitting train as the `validation` section says."""

import warnings

import numpy as np
import pandas as pd
from sklearn import model_selection

from leadline.config.validation import Validation
from leadline.core.errors import UserError, listing
from leadline.metrics.target import Target
from leadline.validation.folds import NEVER_SCORED, Folds
from leadline.validation.ties import group_names, validation_column

MIN_ROWS = 10
VALUE_STRATA = 10


def make_folds(
    validation: Validation, train: pd.DataFrame, target: Target, labels: pd.Series
) -> Folds:
    rows = len(labels)
    require(rows, MIN_ROWS, "rows", "Bring more rows")
    if validation.scheme == "time":
        return forward_folds(validation, train)
    groups = None
    if validation.column:
        values = validation_column(train, "column", validation.column)
        if validation.scheme == "column":
            return folds_as_given(values)
        groups = pd.factorize(group_names(values, validation.pattern), sort=True)[0]
        if validation.pattern and groups.max() < 0:
            raise UserError(
                f"validation.pattern is '{validation.pattern}', which matches no value of "
                f"'{values.name}', such as '{values.iloc[0]}'. Correct it, or remove it."
            )
        # A row of no group is a group of its own.
        groups = np.where(groups < 0, groups.max() + np.cumsum(groups < 0), groups)
        require(groups.max() + 1, validation.folds, "groups", "Lower validation.folds")
    if validation.scheme != "holdout":
        require(rows, validation.folds, "rows", "Lower validation.folds")

    strata = strata_of(target, labels, validation.folds)
    assignment = np.full((validation.repeats, rows), NEVER_SCORED, dtype=np.int16)
    # One generator for all repeats, as in scikit-learn's repeated splitters.
    random = np.random.RandomState(validation.seed) if validation.shuffle else None
    with warnings.catch_warnings(action="ignore"):  # The audit reports classes with few rows.
        for folds in assignment:
            splits = splitter(validation, strata, groups, random).split(strata, strata, groups)
            for fold, scored in enumerate(scored for _, scored in splits if len(scored)):
                folds[scored] = fold
    return Folds(assignment, groups)


def splitter(
    validation: Validation,
    strata: np.ndarray,
    groups: np.ndarray | None,
    random: np.random.RandomState | None,
) -> model_selection.BaseCrossValidator:
    if validation.scheme == "holdout":
        return model_selection.ShuffleSplit(1, test_size=validation.share, random_state=random)
    stratifies = "stratified" in validation.scheme and np.bincount(strata).max() >= validation.folds
    kind = {
        (False, False): model_selection.KFold,
        (True, False): model_selection.StratifiedKFold,
        (False, True): model_selection.GroupKFold,
        (True, True): model_selection.StratifiedGroupKFold,
    }[stratifies, groups is not None]
    return kind(validation.folds, shuffle=validation.shuffle, random_state=random)


def strata_of(target: Target, labels: pd.Series, folds: int) -> np.ndarray:
    """The first target's classes, or bands of its values."""
    if target.classes:
        return labels.to_numpy(np.intp)
    bands = np.clip(len(labels) // (2 * folds), 1, VALUE_STRATA)
    return ((labels.rank(method="first") - 1) * bands // len(labels)).to_numpy(np.intp)


def folds_as_given(values: pd.Series) -> Folds:
    """Rows with a blank or negative fold always train."""
    if pd.api.types.is_numeric_dtype(values):
        values = values.where(values >= 0)
    folds, names = pd.factorize(values, sort=True)
    if len(np.unique(folds)) < 2 or len(names) > 1000:
        raise UserError(
            f"validation.column is '{values.name}', which holds {len(names)} distinct folds. "
            "Name a column with 2 to 1,000, or use the group scheme."
        )
    return Folds(folds.astype(np.int16)[None])


def forward_folds(validation: Validation, train: pd.DataFrame) -> Folds:
    """Score the latest `share` of the times, in blocks that each train on what came before."""
    moments = validation_column(train, "column", validation.column or "")
    if moments.isna().any():
        raise UserError(
            f"validation.column is '{moments.name}', but that is blank in train's rows "
            f"{listing(np.flatnonzero(moments.isna()) + 1)}. Fill them in, or remove them."
        )
    series = np.zeros(len(train))
    if validation.within:
        series = pd.factorize(validation_column(train, "within", validation.within))[0]
    rank = moments.groupby(series).rank(method="dense")
    count = rank.groupby(series).transform("max")
    require(int(count.max()), validation.folds + 1, "distinct times", "Lower validation.folds")
    scored = np.minimum(np.maximum(np.rint(count * validation.share), validation.folds), count - 1)
    place = (rank - 1 - (count - scored)).to_numpy()
    folds = np.where(place < 0, NEVER_SCORED, place * validation.folds // scored.clip(lower=1))
    return Folds(folds.astype(np.int16)[None], times=(rank / count).to_numpy())


def require(found: int, needed: int, what: str, fix: str) -> None:
    if found < needed:
        raise UserError(f"Validation needs at least {needed} {what}, but train has {found}. {fix}.")
