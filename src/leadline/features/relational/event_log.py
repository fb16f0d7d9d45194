"""Statistics of a group's rows up to a moment, in time linear in the table's size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd


@dataclass
class Spans:
    """For each question, a range of a log's rows that lies within one group."""

    starts: np.ndarray
    ends: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return self.ends - self.starts

    def first(self) -> "Spans":
        return Spans(self.starts, np.minimum(self.starts + 1, self.ends))

    def last(self, count: int) -> "Spans":
        return Spans(np.maximum(self.starts, self.ends - count), self.ends)

    def positions(self) -> np.ndarray:
        """Every range's rows in turn."""
        sizes = self.sizes
        return np.repeat(self.ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())


class EventLog:
    """A table's rows by group, then by time. Those with group -1 or no time are left out."""

    def __init__(self, groups: np.ndarray, moments: np.ndarray) -> None:
        usable = np.flatnonzero((groups >= 0) & ~np.isnan(moments)).astype(np.int32)
        self.order = sorted_by([*digits_of(moments), groups], usable)
        self.moments, sizes = moments[self.order], np.bincount(groups[usable])
        self.groups = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.edges = np.append(0, np.cumsum(sizes))

    def up_to(self, groups: np.ndarray, cutoffs: np.ndarray) -> Spans:
        """Each group's rows up to and at its cutoff. A missing cutoff has none."""
        known = np.where(groups < 0, len(self.edges), groups)
        starts, high = self.edges.take(known, mode="clip"), self.edges.take(known + 1, mode="clip")
        # A binary search within each group, all at once.
        low, open_ = starts.copy(), np.flatnonzero(starts < high)
        while len(open_):
            middle = (low[open_] + high[open_]) // 2
            is_past = self.moments[middle] <= cutoffs[open_]
            low[open_[is_past]], high[open_[~is_past]] = middle[is_past] + 1, middle[~is_past]
            open_ = open_[low[open_] < high[open_]]
        return Spans(starts, low)

    def intervals(self) -> np.ndarray:
        """The time from each row back to the one before it in its group."""
        follows = np.diff(self.groups, prepend=-1) == 0
        return np.where(follows, np.diff(self.moments, prepend=np.nan), np.nan)


def digits_of(moments: np.ndarray) -> list[np.ndarray]:
    """32-bit digits, the lower first, that sort as the numbers do. Constant ones are left out."""
    bits = (moments + 0.0).view(np.int64)
    bits ^= (bits >> 63) | np.int64(-(2**63))
    digits = bits.astype("<i8", copy=False).view("<u4").reshape(-1, 2).T
    return [digit for digit in digits if (digit != digit[:1]).any()]


def sorted_by(digits: list[np.ndarray], order: np.ndarray) -> np.ndarray:
    """As `np.lexsort`, but several times as fast: NumPy sorts values far quicker than positions."""
    places = np.arange(len(order), dtype=np.uint32)
    packed = np.empty((len(order), 2), "<u4")
    for digit in digits:
        packed[:, 0], packed[:, 1] = places, digit[order]
        packed.view("<u8").sort(axis=0)
        order = order[packed[:, 0]]
    return order


class Running:
    """Running statistics of one column's filled cells.

    They start afresh in each group, so that not even a rounding error depends on a later row.
    """

    def __init__(self, log: EventLog, values: np.ndarray) -> None:
        """`values` are in the log's order."""
        self.values, self.groups = values, log.groups
        self.filled_before = None
        if (is_blank := np.isnan(self.values)).any():
            self.filled_before = counts_before(~is_blank)
            self.values, self.groups = self.values[~is_blank], self.groups[~is_blank]

    def filled(self, spans: Spans) -> Spans:
        """The same ranges among the filled cells. The other methods take these."""
        before = self.filled_before
        return spans if before is None else Spans(before[spans.starts], before[spans.ends])

    def by_group(self, values: np.ndarray) -> "pd.api.typing.SeriesGroupBy":
        return pd.Series(values, copy=False).groupby(self.grouper, observed=False)

    @cached_property
    def grouper(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.groups, range(self.groups.max(initial=0) + 1))

    @cached_property
    def sums(self) -> np.ndarray:
        return self.by_group(self.values).cumsum().to_numpy()

    def sum(self, past: Spans, recent: Spans) -> np.ndarray:
        """Over `recent`, which is the end of `past` or all of it."""
        earlier = Spans(past.starts, recent.starts)
        return at_end(self.sums, past, 0.0) - at_end(self.sums, earlier, 0.0)

    def mean(self, past: Spans, recent: Spans) -> np.ndarray:
        return per_row(self.sum(past, recent), recent.sizes)

    def first(self, past: Spans) -> np.ndarray:
        return at_end(self.values, past.first())

    def last(self, past: Spans) -> np.ndarray:
        return at_end(self.values, past)

    def min(self, past: Spans) -> np.ndarray:
        return self.extreme(past, np.minimum, "cummin")

    def max(self, past: Spans) -> np.ndarray:
        return self.extreme(past, np.maximum, "cummax")

    def extreme(self, past: Spans, of_two: np.ufunc, running: str) -> np.ndarray:
        """The stretches between the ranges' edges are reduced first, which is far quicker."""
        edges, places = np.unique(np.append(past.starts, past.ends), return_inverse=True)
        edges = edges[edges < len(self.values)]
        stretches = pd.Series(of_two.reduceat(self.values, edges)).groupby(self.groups[edges])
        return at_end(stretches.transform(running).to_numpy(), Spans(*np.split(places, 2)))

    def median(self, past: Spans) -> np.ndarray:
        return at_end(self.by_group(self.values).expanding().median().to_numpy(), past)

    def std(self, past: Spans) -> np.ndarray:
        # Measured from the group's first value, large numbers keep their small spread.
        firsts = np.flatnonzero(np.diff(self.groups, prepend=np.int32(-1)))
        shifted = np.repeat(self.values[firsts], np.diff(firsts, append=len(self.values)))
        shifted -= self.values
        sums = at_end(self.by_group(shifted).cumsum().to_numpy(), past)
        squares = at_end(self.by_group(np.square(shifted, shifted)).cumsum().to_numpy(), past)
        return np.sqrt(per_row(squares - per_row(sums**2, past.sizes), past.sizes - 1).clip(0))

    def nunique(self, past: Spans) -> np.ndarray:
        codes, count = pd.factorize(self.values)[0], max(len(self.values), 1)
        # By value and then by position, so a group's rows of one value lie side by side.
        codes, positions = np.divmod(np.sort(codes * count + np.arange(len(codes))), count)
        is_new = np.ones(len(codes), bool)
        is_new[positions[1:]] = (np.diff(codes) != 0) | (np.diff(self.groups[positions]) != 0)
        return count_true(is_new, past)


def at_end(running: np.ndarray, spans: Spans, if_empty: float = np.nan) -> np.ndarray:
    found, has_rows = np.full(len(spans.ends), if_empty), spans.sizes > 0
    found[has_rows] = running[spans.ends[has_rows] - 1]
    return found


def counts_before(flags: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(flags) + 1, np.int32)
    np.cumsum(flags, out=counts[1:], dtype=np.int32)
    return counts


def count_true(flags: np.ndarray, spans: Spans) -> np.ndarray:
    counts = counts_before(flags)
    return counts[spans.ends] - counts[spans.starts]


def per_row(totals: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return totals / np.where(sizes > 0, sizes, np.nan)
