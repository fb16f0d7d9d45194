"""Steps that describe a row by the labels of other rows."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Gt

from leadline.core.names import Names
from leadline.data.columns import pick, with_columns
from leadline.features.groups import Groups, look_up
from leadline.features.step import INNER_FOLDS, Labels, LabelStep
from leadline.features.steps.grouped import groupings


@dataclass
class TargetEncode(LabelStep):
    """Add `<column>_target`: the value's mean label, with `smoothing` rows of the overall one.

    Training rows get means from the other inner folds. Missing is a value, and an unseen value
    gets the overall mean.
    """

    columns: str | list[Names]
    smoothing: Annotated[float, Gt(0)] = 10
    pairs: bool = False

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        inner, outcomes = labels.inner_folds(), labels.outcomes()
        self.means_: list[tuple[Groups, dict[str, tuple[np.ndarray, float]]]] = []
        new = {}
        for names in groupings(rows, self.columns, self.pairs):
            groups, codes = Groups.find(rows, names)
            known, means = codes[labels.rows], {}
            cells, shape = inner * len(groups) + known, (INNER_FOLDS, len(groups))
            counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
            for suffix, outcome in outcomes.items():
                sums = np.bincount(cells, outcome, np.prod(shape)).reshape(shape)
                name = "_".join([*names, f"target{suffix}"])
                means[name] = self.smoothed(sums, counts)
                new[name] = means[name][0][codes]
                for fold in range(INNER_FOLDS):
                    others = np.arange(INNER_FOLDS) != fold
                    by_group, _ = self.smoothed(sums[others], counts[others])
                    new[name][labels.rows[inner == fold]] = by_group[known[inner == fold]]
            self.means_.append((groups, means))
        return with_columns(rows, new)

    def smoothed(self, sums: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, float]:
        overall = sums.sum() / max(counts.sum(), 1)
        pull = (sums.sum(axis=0) - overall * counts.sum(axis=0)) / (
            counts.sum(axis=0) + self.smoothing
        )
        return overall + pull, overall

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        new: dict[str, np.ndarray] = {}
        for groups, means in self.means_:
            codes = groups.codes(rows)
            new |= {name: look_up(mean, codes, overall) for name, (mean, overall) in means.items()}
        return with_columns(rows, new)


@dataclass
class GroupOutcome(LabelStep):
    """The mean label of the other training rows in a row's group, and `<into>_known`, their number.

    It is missing where there are none, or where the row is in no group. It suits small groups:
    in a large one, the mean without a row hints at that row's label, which misleads trees.
    """

    by: Names
    into: str

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        names = pick(rows, self.by)
        training = rows[names].iloc[labels.rows]
        grouped = training.notna().all(axis=1).to_numpy()
        self.groups_, codes = Groups.find(training[grouped], names)
        outcomes = {suffix: outcome[grouped] for suffix, outcome in labels.outcomes().items()}
        self.counts_ = np.bincount(codes)
        self.sums_ = {suffix: np.bincount(codes, outcome) for suffix, outcome in outcomes.items()}
        return self.without(rows, labels.rows[grouped], outcomes)

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.without(rows, np.array([], dtype=np.intp), {})

    def without(
        self, rows: pd.DataFrame, counted: np.ndarray, own: dict[str, np.ndarray]
    ) -> pd.DataFrame:
        """The features, with the rows that were counted taken out of their own groups."""
        codes = self.groups_.codes(rows)
        mates = look_up(self.counts_, codes, unseen=0)
        mates[counted] -= 1
        new = {}
        for suffix, sums in self.sums_.items():
            total = look_up(sums, codes)
            total[counted] -= own.get(suffix, 0)
            new[f"{self.into}{suffix}"] = total / np.where(mates > 0, mates, np.nan)
        return with_columns(rows, new | {f"{self.into}_known": mates})
