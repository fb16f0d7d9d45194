"""Tables with several rows for a key, and the second hops that lead to them or from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from leadline.features.relational.side_table import Lookup, SideTable
from leadline.features.relational.time_columns import sampled
from leadline.project.survey.side_tables.columns import date_to_lend, worth_adding
from leadline.project.survey.side_tables.keys import (
    GENERIC_NAMES,
    find_matches,
    lookup_keys,
    matched_rows,
    normalised,
)
from leadline.project.survey.side_tables.tables import OtherTable


@dataclass
class Events:
    other: OtherTable
    pairs: dict[str, str]  # The main table's keys, and their names in `table`.
    lookups: dict[OtherTable, dict[str, Any]] = field(default_factory=dict)
    parent_key: str | None = None  # Set if it reaches the main table only through another.

    def __post_init__(self) -> None:
        self.table = SideTable(self.other.name, self.other.rows)  # It grows with each lookup.

    @classmethod
    def under(cls, parent: "Events", other: OtherTable) -> Self | None:
        """Payments belong to a loan, and so reach the loan's customer."""
        if (pairs := key_into(other.rows, parent.other)) is None:
            return None
        by = {ours: f"{parent.other.title}_{theirs}" for ours, theirs in parent.pairs.items()}
        child = cls(other, by, parent_key=next(iter(pairs)))
        date = date_to_lend(parent.other.rows, other.rows)
        child.look_up(parent.other, pairs, [*parent.pairs.values(), *date])
        return child

    def look_up_all(self, others: list[OtherTable], is_target: Callable[[str], bool]) -> None:
        for other in others:
            if other is self.other or other in self.lookups:
                continue
            pairs = key_into(self.other.rows, other)
            # What the main table's own key picks is the same in all of a row's events.
            if pairs is None or not pairs.keys().isdisjoint(self.pairs.values()):
                continue
            if wanted := worth_adding(self.table.rows, other, pairs, is_target):
                self.look_up(other, pairs, wanted)

    def look_up(self, other: OtherTable, pairs: dict[str, str], columns: list[str]) -> None:
        arguments = other.arguments(pairs)
        arguments.update(columns=columns, prefix=f"{other.title}_")
        self.table.look_up(Lookup(**arguments), other.rows)
        self.lookups[other] = arguments


def key_into(rows: pd.DataFrame, other: OtherTable) -> dict[str, str] | None:
    """The column by which most of these rows pick one of the table's."""
    sample = sampled(rows)
    matches = [
        match
        for match in find_matches(sample, other)
        if not match.is_time and normalised(match.ours) not in GENERIC_NAMES
    ]
    for pairs in lookup_keys(sample, len(sample), other, matches):
        if len(pairs) == 1 and matched_rows(pairs, sample, other).mean() > 0.5:
            return pairs
    return None
