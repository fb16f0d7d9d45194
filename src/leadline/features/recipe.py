"""Fitting a recipe's steps to the pooled table, once where possible and by fold where not."""

import copy
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Schema, Tables
from leadline.config.validation import Validation
from leadline.core.errors import UserError
from leadline.core.names import as_list, plain
from leadline.data.columns import is_date, standardised
from leadline.features.step import FittedStep, Labels, LabelStep, Scope, Step, varies_by_fold
from leadline.features.steps.outside import AddRows
from leadline.features.steps.selection import Select
from leadline.metrics.target import Target
from leadline.validation.folds import Folds, Split

# Far enough inside float32, which the tree libraries use, for sums not to overflow.
LARGEST = 1e30


@dataclass
class Pool:
    """Train's rows, then any extra ones, then test's."""

    rows: pd.DataFrame
    labels: pd.DataFrame
    targets: list[Target]
    folds: Folds
    extra_peers: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))

    @classmethod
    def gather(
        cls, tables: Tables, folds: Folds, steps: list[Step], validation: Validation | None = None
    ) -> Self:
        frames, labels, peers = [tables.train], [tables.labels], np.empty(0, np.intp)
        for step in steps:
            if isinstance(step, AddRows):
                rows, their_labels, their_peers = step.read(tables, validation)
                frames.append(rows)
                labels.append(their_labels)
                peers = np.append(peers, their_peers)
        pooled = stack(tables.schema, [*frames, tables.test])
        every_label = pd.concat(labels, ignore_index=True)
        return cls(pooled, every_label, tables.schema.targets, folds.with_extra_rows(peers), peers)

    def fit(self, step: Step, rows: pd.DataFrame, split: Split | None) -> pd.DataFrame:
        """Fit a step for one part, and return the table as it leaves it."""
        training = self.folds.training_rows(split)
        if isinstance(step, LabelStep):
            values = self.labels[[target.name for target in self.targets]].to_numpy()[training]
            return step.fit_transform(rows, Labels(training, values, self.targets, self.folds))
        if isinstance(step, FittedStep):
            step.fit_within(Scope(rows, len(self.labels), training))
        return step.transform(rows)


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
    def of(cls, steps: list[Step], schema: Schema, fold_column: str | None = None) -> Self:
        first = next((i for i, step in enumerate(steps) if varies_by_fold(step)), len(steps))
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
        rows = pool.rows
        for step in self.shared:
            rows = pool.fit(step, rows, None)
        return rows

    def fit_part(
        self, pool: Pool, rows: pd.DataFrame, split: Split | None
    ) -> tuple[list[Step], pd.DataFrame]:
        steps = copy.deepcopy(self.by_fold)
        for step in steps:
            rows = pool.fit(step, rows, split)
        return steps, rows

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


def transform(steps: list[Step], rows: pd.DataFrame) -> pd.DataFrame:
    for step in steps:
        rows = step.transform(rows)
    return rows
