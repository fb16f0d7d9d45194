"""A recipe's features in each fold, as DataFrames."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leadline.artifacts.features import Features
from leadline.features.scaling import Scale
from leadline.validation.folds import Folds, Split


@dataclass
class Fold:
    """It unpacks as `x, y, x_held, y_held`: the rows to train on, and the validation rows.

    Each table has the rows' ids as its index. Numbers are scaled as the recipe says, and text is
    categorical. `y` holds values, or each class's position in `classes`.
    """

    number: int
    repeat: int
    x: pd.DataFrame = field(repr=False)
    y: pd.Series | pd.DataFrame = field(repr=False)
    x_held: pd.DataFrame = field(repr=False)
    y_held: pd.Series | pd.DataFrame = field(repr=False)
    x_test: pd.DataFrame = field(repr=False)
    weights: pd.Series | None = field(repr=False)
    weights_held: pd.Series | None = field(repr=False)
    classes: dict[str, list[str]]  # By target.

    def __iter__(self) -> Iterator[pd.DataFrame | pd.Series]:
        return iter((self.x, self.y, self.x_held, self.y_held))


@dataclass
class FoldSource:
    """Most columns are the same in every fold, so a fold's tables are made when it is asked for."""

    splits: list[Split]
    folds: Folds
    features: Features
    scales: dict[str, Scale]
    labels: pd.Series | pd.DataFrame  # Of train's rows and the extra ones, indexed by their ids.
    weights: pd.Series | None
    test_ids: pd.Index
    classes: dict[str, list[str]]

    def fold(self, split: Split) -> Fold:
        scale = self.scales.get(split.name, Scale())
        columns = {
            name: scale.apply(name, values.to_numpy())
            if values.dtype == np.float64
            else values.astype("category")
            for name, values in self.features.table(split.name).items()
        }
        table = pd.DataFrame(columns, copy=False)
        training, scored = self.folds.training_rows(split), self.folds.scored_rows(split)
        y, y_held = self.labels.iloc[training], self.labels.iloc[scored]
        return Fold(
            number=split.fold,
            repeat=split.repeat,
            x=table.iloc[training].set_axis(y.index),
            y=y,
            x_held=table.iloc[scored].set_axis(y_held.index),
            y_held=y_held,
            x_test=table.iloc[self.features.test_rows].set_axis(self.test_ids),
            weights=None if self.weights is None else self.weights.iloc[training],
            weights_held=None if self.weights is None else self.weights.iloc[scored],
            classes=self.classes,
        )
