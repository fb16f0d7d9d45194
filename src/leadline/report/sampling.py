"""Reading some rows of a table, without holding the rest."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from leadline.artifacts.parquet import as_frame, read_on_every_core
from leadline.core import layout

BATCH_CELLS = 10_000_000


def sample_positions(rows: int, limit: int) -> np.ndarray:
    """Seeded, and in the table's order."""
    if rows <= limit:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))


def read_at(table: str, positions: np.ndarray, columns: list[str] | None = None) -> pd.DataFrame:
    """Rows of one of ingest's tables, in the order of `positions`."""
    wanted, order = np.unique(positions, return_inverse=True)
    read_on_every_core()
    with pq.ParquetFile(layout.TABLES / f"{table}.parquet") as file:
        names = file.schema_arrow.names if columns is None else columns
        if not names or not len(wanted):
            empty = as_frame(file.schema_arrow.empty_table().select(names))
            return empty.reindex(range(len(positions)))
        pieces, start = [], 0
        for batch in file.iter_batches(BATCH_CELLS // len(names), columns=names):
            first, last = np.searchsorted(wanted, [start, start + len(batch)])
            pieces.append(batch.select(names).take(wanted[first:last] - start))
            start += len(batch)
    return as_frame(pa.Table.from_batches(pieces).take(order))
