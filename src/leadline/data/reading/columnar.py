"""Tables that come with types: parquet, Feather and DataFrames."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leadline.core.errors import UserError
from leadline.data.reading.cells import LIST_SEPARATOR, Cells, Column, blanked
from leadline.data.reading.header import name_columns
from leadline.data.reading.limits import MAX_TABLE_BYTES, check_size

LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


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
    return cells_of(table, path)


def read_feather(file: Path, path: Path) -> Cells:
    try:
        with pa.OSFile(str(file)) as stream:
            is_file = stream.read_at(6, 0) == b"ARROW1"
            table = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(stream).read_all()
    except (pa.ArrowException, OSError) as error:
        raise UserError(
            f"{path} cannot be read as Feather ({error}). Download or export it again."
        ) from error
    check_size(path, [table.nbytes], MAX_TABLE_BYTES)
    return cells_of(table, path)


def table_of(frame: pd.DataFrame) -> pa.Table:
    """A named index counts as columns. Columns that Arrow has no type for become text."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    arrays = []
    for _, values in frame.items():
        if isinstance(values.dtype, pd.CategoricalDtype | pd.SparseDtype):
            values = values.astype(object)
        try:
            array = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            array = None
        if array is None or isinstance(array.type, pa.ExtensionType):
            array = pa.array(values.map(str, na_action="ignore").astype(object), from_pandas=True)
        arrays.append(array)
    return pa.table(arrays, names=[column_name(name) for name in frame.columns])


def column_name(label: object) -> str:
    return "_".join(map(str, label)).strip("_") if isinstance(label, tuple) else str(label)


def cells_of(table: pa.Table, path: Path) -> Cells:
    # pandas stores an index such as 1, 2, 3 as a note, not as a column.
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] not in (None, *table.column_names):
            values = np.arange(index["start"], index["stop"], index["step"])
            table = table.add_column(0, str(index["name"]), pa.array(values))
    if not table.num_columns:
        raise UserError(f"{path} is empty. Download or export it again.")
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            for inner_name, inner in flattened(name, column):
                names.append(inner_name)
                columns.append(simplified(inner))
        except pa.ArrowException as error:
            raise UserError(
                f"{path}, column '{name}' holds {column.type}, which is not a number, a date, "
                "text or a list of these. Remove the column, or spread it over several."
            ) from error
    return Cells(path, dict(zip(name_columns(names, path), columns, strict=True)), table.num_rows)


def flattened(name: str, column: Column) -> Iterator[tuple[str, Column]]:
    """A column for each field of a struct, and for each place in vectors of one length."""
    kind = column.type
    if pa.types.is_struct(kind):
        for field, inner in zip(kind, column.flatten(), strict=True):
            yield from flattened(f"{name}.{field.name}", inner)
        return
    is_numeric = isinstance(kind, LISTS) and pa.types.is_floating(kind.value_type)
    lengths = pc.unique(pc.list_value_length(column)).drop_null() if is_numeric else []
    if len(lengths) == 1:
        yield from (
            (f"{name}.{at}", pc.list_element(column, at)) for at in range(lengths[0].as_py())
        )
    else:
        yield name, column


def simplified(column: Column) -> Column:
    """The column as integers, float64, timestamps, durations or text."""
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
    if pa.types.is_duration(kind):
        return column.cast(pa.duration("us"), safe=False)
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False")
    if pa.types.is_map(kind) or (isinstance(kind, LISTS) and pa.types.is_nested(kind.value_type)):
        cells = [LIST_SEPARATOR.join(map(str, items or ())) for items in column.to_pylist()]
        return pa.chunked_array([cells], pa.string())
    if isinstance(kind, LISTS):
        return pc.binary_join(column.cast(pa.list_(pa.string())), LIST_SEPARATOR)
    return column.cast(pa.string())
