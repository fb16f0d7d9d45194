"""A table of links between rows, as each row's neighbours."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.core.errors import UserError, listing
from leadline.data.columns import pick
from leadline.features.relational.event_log import EventLog, Running, Spans, per_row
from leadline.features.relational.keys import KeyIndex
from leadline.features.relational.reading import stack_column
from leadline.features.relational.side_table import SideTable
from leadline.features.relational.timing import Timing

MAX_PAIRS = 20_000_000  # Of a row and a neighbour, for each hop. Past it, the latest links count.


@dataclass
class Pairs:
    """Each row with each of its neighbours, by row."""

    rows: np.ndarray
    nodes: np.ndarray
    count: int  # Of rows, those with no neighbour included.

    def totals(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.rows, values, self.count)

    def means(
        self, known: EventLog, spans: Spans, columns: Mapping[str, np.ndarray]
    ) -> Iterator[tuple[str, np.ndarray]]:
        """`spans` holds, for each pair, the neighbour's rows that may be used."""
        for name, values in columns.items():
            running = Running(known, values[known.order])
            filled = running.filled(spans)
            yield name, per_row(self.totals(running.sum(filled, filled)), self.totals(filled.sizes))


class Graph:
    """Links run both ways, count once, and never lead a row to its own key."""

    def __init__(
        self, table: SideTable, ends: list[str] | None, rows: pd.DataFrame, by: str, timing: Timing
    ) -> None:
        names = list(table.rows)[:2] if ends is None else pick(table.rows, ends)
        if len(names) != 2:
            raise UserError(
                f"`ends` must name the two columns of {table.name} that hold keys, out of "
                f"{listing(table.rows)}."
            )
        both = stack_column([table.rows[name] for name in names])
        self.index = KeyIndex.of({by: by}, rows, pd.DataFrame({by: both}))
        starts = self.index.of_table
        stops, moments = np.roll(starts, len(table.rows)), np.tile(table.known_at(timing), 2)
        by_time = np.argsort(moments, kind="stable")
        links = (starts.astype(np.int64) * (len(starts) + 1) + stops)[by_time]
        is_repeat = np.zeros(len(starts), bool)
        is_repeat[by_time] = pd.Series(links).duplicated()
        unusable = is_repeat | (stops < 0) | (starts == stops)
        self.log = EventLog(np.where(unusable, -1, starts), moments)
        self.stops = stops[self.log.order]

    def hops(self, nodes: np.ndarray, cutoffs: np.ndarray, limits: list[int]) -> Iterator[Pairs]:
        """Neighbours one link away, then two. A limit is the most links followed from a node."""
        pairs = Pairs(np.arange(len(nodes)), nodes, len(nodes))
        for limit in limits:
            spans = self.log.up_to(pairs.nodes, cutoffs[pairs.rows]).last(limit)
            rows, reached = np.repeat(pairs.rows, spans.sizes), self.stops[spans.positions()]
            is_other = reached != nodes[rows]
            pairs = Pairs(rows[is_other], reached[is_other], len(nodes))
            yield pairs

    def limits(self, nodes: np.ndarray, hops: int) -> list[int]:
        """As many links as fit within MAX_PAIRS."""
        limits: list[int] = []
        always = np.full(len(nodes), np.inf)
        for _ in range(hops):
            reached = [nodes, *(pairs.nodes for pairs in self.hops(nodes, always, limits))][-1]
            sizes = self.log.up_to(reached, np.full(len(reached), np.inf)).sizes
            limit = MAX_PAIRS
            while limit > 1 and sizes.clip(max=limit).sum() > MAX_PAIRS:
                limit = min(limit, sizes.max()) // 2
            limits.append(int(limit))
        return limits
