"""Samples with a row for each id and key, where a key is a target, a class or a quantile."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from leadline.data.submission.rows import ID_SEPARATORS, id_column

MAX_ID_PARTS = 3
HEAD_ROWS = 100


@dataclass
class LongForm:
    """The key has a column of its own, or shares one with the id, as in `17_q0.9`."""

    ids: pd.DataFrame  # Of each of the sample's rows.
    keys: pd.Series
    value_column: str
    separator: str | None = None
    key_comes_first: bool = False

    def spell(self, ids: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
        """The sample's columns for other ids."""
        if self.separator is None:
            return ids.assign(**{str(self.keys.name): keys})
        parts = [ids[self.keys.name], keys][:: -1 if self.key_comes_first else 1]
        return (parts[0] + self.separator + parts[1]).to_frame(self.keys.name)


def long_forms(sample: pd.DataFrame) -> Iterator[LongForm]:
    """Each way to read the sample in which ids recur, each time with another key."""
    if len(sample.columns) < 2 or sample.empty:
        return
    head = sample.head(HEAD_ROWS)
    # The answers are a placeholder, or else they come last.
    value = min(sample.columns[::-1], key=lambda name: sample[name].nunique() > 1)
    named = sample.drop(columns=value)
    # Beside the ids, a column that numbers the lines is only copied.
    recurring = [name for name in named if not (head[name].is_unique and named[name].is_unique)]
    forms = (
        LongForm(named[[other for other in recurring if other != name]], named[name], value)
        for name in recurring[::-1]
        if len(recurring) > 1
    )
    for form in chain(forms, joined_forms(named, value)):
        is_long = form.keys.nunique() > 1 and 1 < len(form.ids.drop_duplicates()) < len(sample)
        if is_long and not form.ids.assign(**{"(key)": form.keys}).duplicated().any():
            yield form


def joined_forms(named: pd.DataFrame, value: str) -> Iterator[LongForm]:
    name = id_column(named)
    for separator in ID_SEPARATORS:
        if not named[name].head(HEAD_ROWS).str.contains(separator, regex=False).all():
            continue
        mark = re.escape(separator)
        cuts = [rf"^((?:.*?{mark}){{{count}}}.*?){mark}(.*)$" for count in range(MAX_ID_PARTS)]
        for cut in (rf"^(.*){mark}(.*)$", *cuts):
            left, right = (
                named[name].str.replace(cut, part, regex=True) for part in (r"\1", r"\2")
            )
            yield LongForm(left.to_frame(), right, value, separator)
            yield LongForm(right.to_frame(), left, value, separator, key_comes_first=True)
