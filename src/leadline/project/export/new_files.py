"""Replacing an export's side tables and sample by those that come with the new rows."""

from pathlib import Path

import pandas as pd

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.artifacts.tables import read_schema
from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.files import copy_file
from leadline.data.reading.conversion import Spelling
from leadline.data.reading.formats import read_cells, text_frame
from leadline.data.reading.header import is_unlabelled
from leadline.data.reading.more_rows import infer_types, open_side_table
from leadline.features.relational.reading import stored_path
from leadline.features.steps.extra_rows import type_of
from leadline.project.export.manifest import Input


def put_in_place(old: Input, file: Path) -> None:
    if old.is_sample:
        write_frame(layout.SAMPLE, read_sample(file, list(read_frame(layout.SAMPLE))))
        return
    if (stored := stored_path(old.path)).exists():
        write_frame(stored, read_like(file, read_frame(stored)))
    if Path(old.path).exists():  # The user's own code reads it.
        copy_file(file, Path(old.path))


def read_sample(file: Path, header: list[str]) -> pd.DataFrame:
    has_header = not all(map(is_unlabelled, header))
    sample = text_frame(read_cells(file, read_schema().spelling.get("encoding"), has_header))
    if len(sample.columns) != len(header) or (has_header and list(sample) != header):
        raise UserError(
            f"{file} has other columns than the sample that the models were made for: "
            f"{listing(header)}. Move it away, or give the right one with --table."
        )
    return sample.set_axis(header, axis="columns")


def read_like(file: Path, old: pd.DataFrame) -> pd.DataFrame:
    """With the old table's types, even where, say, the new one's codes all look like numbers."""
    schema = read_schema()
    new, types = open_side_table(file, schema), {n: type_of(old[n]) for n in old}
    if missing := [name for name in old if name not in new]:
        raise UserError(
            f"{file} lacks {listing(missing)}, which the table had when the models were fitted. "
            "Give the right file with --table."
        )
    if retyped := {name: kind for name, kind in types.items() if type_of(new[name]) != kind}:
        cells = read_cells(file, schema.spelling.get("encoding"))
        cells.rename_like(types)
        again = infer_types(cells, Spelling(**schema.spelling), retyped, list(retyped))
        new = new.assign(**{name: again[name] for name in retyped})
    return new[list(old)]
