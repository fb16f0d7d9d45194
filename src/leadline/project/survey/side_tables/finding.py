"""From a download's other tables to the steps that use them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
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
from leadline.features.relational.side_table import SideTable, added
from leadline.features.relational.time_columns import may_date_a_row
from leadline.features.step import Scope
from leadline.features.steps.join import Join
from leadline.project.survey.download import Download
from leadline.project.survey.side_tables import columns, keys
from leadline.project.survey.side_tables.events import Events
from leadline.project.survey.side_tables.result import SideTables
from leadline.project.survey.side_tables.tables import OtherTable, gather_tables
from leadline.validation.folds import Folds

Arguments = dict[str, Any]
HOPS = 2
MAX_AGGREGATES = 450  # Over all joins.
MIN_AGGREGATES = 10  # For each.
MAX_AGGREGATED_CELLS = 40_000_000
MAX_NEIGHBOURS_COLUMNS = 30


def find_side_tables(
    download: Download, names: list[str], tables: Tables, validation: dict[str, Any]
) -> SideTables:
    if not (others := gather_tables(download, names, tables)):
        return SideTables(unused=names)
    pool = Pool.gather(tables, Folds.single(len(tables.labels)), [], Validation(**validation))
    labels = pool.labels_of(None)
    finder = Finder(tables, Scope(pool.rows, labels.labelled, labels.rows, labels.timeline), others)
    finder.relate_all()
    used = {name for other in finder.used for name in other.files}
    finder.found.unused = [name for name in names if name not in used]
    for other, reason in finder.refusals.items():
        if other not in finder.used:
            finder.found.decisions.append(f"Left out: {reason}")
    return finder.found


@dataclass
class Finder:
    main: Tables
    scope: Scope  # Its rows grow with each lookup, whose columns may be the keys of a second hop.
    others: list[OtherTable]
    found: SideTables = field(default_factory=SideTables)
    used: set[OtherTable] = field(default_factory=set)
    known_matches: dict[tuple[OtherTable, int], list[keys.Match]] = field(default_factory=dict)
    refusals: dict[OtherTable, str] = field(default_factory=dict)

    def relate_all(self) -> None:
        events: list[Events] = []
        for _ in range(HOPS):
            # All of a hop's keys are found first, so that the nearest route to a table wins.
            rows = self.scope.pooled
            for other, matches in [(other, self.matches(other)) for other in self.remaining()]:
                with self.left_out_if_unfit(other):
                    events += self.try_lookups(other, matches, rows)
        links = {}
        for other in self.remaining():
            matches = self.matches(other)
            if ends := keys.link_ends(other, matches):
                links[other] = ends
            if not ends or len(other.rows.columns) > 3:
                options = keys.event_keys(matches, self.main.schema.columns)
                events += [Events(other, pairs) for pairs in options]
        parents = list(events)
        for other in self.remaining():
            if other not in links and all(other is not parent.other for parent in parents):
                with self.left_out_if_unfit(other):
                    children = (Events.under(parent, other) for parent in parents)
                    events += islice(filter(None, children), 1)
        budget = min(MAX_AGGREGATES, MAX_AGGREGATED_CELLS // len(self.scope.pooled))
        for each in events:
            with self.left_out_if_unfit(each.other):
                self.add_events(each, max(budget // len(events), MIN_AGGREGATES))
        for other, (key, names) in links.items():
            self.add_links(other, key, names)

    @contextmanager
    def left_out_if_unfit(self, other: OtherTable) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.refusals[other] = str(error)

    def remaining(self) -> list[OtherTable]:
        return [other for other in self.others if other not in self.used]

    def matches(self, other: OtherTable) -> list[keys.Match]:
        rows, schema = self.scope.pooled, self.main.schema
        if (key := (other, len(rows.columns))) not in self.known_matches:
            self.known_matches[key] = keys.find_matches(rows, other, schema.ids, schema.columns)
        return self.known_matches[key]

    def is_target(self, name: str) -> bool:
        return any(plain(name) == plain(target.name) for target in self.main.schema.targets)

    def fitted(self, arguments: Arguments, table: SideTable) -> Join:
        """The step as it will run. What it finds out about time is added to `arguments`."""
        join = Join(**arguments)
        join.fit_to(table, self.scope)
        if (row_time := join.timing_.row) and not join.known_rows(table, self.scope).any():
            if may_date_a_row(row_time) and row_time in self.main.schema.columns:
                raise UserError(
                    f"{table.name} is all dated after the rows' '{row_time}'. If it is known in "
                    "advance, add a join with `before: false`."
                )
            arguments["before"] = False
            return self.fitted(arguments, table)
        if join.sums_up and row_time:
            arguments.update(time=join.timing_.table, before=row_time)
        return join

    def try_lookups(
        self, other: OtherTable, matches: list[keys.Match], rows: pd.DataFrame
    ) -> list[Events]:
        """Returns the table as events too, if one row of each key leaves much of it out."""
        options = list(keys.lookup_keys(rows, self.scope.labelled, other, matches))
        own = self.main.schema.columns
        if any(match.is_entity and match.is_by_name and match.ours in own for match in matches):
            options = [pairs for pairs in options if not pairs.keys().isdisjoint(own)]
        # The home team and the away team are looked up in the same table.
        alike = [each for each in options if list(each.values()) == list(options[0].values())]
        for pairs in alike[: keys.MAX_KEY_COLUMNS]:
            wanted = columns.worth_looking_up(other, pairs, self.scope, self.is_target)
            if wanted is None:
                return []
            if wanted:
                self.add_lookup(other, pairs, wanted, "_".join(pairs) if len(alike) > 1 else "")
            self.used.add(other)
        by_entity = any(
            {match.ours: match.theirs} in alike[:1] for match in matches if match.is_entity
        )
        is_loose = by_entity and other.uniqueness(list(alike[0].values())) < keys.MIN_UNIQUE
        return [Events(other, alike[0])] if is_loose else []

    def add_lookup(
        self, other: OtherTable, pairs: dict[str, str], wanted: list[str], role: str
    ) -> None:
        rows, arguments, names = self.scope.pooled, other.arguments(pairs), list(pairs.values())
        if len(wanted) + len(pairs) < len(other.rows.columns):
            arguments["columns"] = wanted
        if other.rows[names + wanted].drop_duplicates().duplicated(names).any():
            arguments["keep"] = "last"
        if role or not set(map(plain, wanted)).isdisjoint(
            map(plain, self.main.train.columns.union(rows.columns))
        ):
            arguments["prefix"] = f"{role or other.title}_"
        table = SideTable(other.name, other.rows)
        join = self.fitted(arguments, table)
        new = join.new_columns(table, rows, self.scope.timeline)
        self.scope.pooled = rows = added(rows, new, join.prefix, other.name)
        for name in new:
            columns.describe(self.found, rows[join.prefix + name].iloc[: self.scope.labelled])
        self.accept([other], {"join": arguments}, f"looked up by {listing(pairs)}")

    def add_events(self, events: Events, most: int) -> None:
        events.look_up_all(self.others, self.is_target)
        other, table = events.other, events.table
        is_first = not any(prefix.startswith(f"{other.title}_") for prefix in self.found.aggregates)
        is_free = not any(name.startswith(f"{other.title}_") for name in self.scope.pooled)
        prefix = "_".join(
            [other.title] if is_first and is_free else [other.title, "by", *events.pairs]
        )
        arguments = other.arguments(events.pairs)
        arguments.update(prefix=f"{prefix}_", aggregates="auto")
        if most < Join.most:
            arguments["most"] = most
        if events.lookups:
            arguments["lookups"] = list(events.lookups.values())
        join = self.fitted(arguments, table)
        # Earlier labels are history. Undated ones might be the rows' own.
        if join.timing_.row is None and any(map(self.is_target, join.columns_)):
            arguments["columns"] = [name for name in join.columns_ if not self.is_target(name)]
            join = self.fitted(arguments, table)
        if is_first:
            bags = columns.worth_bagging(other, events.parent_key, join, table, self.scope)
            texts = columns.worth_concatenating(other, join, table, self.scope)
            arguments |= {key: names for key, names in [("bags", bags), ("texts", texts)] if names}
            join = self.fitted(arguments, table)
        columns.describe_summaries(self.found, join, table)
        how = [f"summed up by {listing(events.pairs)}"]
        how += [f"with {each.name}" for each in events.lookups]
        how += [f"from before each row's {join.timing_.row}"] if join.timing_.row else []
        self.accept([other, *events.lookups], {"join": arguments}, ", ".join(how))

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
        self.used.update(used)
        self.found.steps.append((step, " ".join(f"{used[0].name}: {how}.".split())))
        self.found.decisions.append(f"Side table {used[0].name}: {how}")
