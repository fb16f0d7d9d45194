"""A step for cells that list items."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, MinLen

from leadline.data.columns import as_text, column_of, with_columns
from leadline.data.reading.items import split_items
from leadline.features.step import FittedStep


@dataclass
class Items(FittedStep):
    """Replace a column of lists by `<column>_items`, their length, and a 0/1 column an item.

    Only the `most` commonest items get one, and none that a single fitted row has. A missing
    cell is an empty list.
    """

    column: str
    separator: Annotated[str, MinLen(1)] = ","
    most: Annotated[int, Ge(1)] = 100

    def items(self, rows: pd.DataFrame) -> pd.Series:
        return split_items(as_text(column_of(rows, self.column)), self.separator)

    def fit(self, rows: pd.DataFrame) -> Self:
        counts = self.items(rows).value_counts().sort_index()
        commonest = counts[counts > 1].sort_values(ascending=False, kind="stable").head(self.most)
        self.common_ = commonest.index.sort_values()
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        items, name = self.items(rows), str(column_of(rows, self.column).name)
        places = self.common_.get_indexer(items)
        one_hot = np.zeros((len(self.common_), len(rows)))
        one_hot[places[places >= 0], items.index[places >= 0]] = 1
        added = {f"{name}={item}": has for item, has in zip(self.common_, one_hot, strict=True)}
        lengths = np.bincount(items.index, minlength=len(rows))
        return with_columns(rows.drop(columns=name), {f"{name}_items": lengths} | added)
