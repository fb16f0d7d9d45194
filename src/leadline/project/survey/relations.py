"""From a download's other tables to the steps that use them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.config.validation import Validation
from leadline.core.errors import UserError, listing
from leadline.core.names import plain
from leadline.data.columns import is_number
from leadline.features.recipe import Pool
from leadline.features.relational.keys import is_lopsided, is_named_as_id
from leadline.features.relational.side_table import Lookup, SideTable, added, looked_up
from leadline.features.relational.time_columns import may_date_a_row, ranked_times, sampled
from leadline.features.step import Scope
from leadline.features.steps.join import Join
from leadline.project.survey import relations_columns as columns
from leadline.project.survey import relations_keys as keys
from leadline.project.survey.download import Download
from leadline.project.survey.relations_result import SideTables
from leadline.project.survey.relations_tables import OtherTable, gather_tables
from leadline.validation.folds import Folds

Arguments = dict[str, Any]
HOPS = 2
MAX_AGGREGATES = 450  # Over all joins.
MAX_AGGREGATED_CELLS = 40_000_000
MAX_NEIGHBOURS_COLUMNS = 30


def find_side_tables(
    download: Download, names: list[str], tables: Tables, validation: dict[str, Any]
) -> SideTables:
    if not (others := gather_tables(download, names, tables)):
        return SideTables(unused=names)
    one_fold = Folds(np.zeros((1, len(tables.labels)), np.int16))
    pool = Pool.gather(tables, one_fold, [], Validation(**validation))
    labels = pool.labels_of(None)
    finder = Finder(tables, Scope(pool.rows, labels.labelled, labels.rows, labels.timeline), others)
    finder.relate_all()
    used = {name for other in finder.used for name in other.files}
    finder.found.unused = [name for name in names if name not in used]
    return finder.found


@dataclass
class Events:
    """A table with several rows for a key, widened by the tables that it looks up."""

    other: OtherTable
    pairs: dict[str, str]
    rows: pd.DataFrame
    lookups: dict[OtherTable, Arguments] = field(default_factory=dict)
    parent_key: str | None = None


@dataclass
class Finder:
    main: Tables
    scope: Scope  # Its rows grow with each lookup, whose columns may be the keys of a second hop.
    others: list[OtherTable]
    found: SideTables = field(default_factory=SideTables)
    used: set[OtherTable] = field(default_factory=set)

    def relate_all(self) -> None:
        for _ in range(HOPS):
            for other in self.remaining():
                self.try_lookup(other)
        links, events = [], []
        for other in self.remaining():
            matches = self.matches(other)
            if ends := keys.link_ends(other, matches):
                links.append((other, *ends))
            if not ends or len(other.rows.columns) > 3:
                events += [
                    Events(other, pairs, other.rows)
                    for pairs in keys.event_keys(matches, self.main.schema.columns)
                ]
        related = {each.other for each in events} | {other for other, *_ in links}
        events += [
            child
            for other in self.remaining()
            if other not in related and (child := self.child_of(events, other))
        ]
        budget = min(MAX_AGGREGATES, MAX_AGGREGATED_CELLS // len(self.scope.pooled))
        for each in events:
            self.add_lookups(each)
            self.try_events(each, max(budget // len(events), 10))
        for link in links:
            self.add_links(*link)

    def remaining(self) -> list[OtherTable]:
        return [other for other in self.others if other not in self.used]

    def matches(self, other: OtherTable) -> list[keys.Match]:
        schema = self.main.schema
        return keys.find_matches(self.scope.pooled, other, schema.ids, schema.columns)

    def is_target(self, name: str) -> bool:
        return any(plain(name) == plain(target.name) for target in self.main.schema.targets)

    def fitted(self, arguments: Arguments, table: SideTable) -> Join:
        """The step as it will run. What it finds out about time is added to `arguments`."""
        join = Join(**arguments)
        join.fit_to(table, self.scope)
        if (row_time := join.clock_.row) and not join.known_rows(table, self.scope).any():
            if may_date_a_row(row_time) and row_time in self.main.schema.columns:
                raise UserError(
                    f"it is all dated after the rows' '{row_time}'. If it was known when they "
                    "were predicted, join it with `before: false`"
                )
            arguments["before"] = False
            return self.fitted(arguments, table)
        if join.sums_up and join.clock_.table:
            arguments["time"] = join.clock_.table
        if join.sums_up and row_time:
            arguments["before"] = row_time
        return join

    def try_lookup(self, other: OtherTable) -> None:
        rows, matches = self.scope.pooled, self.matches(other)
        options = list(keys.lookup_keys(rows, self.scope.labelled, other, matches))
        # The home team and the away team are looked up in the same table.
        alike = [each for each in options if list(each.values()) == list(options[0].values())]
        for pairs in alike[: keys.MAX_KEY_COLUMNS if len(options and options[0]) == 1 else 1]:
            table, arguments = SideTable(other.title, other.rows), starting(other, pairs)
            wanted = columns.worth_looking_up(other, pairs, self.scope, self.is_target)
            if wanted is None:
                return  # Its rows are events.
            if not wanted:
                self.used.add(other)
                continue
            if len(wanted) + len(pairs) < len(other.rows.columns):
                arguments["columns"] = wanted
            if len(other.rows[[*pairs.values(), *wanted]].drop_duplicates()) > len(
                table.index(pairs, rows).groups
            ):
                arguments["keep"] = "last"
            if len(alike) > 1 or any(plain(name) in map(plain, rows) for name in wanted):
                arguments["prefix"] = f"{next(iter(pairs)) if len(alike) > 1 else other.title}_"
            try:
                join = self.fitted(arguments, table)
            except UserError:
                continue
            new = join.new_columns(table, rows, self.scope.timeline)
            self.scope.pooled = rows = added(rows, new, join.prefix, other.title)
            for name in new:
                columns.describe(self.found, rows[join.prefix + name].iloc[: self.scope.labelled])
            self.accept([other], {"join": arguments}, f"looked up by {listing(pairs)}")

    def child_of(self, events: list[Events], other: OtherTable) -> Events | None:
        """Payments belong to a loan, and so reach the loan's customer."""
        for parent in events:
            if (pairs := self.key_into(other.rows, parent.other)) is None:
                continue
            lent = [] if ranked_times(other.rows) else ranked_times(parent.other.rows)[:1]
            wanted = [*parent.pairs.values(), *lent]
            prefix = f"{parent.other.title}_"
            lookup: Arguments = starting(parent.other, pairs) | {
                "columns": wanted,
                "prefix": prefix,
            }
            rows = looked_up(other.rows, Lookup(**lookup), parent.other.rows)
            by = {ours: prefix + theirs for ours, theirs in parent.pairs.items()}
            return Events(other, by, rows, {parent.other: lookup}, next(iter(pairs)))
        return None

    def key_into(self, rows: pd.DataFrame, other: OtherTable) -> dict[str, str] | None:
        """The column by which most of these rows pick one of the table's."""
        sample = sampled(rows)
        matches = [each for each in keys.find_matches(sample, other) if not each.is_time]
        for pairs in keys.lookup_keys(sample, len(sample), other, matches):
            if len(pairs) == 1 and keys.matched_rows(pairs, sample, other).mean() > 0.5:
                return pairs
        return None

    def add_lookups(self, events: Events) -> None:
        for other in self.others:
            if other is events.other or other in events.lookups:
                continue
            pairs = self.key_into(events.other.rows, other)
            if pairs is None or not pairs.keys().isdisjoint(events.pairs.values()):
                continue
            if wanted := columns.worth_adding(events.rows, other, pairs, self.is_target):
                lookup: Arguments = starting(other, pairs) | {
                    "columns": wanted,
                    "prefix": f"{other.title}_",
                }
                events.rows = looked_up(events.rows, Lookup(**lookup), other.rows)
                events.lookups[other] = lookup

    def try_events(self, events: Events, most: int) -> None:
        other, pairs, table = events.other, events.pairs, SideTable(events.other.title, events.rows)
        is_first = other not in self.used
        prefix = "_".join([other.title] if is_first else [other.title, "by", *pairs]) + "_"
        arguments: Arguments = starting(other, pairs) | {"prefix": prefix, "aggregates": "auto"}
        if most < Join.most:
            arguments["most"] = most
        if events.lookups:
            arguments["lookups"] = list(events.lookups.values())
        try:
            join = self.fitted(arguments, table)
            # Earlier labels are history. Undated ones might be the rows' own.
            if join.clock_.row is None and any(map(self.is_target, join.columns_)):
                arguments["columns"] = [n for n in join.columns_ if not self.is_target(n)]
                join = self.fitted(arguments, table)
        except UserError as error:
            if is_first:
                self.found.decisions.append(f"Left out {listing(other.files)}: {error}")
            return
        if is_first and (
            bags := columns.worth_bagging(other, events.parent_key, join, table, self.scope)
        ):
            arguments["bags"] = bags
        columns.describe_summaries(self.found, join, table, arguments.get("bags", []))
        when = f", from before each row's {join.clock_.row}" if join.clock_.row else ""
        through = (
            f", with {listing(each.title for each in events.lookups)}" if events.lookups else ""
        )
        how = f"summed up by {listing(pairs)}{through}{when}"
        self.accept([other, *events.lookups], {"join": arguments}, how)

    def add_links(self, other: OtherTable, key: str, ends: list[str]) -> None:
        rows = self.scope.pooled
        matched = np.logical_or(*(keys.matched_rows({key: end}, rows, other) for end in ends))
        if is_lopsided(matched, rows[[key]], self.scope.labelled):
            return
        arguments = {"path": other.path, "by": key, "ends": ends, "prefix": f"{other.title}_"}
        ids, bags = self.main.schema.ids, [n for n in self.found.bags if "neighbours" not in n]
        numbers = [n for n in rows if is_number(rows[n]) and n not in ids and not is_named_as_id(n)]
        wanted = numbers[:MAX_NEIGHBOURS_COLUMNS] + bags
        step = {"neighbours": arguments | ({"columns": wanted} if wanted else {})}
        self.accept([other], step, f"links rows by {key}")
        comment = "The labels of linked rows, from each fold's training rows alone."
        self.found.label_steps.append(({"neighbour_outcome": arguments}, comment))
        for name in wanted:
            made = f"{other.title}_{name}_neighbours"
            self.found.columns[made] = "text" if name in bags else "number"
            self.found.bags += [made] if name in bags else []

    def accept(self, used: list[OtherTable], step: dict[str, Arguments], how: str) -> None:
        files = " and ".join(Path(name).name for name in used[0].files)
        self.used.update(used)
        self.found.steps.append((step, f"{files}: {how}."))
        self.found.decisions.append(f"Side table {files}: {how}")


def starting(other: OtherTable, pairs: dict[str, str]) -> Arguments:
    """A step's `path` and `by`, as briefly as they can be written."""
    names = list(pairs)
    by = pairs if names != list(pairs.values()) else names[0] if len(names) == 1 else names
    return {"path": other.path, "by": by}
