"""Which columns tie one table to another: by their names, and by their values."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from leadline.data.columns import is_date, is_number
from leadline.features.relational.keys import NEARLY_ALL, KeyIndex, is_lopsided, is_named_as_id
from leadline.features.relational.time_columns import ranked_times
from leadline.project.survey.side_tables.tables import OtherTable

GENERIC_NAMES = {"id", "index", "key", "rowid", "code", "no", "uid", "uuid"}
MIN_MATCHED = 0.02  # Of rows.
MIN_DISTINCT = 20  # Fewer values may agree by chance.
MIN_UNIQUE, LOOSELY_UNIQUE = 0.98, 0.7  # A lookup table may repeat some of its keys.
MAX_KEY_COLUMNS = 3
MAX_CANDIDATES = 6
PROBED_ROWS = 5_000


@dataclass(frozen=True)
class Match:
    ours: str
    theirs: str
    distinct: int  # In our column.
    is_entity: bool  # Whether its values name things, rather than measure them.
    is_time: bool
    is_by_name: bool
    share: float  # Of our rows, those that have a match.


def normalised(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def names_agree(ours: str, theirs: str, title: str) -> bool:
    """As `Store` and `store` do, or `shop_id` and the `id` of shops.csv."""
    first, second = normalised(ours), normalised(theirs)
    if second in GENERIC_NAMES:
        thing = re.sub("(ies|es|s|y|e)$", "", normalised(title))
        return bool(re.fullmatch(rf"\w*{thing}(e|y)?s?({second})?", first))
    shorter, longer = sorted([first, second], key=len)
    is_part = shorter not in GENERIC_NAMES and is_named_as_id(ours) and is_named_as_id(theirs)
    return first == second or longer == f"{shorter}id" or (is_part and longer.endswith(shorter))


def could_be_key(values: pd.Series) -> bool:
    return values.nunique() > 1 and not (is_number(values) and (values.dropna() % 1).any())


def values_agree(ours: pd.Series, theirs: pd.Series, is_likely: bool) -> bool:
    """Whether distinct values overlap more than chance would have them do."""
    if is_number(ours) != is_number(theirs):
        return False
    shared = theirs.isin(ours).sum()
    overlap = shared / min(len(ours), len(theirs))
    if not is_number(ours):
        return overlap >= 0.5 if shared >= MIN_DISTINCT else shared == len(ours) > 2
    if not is_likely or shared < MIN_DISTINCT:
        return False
    span = ours.max() - ours.min() + 1
    if len(ours) < 0.1 * span:
        return overlap >= 0.5
    # Any two columns that count from 1 overlap. Those that count the same things end alike.
    gap = max(abs(ours.min() - theirs.min()), abs(ours.max() - theirs.max()))
    return overlap >= 0.9 and gap <= 0.05 * span


def find_matches(
    rows: pd.DataFrame, other: OtherTable, ids: Collection[str] = (), own: Collection[str] = ()
) -> list[Match]:
    """Pairs of columns that hold the same things, those that tell most rows apart first.

    `own` are the columns that the rows had before any lookup.
    """
    probe, times = rows.iloc[:: len(rows) // PROBED_ROWS + 1], ranked_times(rows)
    theirs = {
        name: values.dropna().drop_duplicates()
        for name, values in other.sample.items()
        if could_be_key(values)
    }
    matches = []
    for name in (name for name in rows if could_be_key(probe[name])):
        is_id = name in ids or is_named_as_id(name)
        is_words = not is_number(rows[name]) and not is_date(rows[name])
        by_name = [each for each in theirs if names_agree(name, each, other.title)]
        if not (by_name or is_id or is_words or is_date(rows[name])):
            continue
        ours = rows[name].dropna().drop_duplicates()
        for each, values in theirs.items():
            if is_date(ours) or is_date(values):
                agrees = (
                    is_date(ours) and is_date(values) and (each in by_name or name in times[:1])
                )
            else:
                is_likely = is_id and (
                    is_named_as_id(each)
                    or len(other.rows.columns) <= 3
                    or each == other.rows.columns[0]
                )
                agrees = each in by_name or values_agree(ours, values, is_likely)
            if agrees and (share := matched_rows({name: each}, rows, other).mean()) >= MIN_MATCHED:
                is_time = name in times
                is_thing = is_id or (is_words and name in own and len(ours) >= 10)
                kind = is_thing and not is_time, is_time
                matches.append(Match(name, each, len(ours), *kind, each in by_name, share))
    return without_coincidences(matches, other)


def without_coincidences(matches: list[Match], other: OtherTable) -> list[Match]:
    """A table's own row numbers, or a column that a name ties elsewhere, may agree by chance."""

    def tables_named_by(column: str) -> set[str]:
        return {title for title in other.all_titles if names_agree(column, "id", title)}

    def is_chance(match: Match) -> bool:
        if match.is_by_name or not is_number(other.rows[match.theirs]):
            return False
        named = [each for each in matches if each.is_by_name]
        is_own_id = normalised(match.theirs) in GENERIC_NAMES
        ours = tables_named_by(match.ours)
        theirs = {other.title} if is_own_id else tables_named_by(match.theirs)
        has_rival = any(each.is_entity and each.theirs != match.theirs for each in matches)
        return bool(
            (ours and theirs and ours.isdisjoint(theirs))
            or (has_rival and is_own_id)
            or any(each.theirs == match.theirs for each in named)
            or (len(other.rows.columns) > 4 and any(each.ours == match.ours for each in named))
        )

    kept = [match for match in matches if not is_chance(match)]
    return sorted(kept, key=lambda each: (not each.is_entity, -each.distinct, not each.is_by_name))


def matched_rows(pairs: dict[str, str], rows: pd.DataFrame, other: OtherTable) -> np.ndarray:
    ours, theirs = next((rows[a], other.rows[b]) for a, b in pairs.items())
    if len(pairs) == 1 and ours.dtype == theirs.dtype:
        # Several times as fast on a long table, which need not be indexed.
        return ours.isin(theirs[theirs.isin(ours.dropna().unique())].unique()).to_numpy()
    return KeyIndex.of(pairs, rows, other.rows).of_rows(rows) >= 0


def lookup_keys(
    rows: pd.DataFrame, labelled: int, other: OtherTable, matches: list[Match]
) -> Iterator[dict[str, str]]:
    """Keys that pick about one of the table's rows: the shortest first, and loose ones last."""
    choices = [
        (chosen, MIN_UNIQUE)
        for size in range(1, MAX_KEY_COLUMNS + 1)
        for chosen in combinations(matches[:MAX_CANDIDATES], size)
    ]
    choices += [((match,), LOOSELY_UNIQUE) for match in matches[:1]]
    seen = []
    for chosen, least in choices:
        pairs = {match.ours: match.theirs for match in chosen}
        names, has_time = list(pairs.values()), any(match.is_time for match in chosen)
        # Matching a few rows by customer and day is what a table of events does.
        enough = MIN_MATCHED if len(chosen) == 1 else 0.8 if has_time else 0.5
        if len(set(names)) < len(chosen) or any(match.share < enough for match in chosen):
            continue
        if pairs in seen or other.uniqueness(names, at_least=least) < least:
            continue
        seen.append(pairs)
        matched = matched_rows(pairs, rows, other)
        if matched.mean() < enough or is_lopsided(matched, rows[list(pairs)], labelled):
            continue
        # A calendar's rows belong to nobody, so it has no ids but its own.
        has_owner = any(
            is_named_as_id(n) and normalised(n) not in GENERIC_NAMES for n in other.rows
        )
        if has_time and len(chosen) == 1 and has_owner and matched.mean() < NEARLY_ALL:
            continue
        if not has_time or covers_test(chosen, rows.iloc[labelled:], other):
            yield pairs


def covers_test(chosen: tuple[Match, ...], test: pd.DataFrame, other: OtherTable) -> bool:
    times = [(test[match.ours], other.rows[match.theirs]) for match in chosen if match.is_time]
    return all(ours.empty or theirs.max() >= ours.min() for ours, theirs in times)


def link_ends(other: OtherTable, matches: list[Match]) -> tuple[str, list[str]] | None:
    """Our key, and two of the table's columns that both hold it, if it is a table of links."""
    for key in dict.fromkeys(match.ours for match in matches if match.is_entity):
        ends = [
            match.theirs
            for match in matches
            if match.ours == key and other.sample[match.theirs].notna().mean() > 0.9
        ]
        if len(ends) == 2 and (other.sample[ends[0]] != other.sample[ends[1]]).mean() > 0.5:
            return key, [name for name in other.rows if name in ends]
    return None


def event_keys(matches: list[Match], own: Collection[str]) -> list[dict[str, str]]:
    """Keys to sum the table up by: each thing that both tables name, and the first two together."""
    named = [m for m in matches if m.is_by_name and not m.is_time and m.ours in own]
    chosen = [match for match in matches if match.is_entity] or named[:1]
    best: dict[str, str] = {}
    for match in chosen:
        if match.share >= 0.3 * max(each.share for each in chosen):
            best.setdefault(match.ours, match.theirs)
    keys = [{ours: theirs} for ours, theirs in best.items()][:MAX_KEY_COLUMNS]
    if len(keys) > 1 and len(set((both := keys[0] | keys[1]).values())) == 2:
        keys.append(both)
    return keys
