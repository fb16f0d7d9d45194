"""Features as every model kind first gets them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass
class Column:
    """Numbers, or positions in `levels`. NaN is missing in both."""

    values: np.ndarray
    levels: pd.Index | None = None

    @classmethod
    def of(cls, values: pd.Series) -> "Column":
        if values.dtype == np.float64:
            return cls(values.to_numpy())
        codes, levels = pd.factorize(values, sort=True)
        return cls(np.where(codes < 0, np.nan, codes), levels)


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

    def values(self, name: str) -> np.ndarray:
        return self.columns[name].values[self.rows]


@dataclass
class Sample:
    """Labelled rows."""

    features: Matrix
    labels: np.ndarray
    weights: np.ndarray | None = None

    def take(self, positions: np.ndarray) -> "Sample":
        weights = None if self.weights is None else self.weights[positions]
        return Sample(self.features.take(positions), self.labels[positions], weights)
