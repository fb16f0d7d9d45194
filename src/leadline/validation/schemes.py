"""Splitting train as the `validation` section says."""

import numpy as np
import pandas as pd

from leadline.config.validation import Validation
from leadline.core.errors import UserError, listing
from leadline.metrics.target import Target
from leadline.validation.folds import NEVER_SCORED, Folds
from leadline.validation.splitters import holdout, k_fold
from leadline.validation.ties import group_names, merged_groups, validation_column
from leadline.validation.timeline import Timeline

MIN_ROWS = 10
VALUE_STRATA = 10


def make_folds(
    validation: Validation,
    train: pd.DataFrame,
    target: Target,
    labels: pd.Series,
    copies: np.ndarray | None = None,
) -> Folds:
    """Rows with the same number in `copies` stay in one fold."""
    require(len(labels), MIN_ROWS, "rows", "Bring more rows")
    if validation.scheme == "time":
        return forward_folds(validation, train)
    if validation.scheme == "column":
        return folds_as_given(validation_column(train, "column", validation.column or ""))
    groups = groups_of(validation, train) if validation.column else None
    # One row stands for each set of copies, and the others follow it.
    chosen = follows = np.arange(len(labels))
    if groups is not None:
        groups = groups if copies is None else merged_groups(groups, copies)
        require(groups.max() + 1, validation.folds, "groups", "Lower validation.folds")
    elif copies is not None:
        _, chosen, follows = np.unique(copies, return_index=True, return_inverse=True)
    needed = 2 if validation.scheme == "holdout" else validation.folds
    require(len(chosen), needed, "different rows", "Lower validation.folds")

    strata = None
    if "stratified" in validation.scheme:
        strata = strata_of(target, labels.iloc[chosen], validation.folds)
    assignment = np.full((validation.repeats, len(chosen)), NEVER_SCORED, dtype=np.int16)
    # One generator for all repeats, as in scikit-learn's repeated splitters.
    random = np.random.RandomState(validation.seed) if validation.shuffle else None
    for folds in assignment:
        if validation.scheme == "holdout":
            folds[holdout(len(chosen), validation.share, random)] = 0
        else:
            folds[:] = k_fold(len(chosen), validation.folds, random, strata, groups)
    return Folds(assignment[:, follows], copies if groups is None else groups)


def groups_of(validation: Validation, train: pd.DataFrame) -> np.ndarray:
    values = validation_column(train, "column", validation.column or "")
    groups = pd.factorize(group_names(values, validation.pattern), sort=True)[0]
    if validation.pattern and groups.max() < 0:
        raise UserError(
            f"validation.pattern is '{validation.pattern}', which matches no value of "
            f"'{values.name}', such as '{values.iloc[0]}'. Correct it, or remove it."
        )
    # A row of no group is a group of its own.
    return np.where(groups < 0, groups.max() + np.cumsum(groups < 0), groups)


def strata_of(target: Target, labels: pd.Series, folds: int) -> np.ndarray:
    """The target's classes, or bins of its values."""
    if target.classes:
        return labels.to_numpy(np.intp)
    bins = np.clip(len(labels) // (2 * folds), 1, VALUE_STRATA)
    return ((labels.rank(method="first") - 1) * bins // len(labels)).to_numpy(np.intp)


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
    """Score the latest times, in blocks that each train on what came before."""
    times = validation_column(train, "column", validation.column or "")
    if times.isna().any():
        raise UserError(
            f"validation.column is '{times.name}', but that is blank in train's rows "
            f"{listing(np.flatnonzero(times.isna()) + 1)}. Fill them in, or remove them."
        )
    timeline = Timeline.of(validation, train)
    periods = pd.Series(timeline.periods).groupby(timeline.clocks)
    if validation.horizon:
        return rolling_origins(validation, (periods.transform("max") - timeline.periods).to_numpy())
    rank = periods.rank(method="dense")
    count = rank.groupby(timeline.clocks).transform("max")
    require(int(count.max()), validation.folds + 1, "distinct times", "Lower validation.folds")
    scored = np.minimum(np.maximum(np.rint(count * validation.share), validation.folds), count - 1)
    place = (rank - 1 - (count - scored)).to_numpy()
    folds = np.where(place < 0, NEVER_SCORED, place * validation.folds // scored.clip(lower=1))
    return Folds(folds.astype(np.int16)[None], times=(rank / count).to_numpy())


def rolling_origins(validation: Validation, ages: np.ndarray) -> Folds:
    """Replay test from earlier origins. `ages` are the rows' periods before the end of train."""
    count, gap, span = validation.folds, validation.gap, int(ages.max()) + 1
    require(span, count + gap + 1, "periods", "Lower validation.folds or validation.gap")
    # Where train is too short, the folds shrink so that the first trains on as much as it scores.
    length = min(validation.horizon or 1, (span - gap) // (count + 1))
    folds = np.maximum(count - 1 - ages // length, NEVER_SCORED)
    # A stretch of time with no rows makes no fold.
    folds = np.unique(folds, return_inverse=True)[1] + NEVER_SCORED
    return Folds(folds.astype(np.int16)[None], times=-ages.astype(float), gap=gap)


def require(found: int, needed: int, what: str, fix: str) -> None:
    if found < needed:
        raise UserError(f"Validation needs at least {needed} {what}, but train has {found}. {fix}.")
