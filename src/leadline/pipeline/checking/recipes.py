"""A dry run of each recipe, on a few rows."""

import json
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from leadline.artifacts.tables import Tables
from leadline.config.messages import explain
from leadline.config.recipes import StepSpec
from leadline.config.validation import Validation
from leadline.core.errors import UserError
from leadline.core.layout import LIBRARY
from leadline.features.recipe import Pool, Recipe
from leadline.features.registry import arguments_of, build_step
from leadline.features.step import Step
from leadline.features.steps.custom import Custom, CustomHistoryStep, CustomTransformer
from leadline.validation.folds import Folds

DRY_RUN_CELLS = 500_000


@contextmanager
def at(place: str, step: object = None) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"params.yaml, {place}: {error}") from error
    except Exception as error:
        if not isinstance(step, Custom | CustomTransformer | CustomHistoryStep):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            f
            for f in frames
            if "site-packages" not in f.filename and str(LIBRARY) not in f.filename
        ]
        frame = (own or frames)[-1]
        raise UserError(
            f"params.yaml, {place} failed with {type(error).__name__}: {error}\n"
            f"at {frame.filename}, line {frame.lineno}: {frame.line}"
        ) from error


def checked_step(place: str, spec: StepSpec) -> Step:
    with at(place):
        kind, arguments = arguments_of(spec)
    try:
        # As strict JSON, since the step gets its arguments just as they are typed.
        TypeAdapter(kind).validate_json(json.dumps(arguments), strict=True)
    except ValidationError as error:
        raise UserError(explain(error, arguments, f"params.yaml, {place}")) from error
    with at(place):
        return build_step(spec)


def dry_run(
    name: str, placed: list[tuple[str, StepSpec]], tables: Tables, validation: Validation | None
) -> list[str]:
    """Returns the columns that the recipe gives."""
    steps = [checked_step(place, spec) for place, spec in placed]
    few = thinned(tables)
    try:
        return run_steps(name, placed, steps, few, validation)
    except UserError:
        if len(few.train) + len(few.test) == len(tables.train) + len(tables.test):
            raise
    # The few rows may merely lack a rare value, and so the column that a step makes of it.
    return run_steps(name, placed, steps, tables, validation)


def run_steps(
    name: str,
    placed: list[tuple[str, StepSpec]],
    steps: list[Step],
    tables: Tables,
    validation: Validation | None,
) -> list[str]:
    with at(f"recipes.{name}"):
        pool = Pool.gather(tables, Folds.single(len(tables.labels)), steps, validation)
    rows = pool.rows
    for (place, _), step in zip(placed, steps, strict=True):
        with at(place, step):
            rows = pool.fit(step.for_dry_run(), rows, None)
    with at(f"recipes.{name}"):
        return list(Recipe.of(steps, tables.schema).finish(rows))


def thinned(tables: Tables) -> Tables:
    def thin(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.iloc[:: len(frame) * len(tables.schema.columns) // DRY_RUN_CELLS + 1]

    return replace(
        tables, train=thin(tables.train), test=thin(tables.test), labels=thin(tables.labels)
    )
