"""Sampling the tables, and running the steps that the report's settings name."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables, read_schema, read_train_column
from leadline.config.report import Exploring
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.files import read_json
from leadline.core.names import as_list
from leadline.core.stage import Plan
from leadline.data.columns import is_date, with_columns
from leadline.features.recipe import LARGEST, Pool, Recipe, for_models
from leadline.features.step import Step
from leadline.features.steps.selection import SelectBest
from leadline.pipeline.checking.recipes import at, checked_step
from leadline.report.data.dataset import Dataset
from leadline.report.data.shown_target import ShownTarget
from leadline.report.sampling import read_at, sample_positions
from leadline.validation.folds import Folds

MAX_ROWS = 50_000
MIN_ROWS = 1_000
MAX_CELLS = 2_000_000
Placed = list[tuple[str, Step]]


def gather(plan: Plan) -> Dataset:
    digest = read_json(layout.DIGEST)
    validation = Validation(**plan["validation"]) if plan["validation"] else None
    tables = sampled_tables(digest["rows"], validation)
    recipe, own = (
        [(place, checked_step(place, spec)) for place, spec in plan[key]]
        for key in ("recipe", "own")
    )
    one_fold = Folds.single(len(tables.labels))
    with at("report"):
        pool = Pool.gather(tables, one_fold, [step for _, step in recipe + own], validation)

    def without_extra_rows(rows: pd.DataFrame) -> pd.DataFrame:
        extra = rows.index[len(tables.labels) : len(pool.labels)]
        return rows.drop(index=extra).reset_index(drop=True) if len(extra) else rows

    features, unselected, made = None, list[str](), dict[str, pd.Series]()
    if plan["settings"].get("recipe"):
        rows, unselected, made = run_recipe(pool, recipe)
        with at("report.recipe"):
            finished = Recipe.of([step for _, step in recipe], tables.schema).finish(rows)
        features = without_extra_rows(finished)
    table = with_columns(pool.rows, made) if made else pool.rows
    for place, step in own:
        with at(place, step):
            table = pool.fit(step, table, None)

    bounded = {name: v if is_date(v) else for_models(v) for name, v in table.items()}
    hidden = {*Recipe.of([], tables.schema).hidden, *made}
    hidden |= {name for name, about in digest["columns"].items() if about["type"] == "text"}
    # The quantiles of a column are targets with the same labels.
    shown = {t.column if t.quantile and t.column else t.name: t for t in tables.schema.targets}
    return Dataset(
        Exploring(**plan["settings"]),
        digest,
        [
            ShownTarget(
                replace(target, name=name),
                tables.labels[target.name].to_numpy().clip(-LARGEST, LARGEST),
            )
            for name, target in shown.items()
        ],
        without_extra_rows(pd.DataFrame(bounded, table.index, copy=False)),
        [name for name in table if name not in hidden],
        features,
        unselected,
    )


def sampled_tables(rows: dict[str, int], validation: Validation | None) -> Tables:
    schema = read_schema()
    columns = list(schema.columns)
    limit = int(np.clip(MAX_CELLS // max(len(columns), 1), MIN_ROWS, MAX_ROWS))
    train, test = (sample_positions(rows[side], limit) for side in ("train", "test"))
    frames = read_at("train", train, columns), read_at("test", test, columns)
    if validation:
        for name in chain(*map(as_list, (validation.column, validation.series, validation.within))):
            column = read_train_column(name, "validation")
            frames[0][column.name] = column.iloc[train].reset_index(drop=True)
    return Tables(schema, *frames, pd.DataFrame(), pd.DataFrame(), read_at("labels", train))


def run_recipe(pool: Pool, steps: Placed) -> tuple[pd.DataFrame, list[str], dict[str, pd.Series]]:
    """The features, those of them that selection drops, and every column made on the way."""
    rows, made = pool.rows, dict[str, pd.Series]()
    dropped = dict[str, pd.Series]()
    for place, step in steps:
        with at(place, step):
            before, rows = rows, pool.fit(step, rows, None)
        made |= {name: rows[name] for name in rows if name not in pool.rows}
        if isinstance(step, SelectBest):
            dropped |= {name: before[name] for name in step.weakest_}
    return with_columns(rows, dropped) if dropped else rows, list(dropped), made
