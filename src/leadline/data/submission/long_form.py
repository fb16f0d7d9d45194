"""Samples with a row for each id and key, where a key is a target, a class or a quantile."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from leadline.data.submission.rows import ID_SEPARATORS, id_column

MAX_ID_PARTS = 3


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
    """Each way to read the sample in which every id comes once with every key."""
    if len(sample.columns) < 2 or sample.empty:
        return
    *named, value = sample
    for form in readings(sample[named], value):
        ids, rest = divmod(len(sample), keys := form.keys.nunique())
        if min(ids, keys) > 1 and not rest and len(form.ids.drop_duplicates()) == ids:
            yield form


def readings(named: pd.DataFrame, value: str) -> Iterator[LongForm]:
    for name in named.columns[::-1] if len(named.columns) > 1 else ():
        yield LongForm(named.drop(columns=name), named[name], value)
    name = id_column(named)
    for separator in ID_SEPARATORS:
        if not named[name].head(100).str.contains(separator, regex=False).all():
            continue
        mark = re.escape(separator)
        cuts = [rf"^((?:.*?{mark}){{{count}}}.*?){mark}(.*)$" for count in range(MAX_ID_PARTS)]
        for cut in (rf"^(.*){mark}(.*)$", *cuts):
            left, right = (
                named[name].str.replace(cut, part, regex=True) for part in (r"\1", r"\2")
            )
            yield LongForm(left.to_frame(), right, value, separator)
            yield LongForm(right.to_frame(), left, value, separator, key_comes_first=True)
