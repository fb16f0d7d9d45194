"""Matching the sample's rows to the predicted ones, by id."""

import numpy as np
import pandas as pd

from leadline.core.errors import UserError, listing
from leadline.core.names import match_column
from leadline.data.reading.header import is_unlabelled
from leadline.data.reading.ids import ROW_NUMBER, joined, locate, spell_id

# Some samples spell an id of several columns in one, as `1_1_2012-11-02` or `u7 x Kenya`.
ID_SEPARATORS = ("__", "_", " x ", " X ", "-", " ", "|", "/", ":", ".", "#")
# Ingest adds this column to a sample that also lists train's rows, and fills it in those.
TRAIN_ROW = "(train row)"
# A sample this short only shows the format.
MAX_EXCERPT_ROWS = 20


def as_in_sample(ids: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """The ids under the sample's names. No column, if the rows have no id."""
    if list(ids) == [ROW_NUMBER]:
        return ids[[]]
    names = [match_column(name, sample.columns) for name in ids]
    if all(map(is_unlabelled, sample)) and len(sample.columns) > len(names) > 1:
        names = list(sample)[: len(names)]
    if None not in names:
        return ids.set_axis(names, axis="columns")
    if len(sample.columns) < 2:
        return ids[[]]
    name = id_column(sample)
    if len(names) == 1:
        return ids.set_axis([name], axis="columns")
    for separator in ID_SEPARATORS:
        spelled = pd.DataFrame({name: joined(ids, separator).to_pandas()})
        if (locate(sample[[name]].head(100), spelled) >= 0).any():
            return spelled
    raise UserError(
        f"data.id is {listing(ids)}, but the sample submission's columns are "
        f"{listing(sample, 6)}. Correct data.id or data.sample."
    )


def id_column(sample: pd.DataFrame) -> str:
    """The sample's id when its name does not tell: the first column whose values differ."""
    head = sample.head(200)
    return next((name for name in head if head[name].is_unique), sample.columns[0])


def is_excerpt(sample: pd.DataFrame, rows: int) -> bool:
    return len(sample) < rows and len(sample) <= MAX_EXCERPT_ROWS


def mark_train_rows(
    sample: pd.DataFrame, train_ids: pd.DataFrame, test_ids: pd.DataFrame
) -> pd.DataFrame:
    if len(sample) <= len(test_ids) or ROW_NUMBER in test_ids:
        return sample
    try:
        known = as_in_sample(pd.concat([test_ids, train_ids], ignore_index=True), sample)
    except UserError:
        return sample  # Laying out the submission reports this, or finds a long form.
    is_train = not known.columns.empty and locate(sample[list(known)], known) >= len(test_ids)
    return sample.assign(**{TRAIN_ROW: np.where(is_train, "1", "")}) if np.any(is_train) else sample


def sample_order(ids: pd.DataFrame, sample: pd.DataFrame) -> np.ndarray:
    """For each row of the sample, the position of its id in `ids`. Each id must come once."""
    if ids.columns.empty:
        if len(ids) != len(sample):
            raise UserError(
                f"The sample submission has {len(sample):,} rows and test has {len(ids):,}, with "
                "no id in common to match them by. Correct data.id, list the files that have no "
                "header in data.no_header, or remove data.sample."
            )
        return np.arange(len(ids))
    wanted = sample[list(ids)]
    order = locate(wanted, ids)
    if len(unknown := np.flatnonzero(order < 0)):
        raise UserError(
            f"The sample submission has ids that test lacks ({len(unknown):,}), such as "
            f"{spell_id(wanted, unknown[0])} under {listing(wanted)}. Correct data.id, get the "
            "sample and test files of the same competition, or remove data.sample."
        )
    uses = np.bincount(order, minlength=len(ids))
    if len(repeated := np.flatnonzero(uses > 1)):
        raise UserError(
            f"The sample submission has the id {spell_id(ids, repeated[0])} more than once. "
            "Remove the repeats, or list in data.id all the columns that identify a row."
        )
    if len(absent := np.flatnonzero(uses == 0)):
        raise UserError(
            f"Test has ids that the sample submission lacks ({len(absent):,}), such as "
            f"{spell_id(ids, absent[0])}. Get the whole sample, or remove data.sample."
        )
    return order
