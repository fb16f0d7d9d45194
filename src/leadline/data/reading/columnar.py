"""Parquet files."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leadline.core.errors import UserError
from leadline.data.reading.cells import Cells, Column, blanked
from leadline.data.reading.header import name_columns
from leadline.data.reading.limits import MAX_TABLE_BYTES, check_size


def read_parquet(file: Path, path: Path) -> Cells:
    try:
        with pq.ParquetFile(file) as parquet:
            cell_count = parquet.metadata.num_rows * parquet.metadata.num_columns
            check_size(path, [cell_count * 8], MAX_TABLE_BYTES)
            table = parquet.read()
    except (pa.ArrowException, OSError) as error:
        raise UserError(
            f"{path} cannot be read as parquet ({error}). Download or export it again."
        ) from error
    # pandas stores an index such as 1, 2, 3 as a note, not as a column.
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] not in (None, *table.column_names):
            values = np.arange(index["start"], index["stop"], index["step"])
            table = table.add_column(0, str(index["name"]), pa.array(values))
    if not table.num_columns:
        raise UserError(f"{path} is empty. Download or export it again.")
    columns = {}
    for name, column in zip(name_columns(table.column_names, path), table.columns, strict=True):
        try:
            columns[name] = simplified(column)
        except pa.ArrowException as error:
            raise UserError(
                f"{path}, column '{name}' holds {column.type}, which is not a number, a date or "
                "text. Remove the column, or spread it over several."
            ) from error
    return Cells(path, columns, table.num_rows)


def simplified(column: Column) -> Column:
    """The column as integers, float64, timestamps or text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return simplified(column.cast(kind.value_type))
    if pa.types.is_integer(kind):
        return column
    if pa.types.is_floating(kind):
        column = column.cast(pa.float64())
        return blanked(column, pc.is_nan(column))
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False")
    return column.cast(pa.string())
