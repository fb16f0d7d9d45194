"""Steps that turn categories into numbers through a list of known values."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.core.names import Names
from leadline.data.columns import as_text, pick, spell, with_columns
from leadline.features.step import FittedStep, Scope
from leadline.features.steps.values import Value


@dataclass
class VocabularyStep(FittedStep):
    """`pooled` knows the values of either table, and `both` those that the two have in common."""

    columns: Names
    fit_on: Literal["fold", "train", "test", "pooled", "both"] = field(  # type: ignore[assignment]
        default="train", kw_only=True
    )

    def fit_within(self, scope: Scope) -> Self:
        self.fit(scope.rows("train" if self.fit_on == "both" else self.fit_on))
        if self.fit_on == "both":
            for name, counts in self.counts_.items():
                self.counts_[name] = counts[counts.index.isin(as_text(scope.rows("test")[name]))]
        return self

    def fit(self, rows: pd.DataFrame) -> Self:
        self.counts_: dict[str, pd.Series] = {}
        for name in pick(rows, self.columns):
            codes, values = pd.factorize(as_text(rows[name]), use_na_sentinel=False)
            self.counts_[name] = pd.Series(np.bincount(codes), values)
        return self


@dataclass
class Index(VocabularyStep):
    """Add `<column>_index`: values numbered as they first appear, missing too. Unseen get -1."""

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        new = {
            f"{name}_index": counts.index.get_indexer(as_text(rows[name]))
            for name, counts in self.counts_.items()
        }
        return with_columns(rows, new)


@dataclass
class OneHot(VocabularyStep):
    """Replace a column by a `<column>=<value>` flag for each of its `most` commonest values.

    Missing and unseen values are all zeros.
    """

    values: list[Value] | None = None
    most: Annotated[int, Ge(1)] = 100
    keep: bool = False

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        new: dict[str, np.ndarray] = {}
        for name, counts in self.counts_.items():
            common = counts[counts.index.notna()].nlargest(self.most).index.sort_values()
            values = pd.Index(list(map(spell, self.values)), dtype="str") if self.values else common
            codes = values.unique().get_indexer(as_text(rows[name]))
            new |= {f"{name}={value}": codes == code for code, value in enumerate(values.unique())}
        return with_columns(rows if self.keep else rows.drop(columns=list(self.counts_)), new)
