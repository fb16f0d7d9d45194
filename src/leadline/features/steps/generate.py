"""Making many features, and keeping the few that help."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Annotated, Any

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.data.columns import is_number, is_text, with_columns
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
MAX_CELLS = 400_000
MAX_ROWS = 12_000
MIN_ROWS = 100
GROUPING_COLUMNS = 5
BUILT_UPON = 3
JUDGING_SPLITS = 3
PROBE: dict[str, Any] = {
    "learning_rate": 0.15,
    "num_leaves": 12,
    "max_bin": 127,
    "feature_fraction": 0.5,
    "verbosity": -1,
    "num_threads": 1,
    "force_col_wise": True,
}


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

    def choose(self, rows: pd.DataFrame, labels: Labels, probe: "Probe") -> None:
        usable = [name for name in rows if is_number(rows[name]) or is_text(rows[name].dtype)]
        ranked = probe(rows[usable])[1]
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
        best = [name for name in probe(grown)[1] if name not in rows][: self.most]

        # A second round builds on the best, and so finds a total of three or a ratio to a sum.
        leaders = [name for name in best if name in pairs][:BUILT_UPON]
        deeper = arithmetic((a, b) for a in leaders for b in numbers if b not in pairs[a])
        grown = Arithmetic(deeper).transform(grown)
        ranked = probe(grown[base + best + list(deeper)])[1]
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


def sampled(rows: pd.DataFrame, labels: Labels) -> tuple[pd.DataFrame, Labels]:
    """Some of the training rows, as a table of their own."""
    count = min(MAX_ROWS, max(MAX_CELLS // rows.shape[1], 10 * MIN_ROWS))
    chosen = np.sort(np.random.default_rng(0).permutation(len(labels.rows))[:count])
    positions = labels.rows[chosen]
    return rows.iloc[positions].reset_index(drop=True), replace(
        labels,
        rows=np.arange(len(chosen)),
        values=labels.values[chosen],
        folds=labels.folds.take(positions),
        timeline=labels.timeline and labels.timeline.take(positions),
    )


@dataclass
class Probe:
    """A quick booster on the first target."""

    labels: Labels
    splits: list[tuple[np.ndarray, np.ndarray]]

    def __call__(self, table: pd.DataFrame, fold: int = 0) -> tuple[float, list[str]]:
        """Its loss on an inner fold, and the columns that it used, by their gain."""
        import lightgbm

        target, truth = self.labels.targets[0], self.labels.values[:, 0]
        params = PROBE | {"objective": "l2"}
        if target.classifies:
            # Beyond a few classes, the rest count as one.
            common = np.argsort(-np.bincount(truth.astype(np.intp)), kind="stable")[:4]
            truth = pd.Index(common).get_indexer(truth) % 5 if target.width > 4 else truth
            many = {"objective": "multiclass", "num_class": min(target.width, 5)}
            params |= many if target.width > 1 else {"objective": "binary"}
        is_category = [not is_number(dtype) for dtype in table.dtypes]
        columns = [
            pd.factorize(v)[0] if c else v
            for (_, v), c in zip(table.items(), is_category, strict=True)
        ]
        x, (fit_on, held_out) = np.column_stack(columns), self.splits[fold]
        categories = np.flatnonzero(is_category).tolist()
        training = lightgbm.Dataset(x[fit_on], truth[fit_on], categorical_feature=categories)
        booster = lightgbm.train(
            params,
            training,
            num_boost_round=120 // min(target.width, 3),
            valid_sets=[training.create_valid(x[held_out], truth[held_out])],
            callbacks=[lightgbm.early_stopping(10, verbose=False)],
        )
        gains = pd.Series(booster.feature_importance("gain"), table.columns)
        [loss] = booster.best_score["valid_0"].values()
        return loss, list(gains[gains > 0].sort_values(ascending=False, kind="stable").index)
