"""The rows and columns that the data's figures describe."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from leadline.config.report import Exploring
from leadline.core.errors import UserError
from leadline.core.names import find_column
from leadline.data.columns import is_number, is_text
from leadline.report.charts.formats import named, some_of
from leadline.report.data.bins import MAX_ASKED_VALUES, MAX_VALUES, BinnedColumn, binned
from leadline.report.data.shown_target import ShownTarget
from leadline.report.handover import MIN_OF_FIRST


@dataclass
class Dataset:
    """Tables hold train's sampled rows, then test's."""

    settings: Exploring
    digest: dict[str, Any]
    targets: list[ShownTarget]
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

    def bins(self, name: str, limit: int = MAX_VALUES) -> BinnedColumn:
        return binned(self.train[name], self.edges.get(name), limit)

    @cached_property
    def split(self) -> tuple[str, BinnedColumn] | None:
        """The column that splits summaries and densities, with its bins over train and test."""
        if self.settings.split_by is None:
            return None
        name = self.column(self.settings.split_by, "split_by")
        return name, binned(self.table[name], self.edges.get(name), MAX_ASKED_VALUES // 3)

    @cached_property
    def ranking_bins(self) -> dict[str, BinnedColumn]:
        """A category counts with all of its values, however few a figure has room for."""
        return {
            name: self.bins(
                name, self.train_rows if is_text(self.table[name].dtype) else MAX_VALUES
            )
            for name in self.offered
        }

    @cached_property
    def strengths(self) -> pd.DataFrame:
        """(offered columns, targets): -1 where a column has a single bin."""
        found = [[t.strength(bins) for t in self.targets] for bins in self.ranking_bins.values()]
        return pd.DataFrame(np.reshape(found, (-1, len(self.targets))), self.offered)

    def strongest(self, shown: ShownTarget | None = None) -> list[str]:
        """The columns that say anything of this target, or of any, the most predictive first."""
        if shown is None:
            strengths = self.strengths.max(axis=1)
        else:
            strengths = self.strengths[[known is shown for known in self.targets].index(True)]
        return list(strengths[strengths > -1].sort_values(ascending=False, kind="stable").index)

    def predictive(self) -> list[str]:
        """The strongest, less those near chance or far behind the first."""
        strengths = self.strengths.max(axis=1)

        def least(bins: int) -> float:
            # By chance, a strength is a centred chi-squared over the rows' degrees of freedom.
            by_chance = (10 + 4 * np.sqrt(2 * (bins - 1))) / (self.train_rows - bins)
            return max(by_chance, MIN_OF_FIRST * strengths.max())

        return [n for n in self.strongest() if strengths[n] > least(len(self.ranking_bins[n]))]

    def foremost(self, names: list[str], limit: int) -> list[str]:
        """The strongest of these columns, in their own order."""
        known = set(names)
        ranked = dict.fromkeys([name for name in self.strongest() if name in known] + names)
        kept = set(list(ranked)[:limit])
        return [name for name in names if name in kept]

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name in self.offered if is_number(self.table[name])]

    def continuous(self, shown: ShownTarget) -> list[str]:
        """The strongest few numbers with too many values for a bar each."""
        numbers = set(self.numbers)
        candidates = (name for name in self.strongest(shown) if name in numbers)
        return list(islice((n for n in candidates if self.train[n].nunique() > MAX_VALUES), 8))

    def coarse(self, shown: ShownTarget) -> list[str]:
        """The strongest, less categories with so many values that a few bins would say nothing."""
        return [n for n in self.strongest(shown) if len(self.ranking_bins[n]) <= MAX_VALUES + 1]

    @cached_property
    def described(self) -> list[str]:
        return list(dict.fromkeys([*self.digest["columns"], *self.offered]))

    def which(self, chosen: list[str], coarse_for: ShownTarget | None = None) -> str:
        """Says which columns a figure that picks the most predictive ones leaves out."""
        if not (others := [name for name in self.described if name not in chosen]):
            return ""
        ranked = self.strongest(coarse_for)
        if not set(others) & set(ranked):
            return f"Left out as ids, free text or constants: {named(others)}."
        note = some_of(len(chosen), len(self.described), "column", "most predictive")
        if coarse_for and (skipped := [n for n in ranked[: len(chosen)] if n not in chosen]):
            return f"{note[:-1]}, but for {named(skipped)}, with too many values."
        return note
