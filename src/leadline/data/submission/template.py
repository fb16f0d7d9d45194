"""A submission without its answers: its header, its lines, and what goes where."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.data.reading.header import is_saved_index
from leadline.data.reading.ids import ROW_NUMBER, row_numbers
from leadline.data.submission.form import (
    Shown,
    Slot,
    default_slots,
    find_slots,
    needs_class_columns,
)
from leadline.data.submission.long_form import LongForm, long_forms
from leadline.data.submission.rows import TRAIN_ROW, as_in_sample, is_excerpt, sample_order
from leadline.metrics.scorer import Scorer


@dataclass
class Template:
    header: list[str]
    given: pd.DataFrame  # The ids, and whatever else the sample supplies, in the final order.
    slots: dict[str, Slot]  # By column, or in a long form by key.
    order: np.ndarray  # For each line, the row of the answers. A line with -1 stays as given.
    shown: Shown = field(default_factory=dict)
    # In a long form, the one column of answers, and each line's position among the slots.
    value_column: str | None = None
    picks: np.ndarray | None = None


def lay_out(
    scorers: list[Scorer], ids: pd.DataFrame, sample: pd.DataFrame, match_rows: bool
) -> Template:
    if sample.columns.empty:
        slots, ids = default_slots(scorers), ids.rename(columns={ROW_NUMBER: "id"})
        return Template([*ids, *slots], ids, slots, np.arange(len(ids)))
    is_test = np.ones(len(sample), dtype=bool)
    if TRAIN_ROW in sample:
        is_test, sample = (sample[TRAIN_ROW] == "").to_numpy(), sample.drop(columns=TRAIN_ROW)
    wanted = sum(len(s.target.classes) if needs_class_columns(s) else 1 for s in scorers)
    may_be_long = wanted > 1 and len(sample.columns) <= len(ids.columns) + 3
    for form in long_forms(sample) if may_be_long else ():
        if by_key := slots_by_key(scorers, form):
            return lay_out_long(form, by_key, ids, sample, match_rows)
    return lay_out_wide(scorers, ids, sample, is_test, match_rows)


def shown_in(column: pd.Series) -> set[str]:
    return set(column.head(1_000)) - {""}


def lay_out_wide(
    scorers: list[Scorer],
    ids: pd.DataFrame,
    sample: pd.DataFrame,
    is_test: np.ndarray,
    match_rows: bool,
) -> Template:
    header = list(sample)
    ids = as_in_sample(ids, sample[is_test])
    free = [name for name in header if name not in ids]
    if not ids.columns.empty:
        free = [name for name in free if not is_saved_index(name)]
    # With no id to match, the sample may still number its rows, as `ImageId,Label` does.
    is_numbered = ids.columns.empty and len(free) > 1 and sample[free[0]].is_unique
    is_numbered = is_numbered and not sample[free[0]].str.fullmatch(r"\d\.\d+").any()
    shown = {name: shown_in(sample[name]) for name in (free[1:] if is_numbered else free)}
    slots = find_slots(scorers, shown)
    if len(scorers) == 1 and any(slot.class_code for slot in slots.values()):
        # A class that train lacks must not keep the sample's share of the probability.
        others = [name for name in shown if name not in slots]
        shares = [name for name in others if sample[name].str.fullmatch(r"0?\.\d+").all()]
        sample = sample.assign(**dict.fromkeys(shares, "0"))
    if (found := matched(ids, sample[is_test], match_rows)) is not None:
        order = np.full(len(sample), -1)
        order[is_test] = found
        return Template(header, sample, slots, order, shown)
    if is_numbered:
        ids = pd.DataFrame({free[0]: row_numbers(len(ids))})
    header = [name for name in header if name in ids or name in slots]
    return Template(header, ids, slots, np.arange(len(ids)), shown)


def matched(ids: pd.DataFrame, sample: pd.DataFrame, must_match: bool) -> np.ndarray | None:
    """The row of `ids` for each of the sample's, or None if the sample gives only the format."""
    if is_excerpt(sample, len(ids)):
        return None
    try:
        return sample_order(ids, sample)
    except UserError:
        if must_match:
            raise
        return None


def slots_by_key(scorers: list[Scorer], form: LongForm) -> dict[str, Slot] | None:
    keys = list(form.keys.unique()[: 2 * sum(max(len(s.target.classes), 1) for s in scorers)])
    with suppress(UserError):
        slots = find_slots(scorers, {key: set() for key in keys})
        return slots if len(slots) == form.keys.nunique() else None
    return None


def lay_out_long(
    form: LongForm,
    slots: dict[str, Slot],
    ids: pd.DataFrame,
    sample: pd.DataFrame,
    match_rows: bool,
) -> Template:
    lines = form.ids.groupby(list(form.ids), sort=False).ngroup().to_numpy()
    wide = form.ids.drop_duplicates(ignore_index=True).assign(**{form.value_column: ""})
    if ROW_NUMBER in ids:
        own = ids[[]] if len(wide) == len(ids) else ids.set_axis(list(form.ids)[:1], axis=1)
    else:
        own = as_in_sample(ids, wide)
    shown = dict.fromkeys(slots, shown_in(sample[form.value_column]))
    if (found := matched(own, wide, match_rows)) is not None:
        given, order, keys = sample, found[lines], form.keys
    else:
        order = np.repeat(np.arange(len(ids)), len(slots))
        keys = pd.Series(np.tile(form.keys.unique(), len(ids)), dtype="str")
        given = form.spell(own.iloc[order].reset_index(drop=True), keys)
    header = [name for name in sample if name in given or name == form.value_column]
    picks = pd.Index(list(slots)).get_indexer(keys)
    return Template(header, given, slots, order, shown, form.value_column, picks)
