"""Fitting a recipe's steps to the pooled table, once where possible and by fold where not."""

import copy
from dataclasses import dataclass, field
from typing import Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Schema, Tables
from leadline.config.validation import Validation
from leadline.core.errors import UserError
from leadline.core.names import as_list, plain
from leadline.data.columns import is_date, standardised
from leadline.features.step import Labels, LabelStep, Step, fit_step, varies_by_fold
from leadline.features.steps.selection import Select
from leadline.metrics.target import Target
from leadline.validation.folds import Folds, Split
from leadline.validation.timeline import Timeline

# Far enough inside float32, which the tree libraries use, for sums not to overflow.
LARGEST = 1e30


@runtime_checkable
class RowSource(Protocol):
    def read(
        self, tables: Tables, validation: Validation | None, start: int
    ) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
        """More rows to train on, their labels, and their peers (see `Folds.with_extra_rows`)."""


@dataclass
class Pool:
    """Train's rows, then any extra ones, then test's."""

    rows: pd.DataFrame
    labels: pd.DataFrame
    targets: list[Target]
    folds: Folds
    extra_peers: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    timeline: Timeline | None = None

    @classmethod
    def gather(
        cls, tables: Tables, folds: Folds, steps: list[Step], validation: Validation | None = None
    ) -> Self:
        frames, labels, peers = [tables.train], [tables.labels], np.empty(0, np.intp)
        ties = validation if validation and validation.ties_rows else None
        for step in steps:
            if isinstance(step, RowSource):
                rows, their_labels, their_peers = step.read(tables, ties, sum(map(len, frames)))
                frames.append(rows)
                labels.append(their_labels)
                peers = np.append(peers, their_peers)
        frames.append(tables.test)
        every_label, timeline = pd.concat(labels, ignore_index=True), None
        if ties and ties.scheme == "time":
            # Test may lack these columns, and then steps never see them.
            keys = set(
                map(plain, [ties.column or "", *as_list(ties.series), *as_list(ties.within)])
            )
            dated = pd.concat([frame[[n for n in frame if plain(n) in keys]] for frame in frames])
            timeline = Timeline.of(ties, dated, len(tables.labels))
        pooled, targets = stack(tables.schema, frames), tables.schema.targets
        return cls(pooled, every_label, targets, folds.with_extra_rows(peers), peers, timeline)

    def labels_of(self, split: Split | None) -> Labels:
        training = self.folds.training_rows(split)
        values = self.labels[[target.name for target in self.targets]].to_numpy()[training]
        timeline = self.timeline and self.timeline.known_from(training)
        return Labels(training, values, self.targets, self.folds, timeline, len(self.labels))

    def fit(self, step: Step, rows: pd.DataFrame, split: Split | None) -> pd.DataFrame:
        return fit_step(step, rows, self.labels_of(split))


def stack(schema: Schema, frames: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat([frame[list(schema.columns)] for frame in frames], ignore_index=True)
    columns = {name: standardised(values) for name, values in rows.items()}
    return pd.DataFrame(columns, rows.index, copy=False)


@dataclass
class Recipe:
    """`shared` steps are fitted once. `by_fold` starts at the first step that cannot be."""

    shared: list[Step]
    by_fold: list[Step]
    hidden: list[str]  # Columns that steps may use but models never get.
    fitted: dict[str, list[Step]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        steps: list[Step],
        schema: Schema,
        fold_column: str | None = None,
        in_time: bool = False,
    ) -> Self:
        first = next((i for i, s in enumerate(steps) if varies_by_fold(s, in_time)), len(steps))
        selected = [n for step in steps if isinstance(step, Select) for n in as_list(step.columns)]
        # An id of several columns, such as a place and a week, describes its row.
        lone_ids = [
            n for n in schema.ids if len(schema.ids) == 1 and schema.columns.get(n) != "date"
        ]
        unwanted = set(map(plain, lone_ids + as_list(fold_column))) - set(map(plain, selected))
        return cls(
            steps[:first], steps[first:], [n for n in schema.columns if plain(n) in unwanted]
        )

    def fit_shared(self, pool: Pool) -> pd.DataFrame:
        return fit_steps(self.shared, pool.rows, pool.labels_of(None))

    def fit_split(
        self, pool: Pool, rows: pd.DataFrame, split: Split | None
    ) -> tuple[list[Step], pd.DataFrame]:
        steps = copy.deepcopy(self.by_fold)
        return steps, fit_steps(steps, rows, pool.labels_of(split))

    @property
    def steps(self) -> list[Step]:
        return self.shared + self.by_fold

    @property
    def made(self) -> list[list[str]]:
        """By step, the columns that it added in any fold."""
        copies = [*zip(self.shared), *zip(*self.fitted.values(), strict=True)]
        return [list(dict.fromkeys(name for step in own for name in step.made_)) for own in copies]

    def finish(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The table as models get it: numbers and text."""
        columns = {name: for_models(rows[name]) for name in rows if name not in self.hidden}
        if not columns:
            raise UserError("the recipe leaves no column for the models. Select at least one.")
        return pd.DataFrame(columns, copy=False)


def for_models(values: pd.Series) -> pd.Series:
    if is_date(values):
        return (values - pd.Timestamp(0, tz=values.dt.tz)) / pd.Timedelta(days=1)
    if values.dtype == np.float64 and (np.abs(values.to_numpy()) > LARGEST).any():
        return values.clip(-LARGEST, LARGEST)
    return values


def fit_steps(steps: list[Step], rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    for step in steps:
        before, rows = rows.columns, fit_step(step, rows, labels)
        step.made_ = rows.columns.difference(before, sort=False).tolist()
    return rows


def replay(steps: list[Step], rows: pd.DataFrame, labels: Labels | None) -> pd.DataFrame:
    """Apply fitted steps to new rows. With `labels`, the rows are a whole pool's."""
    for position, step in enumerate(steps, 1):
        is_watched = any(each.looks_across_rows for each in steps[position:])
        if labels and isinstance(step, LabelStep) and (is_watched or step.needs_origins):
            # It reads the labels' history, or a later step reads its out-of-fold values.
            rows = step.fit_transform(rows, labels)
        else:
            rows = step.apply(rows, labels.timeline if labels else None)
    return rows
