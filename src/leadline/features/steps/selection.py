"""Steps that choose the columns that models get."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.core.names import Names
from leadline.data.columns import is_number, pick
from leadline.features.step import Labels, LabelStep, Step
from leadline.metrics.target import Target


@dataclass
class Select(Step):
    """Keep these columns, in this order."""

    columns: Names

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[pick(rows, self.columns)]


@dataclass
class Drop(Step):
    columns: Names

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.drop(columns=pick(rows, self.columns))


@dataclass
class SelectBest(LabelStep):
    """Keep the `k` numeric columns with the highest F statistic, and every other sort."""

    k: Annotated[int, Ge(1)]

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        strength = {
            name: max(
                f_test(values.to_numpy()[labels.rows], truth, target)[0]
                for target, truth in zip(labels.targets, labels.values.T, strict=True)
            )
            for name, values in rows.items()
            if is_number(values)
        }
        self.weakest_ = sorted(strength, key=lambda name: -strength[name])[self.k :]
        return self.transform(rows)

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.drop(columns=self.weakest_)


def f_test(values: np.ndarray, truth: np.ndarray, target: Target) -> tuple[float, int, int]:
    """F and its degrees of freedom, over known values: ANOVA for classes, else a line's fit."""
    known = ~np.isnan(values)
    values, truth = values[known], truth[known]
    if len(values) < 3 or not np.ptp(values) or not np.ptp(truth):
        return 0.0, 1, 1
    # F ignores scale, and these squares neither overflow nor vanish.
    centred, truth = (values - values.mean()) / np.ptp(values), truth / np.ptp(truth)
    if target.classifies:
        codes = np.unique(truth, return_inverse=True)[1]
        between = (np.bincount(codes, centred) ** 2 / np.bincount(codes)).sum()
        freedom = codes.max()
    else:
        between, freedom = (centred @ truth) ** 2 / (len(truth) * truth.var()), 1
    total, rest = centred @ centred, max(len(values) - freedom - 1, 1)
    within = max(total - between, total * 1e-15)
    return float(between / freedom / (within / rest)), int(freedom), int(rest)
