"""Parquet in and out."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from leadline.core.files import atomic
from leadline.core.process import available_cores


def read_on_every_core() -> None:
    """Arrow follows the limit that keeps sums in order, though its readers need none."""
    pa.set_cpu_count(available_cores())


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    # Dictionaries pay for text, and only slow numbers down.
    text = [field.name for field in table.schema if not pa.types.is_primitive(field.type)]
    with atomic(path) as partial:
        pq.write_table(
            table, partial, use_dictionary=text, write_statistics=False, compression="lz4"
        )


def read_frame(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    read_on_every_core()
    # ParquetFile spares the import of pyarrow.dataset, which read_table needs.
    with pq.ParquetFile(path) as file:
        table = file.read(columns)
    # Reading by name also returns columns that merely start with the name and a dot.
    return as_frame(table if columns is None else table.select(columns))


def as_frame(table: pa.Table) -> pd.DataFrame:
    """Left to itself, Arrow gives pandas 2.2 its text as Python objects."""
    text = dict.fromkeys([pa.string(), pa.large_string()], pd.Series(dtype="str").dtype)
    return table.to_pandas(split_blocks=True, types_mapper=text.get)
