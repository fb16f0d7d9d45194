"""The three sorts of feature step, and what each may learn from.

A step sees train's and test's rows in one table, without the targets. Its columns hold numbers
(float64), dates or text.

Under validation in time, a row's features use only what was known when it had to be predicted. A
new step obeys that with no code of its own: a fitted one is handed the fold's training rows alone,
and one that reads labels is handed inner splits that run forward.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from leadline.metrics.target import Target
from leadline.validation.folds import Folds
from leadline.validation.timeline import Timeline

FitOn = Literal["fold", "train", "pooled"]
INNER_FOLDS = 5
# In time there are more, since the first block has no past to learn from.
INNER_BLOCKS = 10
MAX_CLASS_COLUMNS = 12


class Step:
    """Works row by row, and learns nothing."""

    # Whether a row's result may depend on the other rows that are transformed with it.
    looks_across_rows: ClassVar[bool] = False
    # Whether it reads the rows' origins, which differ from fold to fold.
    needs_origins: bool = False
    made_: Sequence[str] = ()  # The columns that it added when it was fitted in a recipe.

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        raise NotImplementedError

    def transform_at(self, rows: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
        """Takes the place of `transform` under validation in time."""
        return self.transform(rows)

    def apply(self, rows: pd.DataFrame, timeline: Timeline | None) -> pd.DataFrame:
        return self.transform_at(rows, timeline) if timeline else self.transform(rows)

    def for_dry_run(self) -> "Step":
        """A costly step may check its settings with a cheaper one."""
        return self


@dataclass
class Scope:
    """The rows that a step may learn from. Their index is their position in the pooled table."""

    pooled: pd.DataFrame
    labelled: int
    training: np.ndarray
    timeline: Timeline | None = None
    only_training: bool = False

    def rows(self, fit_on: str) -> pd.DataFrame:
        if fit_on == "fold" or self.only_training:
            return self.pooled.iloc[self.training]
        spans = {"train": slice(self.labelled), "test": slice(self.labelled, None)}
        return self.pooled.iloc[spans.get(fit_on, slice(None))]


@dataclass
class FittedStep(Step):
    """Learns from rows, but reads no labels."""

    fit_on: FitOn = field(default="train", kw_only=True)

    @property
    def follows_time(self) -> bool:
        """Whether it keeps later rows out of a row's result by itself, and so may see them."""
        return False

    def fit(self, rows: pd.DataFrame) -> Self:
        raise NotImplementedError

    def fit_within(self, scope: Scope) -> Self:
        return self.fit(scope.rows(self.fit_on))


@dataclass
class Labels:
    """The labels of a fold's training rows. The others are not here to be read."""

    rows: np.ndarray  # Positions in the table.
    values: np.ndarray  # (rows, targets)
    targets: list[Target]
    folds: Folds
    timeline: Timeline | None = None
    labelled: int = 0  # The table's rows that come before test's.

    def inner_splits(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Positions in `rows` to fit on and to hold out. In time, the first are never held out.

        Stratifying would let a row's label pick its fold.
        """
        count = INNER_FOLDS if self.folds.times is None else INNER_BLOCKS
        return self.folds.inner_splits(self.rows, count, seed=0)

    def outcomes(self) -> dict[str, np.ndarray]:
        """Numbers worth averaging, by the suffix that their features get."""
        outcomes = {}
        for target, labels in zip(self.targets, self.values.T, strict=True):
            suffix = f"_{target.name}" if len(self.targets) > 1 else ""
            if target.width == 1:
                outcomes[suffix] = labels
                continue
            support = np.bincount(labels.astype(np.intp), minlength=target.width)
            for code in np.sort(np.argsort(-support, kind="stable")[:MAX_CLASS_COLUMNS]):
                outcomes[f"{suffix}_{target.classes[code]}"] = (labels == code).astype(float)
        return outcomes


class LabelStep(Step):
    """Reads labels, so it is fitted in every fold, and never shows a row its own label."""

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        raise NotImplementedError


def fit_step(step: Step, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """Fit a step to what it may see of one split, and return the table as it leaves it."""
    if isinstance(step, LabelStep):
        return step.fit_transform(rows, labels)
    if isinstance(step, FittedStep):
        confined = bool(labels.timeline) and not step.follows_time
        step.fit_within(Scope(rows, labels.labelled, labels.rows, labels.timeline, confined))
    return step.apply(rows, labels.timeline)


def varies_by_fold(step: Step, in_time: bool) -> bool:
    if isinstance(step, LabelStep) or (in_time and step.needs_origins):
        return True
    return isinstance(step, FittedStep) and (
        step.fit_on == "fold" or (in_time and not step.follows_time)
    )
