"""The labels of the most similar training rows, as features."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from annotated_types import Ge, MinLen

from leadline.data.columns import is_number, with_columns
from leadline.features.probe import MIN_ROWS, Probe, sampled, usable
from leadline.features.step import Labels, LabelStep

MAX_KNOWN_ROWS = 20_000  # Each row is compared with all of these.
MAX_LEVELS = 30
INNER_FOLDS = 10
# Points are whole numbers on this scale. Distances are then exact, and ties fall alike whichever
# rows are asked for together.
RESOLUTION = 1000
SOFTENING = 0.05  # Or a copy of the row would outweigh all others.


@dataclass
class NearestOutcome(LabelStep):
    """Add `nearest<k>`, the mean label of the k most similar training rows, and `nearest_distance`.

    Rows are compared on the `top` columns that a quick booster gains most from, and the more it
    gains from one, the more that counts. A missing number is the median.
    """

    k: Annotated[list[Annotated[int, Ge(1)]], MinLen(1)] = field(default_factory=lambda: [1, 4, 16])
    top: Annotated[int, Ge(1)] = 20
    holds_training_rows: ClassVar[bool] = True

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        training = rows.iloc[labels.rows]
        is_known = np.random.default_rng(0).permutation(len(training)) < MAX_KNOWN_ROWS
        self.weights_ = self.column_weights(usable(rows), labels)
        self.values_ = {name: reference(training[name][is_known]) for name in self.weights_}
        points, outcomes = self.points(rows), pd.DataFrame(labels.outcomes())

        def known(positions: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
            positions = positions[is_known[positions]]
            return points[labels.rows[positions]], outcomes.iloc[positions]

        self.known_ = known(np.arange(len(training)))
        asked = [(np.delete(np.arange(len(rows)), labels.rows), self.known_)] + [
            (labels.rows[held_out], known(fit_on))
            for fit_on, held_out in labels.folds.inner_splits(labels.rows, INNER_FOLDS, seed=0)
        ]
        pieces = [self.describe(points[own], *among).set_axis(own) for own, among in asked]
        new = pd.concat(pieces).reindex(range(len(rows))).set_axis(rows.index)
        return with_columns(rows, dict(new.items()))

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        new = self.describe(self.points(rows), *self.known_).set_axis(rows.index)
        return with_columns(rows, dict(new.items()))

    def column_weights(self, rows: pd.DataFrame, labels: Labels) -> dict[str, float]:
        table, their_labels = sampled(rows, labels)
        gains = pd.Series(1.0, rows.columns)
        if len(table) >= MIN_ROWS and (split := next(their_labels.inner_splits(), None)):
            found = Probe(their_labels, [split])(table)[1]
            gains = gains if found.empty else found
        gains = gains.iloc[: self.top]
        return dict((gains / gains.sum()) ** 0.25)

    def points(self, rows: pd.DataFrame) -> np.ndarray:
        """Numbers as ranks of deviation 1, and categories as one-hot columns."""
        columns = []
        for name, weight in self.weights_.items():
            known, values = self.values_[name], rows[name]
            if is_number(known):
                below, up_to = (known.searchsorted(values, side) for side in ("left", "right"))
                ranks = np.where(values.isna(), 0.5, (below + up_to) / 2 / max(len(known), 1))
                columns.append(weight * 12**0.5 * ranks[:, None])
            else:
                columns.append(weight * (known.get_indexer(values)[:, None] == range(len(known))))
        return np.rint(RESOLUTION * np.hstack(columns))

    def describe(self, asked: np.ndarray, known: np.ndarray, labels: pd.DataFrame) -> pd.DataFrame:
        from sklearn.neighbors import NearestNeighbors

        count = min(max(self.k), len(known))
        distances, found = np.ones((len(asked), 1)) * np.nan, np.zeros((len(asked), 0), np.intp)
        if count and asked.size:
            search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(known)
            distances, found = search.kneighbors(asked)
        weights = 1 / (distances / RESOLUTION + SOFTENING)
        new = {
            f"nearest{k}{suffix}": (weights[:, :k] * values.to_numpy()[found[:, :k]]).sum(axis=1)
            / weights[:, :k].sum(axis=1)
            for k in self.k
            for suffix, values in labels.items()
        }
        return pd.DataFrame(new | {"nearest_distance": (distances[:, 0] / RESOLUTION).round(2)})


def reference(values: pd.Series) -> pd.Index:
    """What a column is measured against: its numbers in order, or its commonest categories."""
    if is_number(values):
        return pd.Index(values.dropna().sort_values().to_numpy())
    return values.value_counts(dropna=False).index[:MAX_LEVELS]
