"""Making many features, and keeping the few that help."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Annotated, Any

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.data.columns import is_number, with_columns
from leadline.features.probe import MIN_ROWS, Probe, sampled, usable
from leadline.features.step import Labels, LabelStep, Step, fit_step
from leadline.features.steps.grouped import Aggregate, Count
from leadline.features.steps.outcomes import TargetEncode
from leadline.validation.timeline import Timeline

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
}
GROUPING_COLUMNS = 5
BUILT_UPON = 3
JUDGING_SPLITS = 3


@dataclass
class Arithmetic(Step):
    """Each of `pairs` is a column, an operation and a column, which may be an earlier result."""

    pairs: dict[str, tuple[str, str, str]]

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        new: dict[str, np.ndarray] = {}
        with np.errstate(all="ignore"):
            for name, (left, sign, right) in self.pairs.items():
                sides = (
                    new[side] if side in new else rows[side].to_numpy() for side in (left, right)
                )
                new[name] = OPERATIONS[sign](*sides)
        return with_columns(rows, new)


def arithmetic(pairs: Any) -> dict[str, tuple[str, str, str]]:
    return {f"({a} {sign} {b})": (a, sign, b) for a, b in pairs for sign in OPERATIONS}


@dataclass
class Generate(LabelStep):
    """Try sums, differences, products and ratios of the `top` columns, with group means, counts
    and target-encoded crosses. Keep the `most` that a quick booster uses most, and only if they
    lower its loss on training rows that it has not seen.
    """

    top: Annotated[int, Ge(0)] = 8
    most: Annotated[int, Ge(1)] = 12

    def for_dry_run(self) -> Step:
        return replace(self, top=0)

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        self.steps_: list[Step] = []
        self.kept_: list[str] = []
        if self.top and len(labels.rows) >= MIN_ROWS:
            table, their_labels = sampled(rows, labels)
            if splits := list(islice(their_labels.inner_splits(), JUDGING_SPLITS)):
                self.choose(table, their_labels, Probe(their_labels, splits))
        grown = rows
        for step in self.steps_:
            grown = fit_step(step, grown, labels)
        return grown[[*rows, *self.kept_]]

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.apply(rows, None)

    def apply(self, rows: pd.DataFrame, timeline: Timeline | None) -> pd.DataFrame:
        grown = rows
        for step in self.steps_:
            grown = step.apply(grown, timeline)
        return grown[[*rows, *self.kept_]]

    def choose(self, rows: pd.DataFrame, labels: Labels, probe: Probe) -> None:
        ranked = list(probe(usable(rows))[1].index)
        base, distinct = ranked[: 4 * self.top], rows[ranked].nunique()
        numbers = [n for n in ranked if is_number(rows[n]) and distinct[n] > 2][: self.top]
        keys = [n for n in ranked if not is_number(rows[n]) or distinct[n] <= 24][:GROUPING_COLUMNS]
        crosses: list[Any] = [list(pair) for pair in combinations(keys, 2)]
        groupers = [
            *(Aggregate(name, key) for name, key in product(numbers[:3], keys[:3]) if name != key),
            *(Count([group]) for group in [*keys, *crosses[:3]]),
            *(TargetEncode([cross]) for cross in crosses),
        ]
        pairs = arithmetic(combinations(numbers, 2))
        makers: dict[str, Step] = {}
        grown = Arithmetic(pairs).transform(
            rows[base + [n for n in numbers + keys if n not in base]]
        )
        for step in groupers:
            before, grown = set(grown), fit_step(step, grown, labels)
            makers |= {name: step for name in grown if name not in before}
        best = [name for name in probe(grown)[1].index if name not in rows][: self.most]

        # A second round builds on the best, and so finds a total of three or a ratio to a sum.
        leaders = [name for name in best if name in pairs][:BUILT_UPON]
        deeper = arithmetic((a, b) for a in leaders for b in numbers if b not in pairs[a])
        grown = Arithmetic(deeper).transform(grown)
        ranked = list(probe(grown[base + best + list(deeper)])[1].index)
        best = [name for name in ranked if name not in rows][: self.most]
        gains = (
            probe(grown[base], fold)[0] - probe(grown[base + best], fold)[0]
            for fold in range(len(probe.splits))
        )
        if sum(gains) <= 0:
            return
        needed = {*best, *(deeper[name][0] for name in best if name in deeper)}
        self.kept_ = best
        self.steps_ = [Arithmetic({n: pair for n, pair in (pairs | deeper).items() if n in needed})]
        self.steps_ += [step for step in groupers if any(makers.get(n) is step for n in best)]
