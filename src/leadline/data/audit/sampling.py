"""A seeded sample of the tables as plain numbers, which keeps the checks quick at any size."""

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables

MAX_ROWS = 10_000
MIN_ROWS = 1_000
MAX_CELLS = 1_000_000


def feature_columns(tables: Tables) -> list[str]:
    """The columns of both tables, without ids, whether data.id names them or not."""
    schema = tables.schema
    return [
        name
        for name in schema.columns
        if name not in schema.ids and not counts_rows(tables.train[name])
    ]


def counts_rows(values: pd.Series) -> bool:
    head = values.head(1_000).to_numpy()
    return values.dtype == np.float64 and len(head) > 2 and bool((head[1:] == head[:-1] + 1).all())


def sample_rows(rows: int, columns: int, random: np.random.Generator) -> np.ndarray:
    """Positions in random order."""
    limit = int(np.clip(MAX_CELLS // max(columns, 1), MIN_ROWS, MAX_ROWS))
    return random.choice(rows, min(rows, limit), replace=False)


def as_ranks(values: pd.Series) -> np.ndarray:
    """Dense ranks, with -1 for missing. Words rank by first appearance, so shuffle them first."""
    return pd.factorize(values, sort=values.dtype != "str")[0]
