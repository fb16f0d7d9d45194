"""Steps that describe a row by the labels of other rows."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Gt

from leadline.core.names import Names
from leadline.data.columns import pick, with_columns
from leadline.features.groups import Groups, look_up
from leadline.features.step import Labels, LabelStep
from leadline.features.steps.grouped import groupings
from leadline.features.tally import Asked, Tally
from leadline.validation.timeline import Timeline


@dataclass
class TargetEncode(LabelStep):
    """Add `<column>_target`: the value's mean label, with `smoothing` rows of the overall one.

    Training rows get means from the other inner folds, or in time from earlier ones. Missing is
    a value, and an unseen value gets the overall mean.
    """

    columns: str | list[Names]
    smoothing: Annotated[float, Gt(0)] = 10
    pairs: bool = False

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        splits, outcomes = list(labels.inner_splits()), labels.outcomes()
        self.means_: list[tuple[Groups, dict[str, tuple[np.ndarray, float]]]] = []
        new = {}
        for names in groupings(rows, self.columns, self.pairs):
            groups, codes = Groups.find(rows, names)
            known, means = codes[labels.rows], {}
            for suffix, outcome in outcomes.items():
                name = "_".join([*names, f"target{suffix}"])
                means[name] = self.smoothed(known, outcome, len(groups))
                new[name] = means[name][0][codes]
                new[name][labels.rows] = np.nan
                for fit_on, held_out in splits:
                    by_group, _ = self.smoothed(known[fit_on], outcome[fit_on], len(groups))
                    new[name][labels.rows[held_out]] = by_group[known[held_out]]
            self.means_.append((groups, means))
        return with_columns(rows, new)

    def smoothed(
        self, codes: np.ndarray, outcome: np.ndarray, groups: int
    ) -> tuple[np.ndarray, float]:
        overall = outcome.sum() / max(len(outcome), 1)
        excess = np.bincount(codes, outcome - overall, groups)
        return overall + excess / (np.bincount(codes, minlength=groups) + self.smoothing), overall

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
    in a large one, the mean without a row hints at that row's label, which misleads trees. In time,
    the others are those known at the row's origin.
    """

    by: Names
    into: str

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        names = pick(rows, self.by)
        grouped = rows[names].iloc[labels.rows].notna().all(axis=1).to_numpy()
        training = rows[names].iloc[labels.rows[grouped]]
        own = {self.into + suffix: y[grouped] for suffix, y in labels.outcomes().items()}
        own[f"{self.into}_known"] = np.ones(len(training))
        asked: Asked = {name: (pd.Series(values), "sum") for name, values in own.items()}
        self.tally_ = Tally(training, names, asked, labels.timeline)
        sums = self.sums(rows, labels.timeline)
        if not labels.timeline:
            for name, values in own.items():
                sums[name][training.index] -= values
        return self.with_means(rows, sums)

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.apply(rows, None)

    def apply(self, rows: pd.DataFrame, timeline: Timeline | None) -> pd.DataFrame:
        return self.with_means(rows, self.sums(rows, timeline))

    def sums(self, rows: pd.DataFrame, timeline: Timeline | None) -> dict[str, np.ndarray]:
        return self.tally_.look_up(rows, timeline.origins if timeline else None, unseen=0)

    def with_means(self, rows: pd.DataFrame, sums: dict[str, np.ndarray]) -> pd.DataFrame:
        mates = sums.pop(f"{self.into}_known")
        means = {name: total / np.where(mates > 0, mates, np.nan) for name, total in sums.items()}
        return with_columns(rows, means | {f"{self.into}_known": mates})
