"""Which of a side table's columns are worth having, and what they become."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from leadline.core.names import match_column
from leadline.data.columns import is_date, is_number
from leadline.features.relational.keys import NEARLY_ALL, KeyIndex, is_lopsided, is_named_as_id
from leadline.features.relational.planning import MAX_LEVELS_OF_LAST, MAX_SHARES
from leadline.features.relational.side_table import SideTable, taken
from leadline.features.relational.summaries import MAX_CONCATENATED
from leadline.features.relational.time_columns import (
    is_announced,
    may_date_a_row,
    ranked_times,
    sampled,
    scale_of,
)
from leadline.features.relational.timing import Timing
from leadline.features.step import Scope
from leadline.features.steps.join import Join
from leadline.project.survey.kinds import is_free_text
from leadline.project.survey.side_tables.result import SideTables
from leadline.project.survey.side_tables.tables import OtherTable
from leadline.validation.timeline import as_moments

MAX_SECOND_HOP_COLUMNS = 12
MAX_COLUMNS_BESIDE_A_BAG = 3
MIN_KEYS_OF_AN_ITEM = 5
MAX_BAGGED_ITEMS = 3_000_000
MAX_BAGS_OF_A_WIDE_TABLE = 2
MAX_TEXT_CHARACTERS = 30_000_000


def matched_columns(
    rows: pd.DataFrame, other: OtherTable, pairs: dict[str, str], is_target: Callable[[str], bool]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The table's columns that tell these rows something new, and which rows have a match."""
    positions = KeyIndex.of(pairs, rows, other.rows).positions(rows)
    names = [name for name in other.rows if name not in pairs.values() and not is_target(name)]
    new, matched = pd.DataFrame(taken(other.rows, names, positions), rows.index), positions >= 0

    def is_news(name: str) -> bool:
        values = other.sample[name]
        is_words = not is_number(values) and not is_date(values) and not is_named_as_id(name)
        # Such as a name, which says no more than the key does.
        is_alias = is_words and values.nunique() > max(0.5 * values.count(), MAX_LEVELS_OF_LAST)
        ours = match_column(name, rows.columns)
        is_copy = ours is not None and new[name][matched].equals(rows[ours][matched])
        varies = new[name].nunique(dropna=False) > 1
        return varies and not is_copy and (not is_alias or is_free_text(values))

    return new[list(filter(is_news, names))], matched


def worth_looking_up(
    other: OtherTable, pairs: dict[str, str], scope: Scope, is_target: Callable[[str], bool]
) -> list[str] | None:
    """None if the table's rows are events, though few keys have more than one."""
    rows = scope.pooled
    new, matched = matched_columns(rows, other, pairs, is_target)
    if new.columns.empty and matched.mean() < NEARLY_ALL:
        return None  # Being listed is all that it tells.
    timing = Timing.find(rows, other.rows, scope.timeline, pairs, is_lookup=True)
    late: list[str] = []
    if timing.row and timing.table:
        cutoffs = timing.cutoffs(rows, scope.timeline)
        dates = [n for n in new if is_date(new[n]) and timing.table_scale and not is_announced(n)]
        late = [name for name in dates if (as_moments(new[name]) > cutoffs).any()]
        has_versions = other.uniqueness(list(pairs.values())) < 1
        if (late or timing.table not in dates) and (has_versions or matched.mean() < NEARLY_ALL):
            return None
        if not rows.duplicated(list(pairs)).any():
            # The row's own record stays unknown until its first date.
            late = [name for name in late if name != timing.table]
        # Such as the reason that comes with a cancellation's date.
        blanks = [new[name].isna() for name in late if new[name][matched].hasnans]
        late += [name for name in new if any(map(new[name].isna().equals, blanks))]
    # A blank in place of a later date, such as a last visit, would tell that there is one.
    return [
        name
        for name in new
        if name not in late
        and not is_lopsided(new[name].notna().to_numpy(), rows[list(pairs)], scope.labelled)
    ]


def worth_adding(
    events: pd.DataFrame, other: OtherTable, pairs: dict[str, str], is_target: Callable[[str], bool]
) -> list[str]:
    """What a second table adds to the rows of one that is summed up."""
    new, _ = matched_columns(sampled(events), other, pairs, is_target)
    plain = [
        name
        for name in new
        if not is_date(new[name]) and (is_number(new[name]) or not is_free_text(new[name]))
    ]
    lent = [name for name in date_to_lend(new, events) if name not in plain]
    return lent + plain[:MAX_SECOND_HOP_COLUMNS]


def date_to_lend(parent: pd.DataFrame, child: pd.DataFrame) -> list[str]:
    """An order's lines happen when it does, unless they have dates of their own."""
    times = [name for name in ranked_times(child) if may_date_a_row(name)]
    if any(scale_of(child[name]) for name in times):
        return []
    return [
        n
        for n in ranked_times(parent)[:1]
        if may_date_a_row(n) and (scale_of(parent[n]) or not times)
    ]


def worth_bagging(
    other: OtherTable, parent: str | None, join: Join, table: SideTable, scope: Scope
) -> list[str]:
    """The columns of items that have too many values for a share each.

    `parent` is the key by which its rows reach the main table, if they do so through another.
    """
    names = [n for n in other.rows if n in join.columns_ and n not in (join.timing_.table, parent)]
    sizes = join.known_rows(table, scope).clip(max=MAX_CONCATENATED["bag"])
    is_wide = len(names) > MAX_COLUMNS_BESIDE_A_BAG
    # Where a key has many rows in train, a bag would mostly tell models whose row it is.
    is_repeated = scope.pooled.duplicated(list(join.pairs_)).mean() > 0.5
    if (is_wide and is_repeated) or sizes.sum() > MAX_BAGGED_ITEMS:
        return []

    def holds_items(name: str) -> bool:
        values = other.rows[name]
        if is_date(values) or (items := values.nunique()) <= 2 * MAX_SHARES:
            return False
        is_code = not is_number(values) or len(names) == 1 or is_named_as_id(name)
        is_other = (values % 1 > 0).any() if is_number(values) else is_free_text(values)
        if is_other or (is_wide and not is_code):
            return False
        listed = len(table.rows[[*join.pairs_.values(), name]].dropna().drop_duplicates())
        # An amount repeats within a key sooner or later, and a word beside its count never does.
        # An item teaches something only if several keys have it.
        return (is_code or listed == values.count()) and listed >= MIN_KEYS_OF_AN_ITEM * items

    found = list(filter(holds_items, names))
    found.sort(key=lambda name: -other.sample[name].nunique())
    return found[: MAX_BAGS_OF_A_WIDE_TABLE if is_wide else None]


def worth_concatenating(other: OtherTable, join: Join, table: SideTable, scope: Scope) -> list[str]:
    """The longest column of free text, if the rows' latest texts are few enough to read."""
    lengths = {
        name: values.str.len().fillna(0).mean()
        for name, values in other.sample.items()
        if name in join.columns_ and values.dtype == "str" and is_free_text(values)
    }
    count = join.known_rows(table, scope).clip(max=MAX_CONCATENATED["text"]).sum()
    affordable = [name for name in lengths if count * lengths[name] <= MAX_TEXT_CHARACTERS]
    return sorted(affordable, key=lengths.__getitem__)[-1:]


def describe(found: SideTables, values: pd.Series) -> None:
    name = str(values.name)
    if is_number(values) or is_date(values):
        found.columns[name] = "number" if is_number(values) else "date"
    elif is_free_text(values):
        found.columns[name] = "text"
    else:
        found.columns[name], found.levels[name] = "category", values.nunique()


def describe_summaries(found: SideTables, join: Join, table: SideTable) -> None:
    numbers = found.aggregates[join.prefix] = []
    for summary in join.summaries_:
        name = join.prefix + summary.name
        values = table.rows[summary.of.column] if summary.of and summary.of.column else None
        if summary.statistic in MAX_CONCATENATED:
            found.columns[name] = "text"
            found.bags += [name] if summary.statistic == "bag" else []
        elif summary.statistic == "last" and values is not None and values.dtype == "str":
            found.columns[name], found.levels[name] = "category", sampled(values).nunique()
        else:
            numbers.append(name)
