"""Matching rows to a side table's by their keys."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from leadline.core.errors import UserError, listing
from leadline.core.names import Names, find_column
from leadline.data.columns import column_of, is_date, is_number, pick, spell
from leadline.data.reading.cells import loose
from leadline.data.reading.header import name_words
from leadline.features.groups import Groups
from leadline.validation.timeline import as_moments

# Columns of the same name in both tables, or the rows' names mapped to the side table's.
Keys = Names | dict[str, str]
ID_WORDS = {"id", "uid", "uuid", "guid", "key", "code", "nbr", "sku", "isbn", "hash"}
GLUED_ID = re.compile(r"\w{2,}(?<!pa)(?<!val)(?<!gr)(?<!vo)(?<!ac)(?<!liqu)(?<!hum)(?<!br)id")
# Test matches too little if its share of matches is under this fraction of train's.
MIN_RELATIVE_MATCHES = 0.1
MIN_EXPECTED_MATCHES = 10
NEARLY_ALL = 0.9


def is_named_as_id(name: str) -> bool:
    return any(word in ID_WORDS or GLUED_ID.fullmatch(word) for word in name_words(name))


def key_pairs(by: Keys, rows: pd.DataFrame, table: pd.DataFrame, path: str) -> dict[str, str]:
    """Each key's name in the rows, and in the side table."""
    pairs = by if isinstance(by, dict) else {name: name for name in pick(rows, by)}
    if not pairs:
        raise UserError(f"`by` names no key to match {path} by. Name a column.")
    spelled = {loose(name): name for name in table} | {name: name for name in table}
    return {
        str(column_of(rows, ours).name): spelled.get(theirs)
        or spelled.get(loose(theirs))
        or find_column(theirs, table.columns, "`by`", path)
        for ours, theirs in pairs.items()
    }


def as_numbers(values: pd.Series) -> pd.Series:
    if is_number(values):
        return values
    codes, distinct = pd.factorize(values)
    numbers = pd.to_numeric(pd.Series(distinct, dtype="str"), errors="coerce").astype(float)
    return pd.Series(np.append(numbers, np.nan)[codes], values.index)


@dataclass
class KeyIndex:
    """A side table's distinct keys. A key with a missing value matches nothing."""

    pairs: dict[str, str]
    numeric: list[str]  # Where either table holds numbers, 7 matches '007'.
    groups: Groups
    of_table: np.ndarray  # The group of each of the side table's rows, or -1.

    @classmethod
    def of(cls, pairs: dict[str, str], rows: pd.DataFrame, table: pd.DataFrame) -> Self:
        repeats = None
        if len(pairs) == 1:
            # A long table has few distinct keys, and only those need be compared.
            [name] = pairs.values()
            repeats, distinct = pd.factorize(table[name])
            table = pd.DataFrame({name: distinct})
        numeric = [a for a, b in pairs.items() if is_number(rows[a]) or is_number(table[b])]
        keys = comparable({ours: table[theirs] for ours, theirs in pairs.items()}, numeric)
        complete = keys.notna().all(axis=1).to_numpy()
        groups, codes = Groups.find(keys if complete.all() else keys[complete], list(pairs))
        of_table = np.full(len(table), -1, np.int32)
        of_table[complete] = codes
        if repeats is not None:
            of_table = np.append(of_table, np.int32(-1))[repeats]
        return cls(pairs, numeric, groups, of_table)

    def of_rows(self, rows: pd.DataFrame) -> np.ndarray:
        return self.groups.codes(comparable({a: rows[a] for a in self.pairs}, self.numeric))

    def positions(self, rows: pd.DataFrame, keep: str = "last") -> np.ndarray:
        """For each row, the side table's first or last one with its key, or -1."""
        groups = self.of_table
        kept = np.flatnonzero(~pd.Series(groups).duplicated(keep).to_numpy() & (groups >= 0))
        return np.append(kept[np.argsort(groups[kept])], -1)[self.of_rows(rows)]


def comparable(keys: dict[str, pd.Series], numeric: list[str]) -> pd.DataFrame:
    converted = {name: as_numbers(keys[name]) for name in numeric if not is_date(keys[name])}
    dates = {name: as_moments(values) for name, values in keys.items() if is_date(values)}
    return pd.DataFrame(keys | converted | dates, copy=False)


def is_lopsided(matched: np.ndarray, keys: pd.DataFrame, labelled: int) -> bool:
    """Whether one of train and test has matches, and the other too few to be down to chance."""
    sides = slice(labelled), slice(labelled, None)
    if not 0 < labelled < len(matched):
        return False
    poor, rich = sorted(sides, key=lambda side: matched[side].mean())
    if matched[poor].mean() >= MIN_RELATIVE_MATCHES * matched[rich].mean():
        return False
    # Holidays may miss a test of a few days, however many rows those days have.
    expected = matched[rich].mean() * len(keys.iloc[poor].drop_duplicates())
    return matched[rich].mean() > 0.5 or expected >= MIN_EXPECTED_MATCHES


def refuse_poor_matches(index: KeyIndex, rows: pd.DataFrame, labelled: int, path: str) -> None:
    matched, keys = index.of_rows(rows) >= 0, rows[list(index.pairs)]
    if matched.any() and not is_lopsided(matched, keys, labelled):
        return
    unmatched = keys[~matched].iloc[-1 if matched[:labelled].any() else 0]
    raise UserError(
        f"{path} matches {shares_of(matched, labelled)}, so models could not use it. It has no row "
        f"where {listing(keys)} is {listing(map(spell, unmatched))}. Check `by`. If the "
        "missing rows are in another file, list both under `path`. If the table stops before test "
        "begins, match by keys other than the date, and add `aggregates: auto`."
    )


def shares_of(flags: np.ndarray, labelled: int) -> str:
    train, test = (side.sum() / max(len(side), 1) for side in np.split(flags, [labelled]))
    return f"{train:.1%} of train's rows and {test:.1%} of test's"
