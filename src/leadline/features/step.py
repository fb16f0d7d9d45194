"""The three sorts of feature step.

A step sees train's and test's rows in one table, without the targets. Its columns hold numbers
(float64), dates or text.
"""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from leadline.metrics.target import Target
from leadline.validation.folds import Folds

FitOn = Literal["fold", "train", "pooled"]
INNER_FOLDS = 5
MAX_CLASS_COLUMNS = 12


class Step:
    """Works row by row, and learns nothing."""

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        raise NotImplementedError

    def for_dry_run(self) -> "Step":
        """A costly step may check its settings with a cheaper one."""
        return self


@dataclass
class Scope:
    """The rows that a step may learn from."""

    pooled: pd.DataFrame
    labelled: int
    training: np.ndarray

    def rows(self, fit_on: str) -> pd.DataFrame:
        if fit_on == "fold":
            return self.pooled.iloc[self.training]
        spans = {"train": slice(self.labelled), "test": slice(self.labelled, None)}
        return self.pooled.iloc[spans.get(fit_on, slice(None))]


@dataclass
class FittedStep(Step):
    """Learns from rows, but reads no labels."""

    fit_on: FitOn = field(default="train", kw_only=True)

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

    def inner_folds(self) -> np.ndarray:
        """A fold for each labelled row. Stratifying would let a row's label pick its fold."""
        return self.folds.assign_folds(self.rows, INNER_FOLDS, seed=0)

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


def varies_by_fold(step: Step) -> bool:
    return isinstance(step, LabelStep) or (isinstance(step, FittedStep) and step.fit_on == "fold")
