"""The rows and columns that the data's figures describe."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from leadline.config.report import Exploring
from leadline.core.errors import UserError
from leadline.core.names import find_column
from leadline.data.columns import is_number
from leadline.report.data.bins import MAX_ASKED_VALUES, MAX_VALUES, Bins, binned
from leadline.report.data.labels import Labels
from leadline.report.handover import MIN_OF_FIRST

# By chance, a column's strength times the rows is seldom above this.
BEYOND_CHANCE = 15


@dataclass
class Dataset:
    """Tables hold train's sampled rows, then test's."""

    settings: Exploring
    digest: dict[str, Any]
    targets: list[Labels]
    table: pd.DataFrame  # The raw columns, and those that steps derived.
    offered: list[str]  # The columns that a figure may pick unasked.
    features: pd.DataFrame | None = None  # What report.recipe gives to models.
    unselected: list[str] = field(default_factory=list)  # Those that a `select_best` leaves out.

    @property
    def train_rows(self) -> int:
        return len(self.targets[0].truth)

    @cached_property
    def train(self) -> pd.DataFrame:
        return self.table.iloc[: self.train_rows]

    @cached_property
    def test(self) -> pd.DataFrame:
        return self.table.iloc[self.train_rows :]

    def column(self, name: str, setting: str) -> str:
        return find_column(name, self.table.columns, f"report.{setting}", "the report's table")

    def number(self, name: str, setting: str) -> str:
        if not is_number(self.table[found := self.column(name, setting)]):
            raise UserError(
                f"params.yaml sets report.{setting} to '{name}', which does not hold numbers. "
                "Name another column."
            )
        return found

    @cached_property
    def edges(self) -> dict[str, list[float]]:
        return {self.number(name, "bands"): edges for name, edges in self.settings.bands.items()}

    def bins(self, name: str, most: int = MAX_VALUES) -> Bins:
        return binned(self.train[name], self.edges.get(name), most)

    @cached_property
    def split(self) -> tuple[str, Bins] | None:
        """The column that splits summaries and densities, with its bins over train and test."""
        if self.settings.split_by is None:
            return None
        name = self.column(self.settings.split_by, "split_by")
        return name, binned(self.table[name], self.edges.get(name), MAX_ASKED_VALUES // 3)

    @cached_property
    def strengths(self) -> pd.DataFrame:
        """(offered columns, targets): -1 where a column has a single bin."""
        found = []
        for name in self.offered:
            bins = self.bins(name)
            found.append([labels.strength(bins) for labels in self.targets])
        return pd.DataFrame(np.reshape(found, (-1, len(self.targets))), self.offered)

    def strongest(self, labels: Labels | None = None) -> list[str]:
        """The columns that say anything of this target, or of any, the most predictive first."""
        if labels is None:
            strengths = self.strengths.max(axis=1)
        else:
            strengths = self.strengths[[known is labels for known in self.targets].index(True)]
        return list(strengths[strengths > -1].sort_values(ascending=False, kind="stable").index)

    def predictive(self) -> list[str]:
        """The strongest, less those near chance or far behind the first."""
        strengths = self.strengths.max(axis=1)
        least = max(BEYOND_CHANCE / self.train_rows, MIN_OF_FIRST * strengths.max())
        return [name for name in self.strongest() if strengths[name] > least]

    def foremost(self, names: list[str], most: int) -> list[str]:
        """The `most` strongest of these columns, in their own order."""
        known = set(names)
        ranked = dict.fromkeys([name for name in self.strongest() if name in known] + names)
        kept = set(list(ranked)[:most])
        return [name for name in names if name in kept]

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name in self.offered if is_number(self.table[name])]

    def continuous(self, labels: Labels, most: int) -> list[str]:
        """The strongest numbers with too many values for a bar each."""
        numbers, found = set(self.numbers), list[str]()
        for name in self.strongest(labels):
            if len(found) < most and name in numbers and self.train[name].nunique() > MAX_VALUES:
                found.append(name)
        return found
