"""The baseline that needs no library: what most of a row's group did."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from leadline.core.names import as_list, find_column
from leadline.metrics.losses import indicators
from leadline.models.encoding import Encoder
from leadline.models.learner import Encoded, Learner, Stop


class GroupMajority(Learner):
    """Each class's share, or the mean, among training rows that agree on the `by` columns.

    With no `by`, and for an unseen group, that is over all training rows: the constant guess.
    """

    needs = "table"
    defaults: ClassVar[dict[str, Any]] = {"by": []}

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        self.by = [
            find_column(name, encoder.names, "a group_majority model's `by`", "its recipe")
            for name in as_list(self.params["by"])
        ]
        codes, self.groups = pd.factorize(self.keys(rows.x))
        weights = np.ones(len(codes)) if rows.weights is None else rows.weights
        sums = np.zeros((len(self.groups), self.config.width))
        np.add.at(sums, codes, weights[:, None] * indicators(rows.y, self.config.width))
        overall = sums.sum(axis=0) / weights.sum()
        # A trace of the overall shares settles ties, and keeps every probability above zero.
        means = (sums + 1e-3 * overall) / (np.bincount(codes, weights)[:, None] + 1e-3)
        self.means = np.vstack([means, overall])

    def keys(self, table: pd.DataFrame) -> np.ndarray:
        return pd.util.hash_pandas_object(table[self.by].assign(_=0), index=False).to_numpy()

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return self.means[pd.Index(self.groups).get_indexer(self.keys(x))]
