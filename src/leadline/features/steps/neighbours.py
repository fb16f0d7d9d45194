"""Steps that describe a row by the rows that a table of links ties it to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from leadline.core.names import Names
from leadline.data.columns import as_text, column_of, is_number, pick
from leadline.features.relational.event_log import EventLog
from leadline.features.relational.keys import refuse_poor_matches
from leadline.features.relational.links import Graph, Pairs
from leadline.features.relational.side_table import Source, added
from leadline.features.relational.summaries import concatenated
from leadline.features.relational.time_columns import TimeColumn
from leadline.features.relational.timing import Timing
from leadline.features.step import FittedStep, Labels, LabelStep, Scope
from leadline.validation.timeline import Timeline

MAX_NEIGHBOURS_TEXTS = 20


@dataclass
class Linked:
    """`by` is the rows' key, and `ends` the two columns of the links that hold such keys."""

    path: Names
    by: str
    ends: list[str] | None = None
    hops: Literal[1, 2] = 2
    prefix: str = ""
    time: TimeColumn = None
    before: TimeColumn = None

    def fit_links(self, rows: pd.DataFrame, labelled: int, timeline: Timeline | None) -> None:
        table, self.key_ = Source(path=self.path).load(), str(column_of(rows, self.by).name)
        self.timing_ = Timing.find(rows, table.rows, timeline, [], self.time, self.before)
        self.timing_.note_where_table_stops(timeline, labelled)
        graph = self.graph(rows)
        refuse_poor_matches(graph.index, rows, labelled, table.name)
        self.limits_ = graph.limits(graph.index.of_rows(rows), self.hops)

    def graph(self, rows: pd.DataFrame) -> Graph:
        return Graph(Source(path=self.path).load(), self.ends, rows, self.key_, self.timing_)

    def neighbours(
        self, graph: Graph, rows: pd.DataFrame, timeline: Timeline | None
    ) -> Iterator[tuple[str, Pairs]]:
        """The pairs of each hop, with the word that its features' names hold."""
        found = graph.hops(
            graph.index.of_rows(rows), self.timing_.cutoffs(rows, timeline), self.limits_
        )
        return zip(["neighbours", "second_neighbours"], found, strict=False)


@dataclass
class Neighbours(Linked, FittedStep):
    """Add the number of a row's neighbours, and their mean in each of `columns`.

    Text is concatenated instead, from the nearest neighbours. In time, later rows don't count.
    """

    columns: Names | None = None
    fit_on: str = field(default="pooled", init=False)  # type: ignore[assignment]

    looks_across_rows = True

    @property
    def follows_time(self) -> bool:
        return True

    @property
    def needs_origins(self) -> bool:  # type: ignore[override]
        return self.time is not False

    def fit_within(self, scope: Scope) -> Self:
        self.fit_links(scope.pooled, scope.labelled, scope.timeline)
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.apply(rows, None)

    def apply(self, rows: pd.DataFrame, timeline: Timeline | None) -> pd.DataFrame:
        graph, names = self.graph(rows), pick(rows, self.columns or [])
        moments = timeline.moments if timeline else np.zeros(len(rows))
        known = EventLog(graph.index.of_rows(rows), moments)
        numbers = {name: rows[name].to_numpy() for name in names if is_number(rows[name])}
        new: dict[str, object] = {}
        for word, pairs in self.neighbours(graph, rows, timeline):
            spans = known.up_to(pairs.nodes, moments[pairs.rows])
            new[word] = pairs.totals()
            new |= {f"{name}_{word}": mean for name, mean in pairs.means(known, spans, numbers)}
            if word == "neighbours":
                ranks = np.arange(len(pairs.rows)) - np.searchsorted(pairs.rows, pairs.rows)
                is_used = (spans.sizes > 0) & (ranks < MAX_NEIGHBOURS_TEXTS)
                latest, sizes = known.order[spans.ends[is_used] - 1], pairs.totals(is_used)
                for name in (name for name in names if name not in numbers):
                    texts = as_text(rows[name]).fillna("").iloc[latest]
                    new[f"{name}_{word}"] = concatenated(texts.array, sizes.astype(np.int64))
        return added(rows, new, self.prefix, "the neighbours' features")


@dataclass
class NeighbourOutcome(Linked, LabelStep):
    """Add the mean label of a row's neighbours among the training rows, and how many those are.

    It is missing where there are none. In time, they are those known at the row's origin.
    """

    holds_training_rows = True

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        timeline = labels.timeline
        self.fit_links(rows, labels.labelled, timeline)
        self.keys_, self.targets_ = rows[[self.key_]].iloc[labels.rows], labels.outcomes()
        self.moments_ = timeline.moments[labels.rows] if timeline else np.zeros(len(labels.rows))
        return self.apply(rows, timeline)

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.apply(rows, None)

    def apply(self, rows: pd.DataFrame, timeline: Timeline | None) -> pd.DataFrame:
        graph, origins = self.graph(rows), timeline.origins if timeline else np.zeros(len(rows))
        known = EventLog(graph.index.of_rows(self.keys_), self.moments_)
        new: dict[str, object] = {}
        for word, pairs in self.neighbours(graph, rows, timeline):
            spans = known.up_to(pairs.nodes, origins[pairs.rows])
            means = pairs.means(known, spans, self.targets_)
            new |= {f"{word}_target{suffix}": mean for suffix, mean in means}
            new[f"{word}_known"] = pairs.totals(spans.sizes)
        return added(rows, new, self.prefix, "the neighbours' labels")
