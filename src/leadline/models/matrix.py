"""Features as every model kind first gets them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.validation.folds import Folds


@dataclass
class Column:
    """Numbers, or positions in `levels`. NaN is missing in both."""

    values: np.ndarray
    levels: pd.Index | None = None
    unscaled: np.ndarray | None = None  # The values before the recipe's scaling.

    @classmethod
    def of(cls, values: pd.Series) -> "Column":
        if values.dtype == np.float64:
            return cls(values.to_numpy())
        codes, levels = pd.factorize(values, sort=True)
        return cls(np.where(codes < 0, np.nan, codes), levels)

    def take(self, rows: np.ndarray) -> "Column":
        unscaled = None if self.unscaled is None else self.unscaled[rows]
        return Column(self.values[rows], self.levels, unscaled)


@dataclass
class Matrix:
    """Some rows of some columns. Taking rows copies nothing until a model reads a column."""

    columns: dict[str, Column]
    rows: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Matrix":
        columns = {str(name): Column.of(values) for name, values in table.items()}
        return cls(columns, np.arange(len(table)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray | slice) -> "Matrix":
        return Matrix(self.columns, self.rows[positions])

    def select(self, names: list[str]) -> "Matrix":
        return Matrix({name: self.columns[name] for name in names}, self.rows)

    def values(self, name: str) -> np.ndarray:
        return self.columns[name].values[self.rows]

    def unscaled(self, name: str) -> np.ndarray:
        column = self.columns[name]
        return (column.values if column.unscaled is None else column.unscaled)[self.rows]


@dataclass
class Sample:
    """Labelled rows."""

    features: Matrix
    labels: np.ndarray
    weights: np.ndarray | None = None
    folds: Folds | None = None  # What ties these rows together, for splitting them again.

    def take(self, positions: np.ndarray) -> "Sample":
        weights = None if self.weights is None else self.weights[positions]
        folds = self.folds and self.folds.take(positions)
        return Sample(self.features.take(positions), self.labels[positions], weights, folds)
