"""The user's own function or transformer as a step."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.core.errors import UserError, suggest
from leadline.core.imports import import_object
from leadline.core.names import Names
from leadline.data.columns import pick, with_columns
from leadline.features.lookahead import without_lookahead
from leadline.features.past import require_time
from leadline.features.step import FitOn, FittedStep, Labels, LabelStep, Step
from leadline.features.steps.lags import Lags
from leadline.validation.timeline import Timeline


@dataclass
class Custom(Step):
    """A function from a table to a table, or a class with `fit` and `transform`.

    With `columns`, it gets only those, and what it returns is added to the table. With `history`,
    a function also gets that many of each row's latest known labels.
    """

    use: str
    params: dict[str, Any] = field(default_factory=dict)
    columns: Names | None = None
    labels: bool = False
    fit_on: FitOn | None = None
    history: Annotated[int, Ge(1)] | None = None
    files: Names | None = None  # Read by the plan, so that editing them reruns the recipe.
    looks_across_rows = True

    def specialise(self) -> Step:
        """The sort of step that the imported object makes."""
        own = import_object(self.use)
        self.check_arguments(own)
        if not inspect.isclass(own):
            if self.labels or self.fit_on:
                raise UserError("a function is not fitted. Use a class with `fit` and `transform`.")
            return CustomHistoryStep(self) if self.history else self
        if self.history:
            raise UserError("only a function can ask for `history`. Use one, or remove it.")
        if self.labels and self.fit_on not in (None, "fold"):
            raise UserError("a step that reads labels is fitted in each fold. Remove `fit_on`.")
        return (
            CustomLabelStep(self)
            if self.labels
            else CustomFitted(self, fit_on=self.fit_on or "fold")
        )

    def check_arguments(self, own: Callable[..., Any]) -> None:
        known = inspect.signature(own).parameters
        asked = {*self.params, "history"} if self.history else set(self.params)
        takes_any = any(argument.kind is argument.VAR_KEYWORD for argument in known.values())
        if not takes_any and (wrong := min(asked - set(known), default=None)):
            raise UserError(f"{self.use} has no argument '{wrong}'. {suggest(wrong, known)}")

    def given(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.copy(deep=False) if self.columns is None else rows[pick(rows, self.columns)]

    def changed(self, change: Callable[[pd.DataFrame], Any], rows: pd.DataFrame) -> pd.DataFrame:
        result = change(self.given(rows))
        if hasattr(result, "toarray"):
            result = result.toarray()
        if isinstance(result, np.ndarray) and len(result) == len(rows):
            prefix = f"{self.use.rpartition('.')[2].lower()}_"
            added = pd.DataFrame(result, rows.index).add_prefix(prefix)
            return with_columns(rows, dict(added.items()))
        is_table = isinstance(result, pd.DataFrame)
        if not is_table or not result.index.sort_values().equals(rows.index):
            raise UserError(f"{self.use} must return a DataFrame with the rows that it was given.")
        if was_reordered(rows, result):
            raise UserError(f"{self.use} reorders the rows. Keep their order, or their index.")
        kept = rows[[]] if self.columns is None else rows
        return with_columns(kept, {str(name): values for name, values in result.items()})

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.changed(lambda given: import_object(self.use)(given, **self.params), rows)

    def transform_at(self, rows: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
        return without_lookahead(self.transform, rows, timeline.moments, self.use)


def was_reordered(rows: pd.DataFrame, result: pd.DataFrame) -> bool:
    """After a sort or a merge that resets the index, features would meet other rows' labels."""

    def in_order(values: pd.Series) -> pd.Series:
        return values.sort_values(ignore_index=True)

    shared = [name for name in result if name in rows]
    changed = [name for name in shared if not result[name].reindex(rows.index).equals(rows[name])]
    moved = [name for name in changed if in_order(result[name]).equals(in_order(rows[name]))]
    return len(moved) > 1 or len(moved) == len(shared) == 1


@dataclass
class CustomTransformer(Step):
    """What the steps that fit the user's class share."""

    custom: Custom
    looks_across_rows = True

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.custom.changed(self.transformer_.transform, rows)

    def transform_at(self, rows: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
        return without_lookahead(self.transform, rows, timeline.moments, self.custom.use)

    def learn(self, rows: pd.DataFrame, labels: np.ndarray | None) -> Self:
        self.transformer_ = import_object(self.custom.use)(**self.custom.params)
        if getattr(self.transformer_, "random_state", 0) is None:
            self.transformer_.random_state = 0
        self.transformer_.fit(self.custom.given(rows), labels)
        return self


@dataclass
class CustomFitted(CustomTransformer, FittedStep):
    def fit(self, rows: pd.DataFrame) -> Self:
        return self.learn(rows, None)


@dataclass
class CustomLabelStep(CustomTransformer, LabelStep):
    """Each training row is transformed by a copy that was fitted without it: in time, before it."""

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        values = labels.values[:, 0] if len(labels.targets) == 1 else labels.values
        training = rows.iloc[labels.rows]
        whole = self.learn(training, values).apply(rows, labels.timeline)
        pieces = [whole.drop(index=labels.rows)]
        for fit_on, held_out in labels.inner_splits():
            inner = replace(self).learn(training.iloc[fit_on], values[fit_on])
            given = training.iloc[held_out]
            piece = inner.apply(given, labels.timeline and labels.timeline.take(given.index))
            # A selector may keep other columns in an inner fold than in the whole.
            pieces.append(with_columns(given, dict(piece.items())).reindex(columns=whole.columns))
        # The earliest rows have no past, so what the class adds or changes is missing there.
        untouched = {n: rows[n] for n in whole if n in rows and whole[n].equals(rows[n])}
        return with_columns(pd.concat(pieces).reindex(rows.index), untouched)


@dataclass
class CustomHistoryStep(LabelStep):
    """Calls the function with `history`, a table of each row's lags of the target."""

    custom: Custom
    needs_origins = True

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        lags = Lags(list(range(1, (self.custom.history or 1) + 1))).fit_transform(rows[[]], labels)

        def transform(given: pd.DataFrame) -> pd.DataFrame:
            params = self.custom.params | {"history": lags.loc[given.index]}
            return replace(self.custom, params=params).transform(given)

        moments = require_time(labels.timeline).moments
        return without_lookahead(transform, rows, moments, self.custom.use)
