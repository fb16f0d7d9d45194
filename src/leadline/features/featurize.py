"""A recipe's features for every split, each distinct column held once."""

import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.artifacts.features import Features
from leadline.artifacts.tables import Tables
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.files import write_bytes
from leadline.core.parallel.local import Demand
from leadline.core.parallel.progress import tracked
from leadline.core.parallel.workers import start_workers
from leadline.core.stage import Plan
from leadline.features.recipe import Pool, Recipe
from leadline.features.registry import build_step
from leadline.validation.folds import FULL_REFIT, Folds, Split

# What a fold's steps are taken to need, since they say nothing of it.
COPIES_OF_THE_TABLE, NEW_COLUMNS = 3, 40


@dataclass
class Featurizing:
    recipe: Recipe
    pool: Pool
    shared: pd.DataFrame


def featurize(plan: Plan, tables: Tables, folds: Folds) -> tuple[Features, Recipe]:
    steps = [build_step(spec) for spec in plan["recipe"]]
    pool = Pool.gather(
        tables, folds, steps, plan["validation"] and Validation(**plan["validation"])
    )
    for summary in filter(None, (getattr(step, "summary_", None) for step in steps)):
        print(summary)
    recipe = Recipe.of(steps, tables.schema, plan["fold_column"], in_time=bool(pool.timeline))
    job = Featurizing(recipe, pool, recipe.fit_shared(pool))
    extra_labels = pool.labels.iloc[len(tables.labels) :]
    features = Features({}, {}, len(tables.labels), extra_labels, pool.extra_peers)
    if not recipe.by_fold:
        whole = recipe.finish(job.shared)
        features.columns = {split_name: list(whole) for split_name in folds.by_name}
        features.own = {FULL_REFIT: whole}
        return features, recipe

    fitted = {}
    memory = COPIES_OF_THE_TABLE * 8 * len(job.shared) * (job.shared.shape[1] + NEW_COLUMNS)
    with start_workers(job, plan, Demand(len(folds.by_name), memory)) as workers:
        results = tracked(
            workers.map(fit_split, folds.by_name.values()), "folds", len(folds.by_name)
        )
        for split_name, (pickled, names, changed) in zip(folds.by_name, results, strict=True):
            fitted[split_name] = pickle.loads(pickled)
            columns = {name: (changed if name in changed else job.shared)[name] for name in names}
            table = pd.DataFrame(columns, copy=False)
            features.columns[split_name] = names
            features.own[split_name] = differing(
                table, features.own.get(FULL_REFIT, pd.DataFrame())
            )
    recipe.fitted = fitted
    return features, recipe


def fit_split(job: Featurizing, split: Split | None) -> tuple[bytes, list[str], pd.DataFrame]:
    steps, rows = job.recipe.fit_split(job.pool, job.shared, split)
    table = job.recipe.finish(rows)
    return pickle.dumps(steps), list(table), differing(table, job.shared)


def differing(table: pd.DataFrame, base: pd.DataFrame) -> pd.DataFrame:
    return table[[name for name in table if name not in base or not same(table[name], base[name])]]


def same(first: pd.Series, second: pd.Series) -> bool:
    # A column that no step touched is still the same memory, which spares reading it.
    untouched = first.dtype == second.dtype == np.float64 and (
        first.to_numpy().__array_interface__ == second.to_numpy().__array_interface__
    )
    return untouched or first.equals(second)


def save_recipe(name: str, recipe: Recipe) -> None:
    write_bytes(layout.FITTED_STEPS / f"{name}.pkl", pickle.dumps(recipe))


def load_recipe(name: str) -> Recipe:
    return pickle.loads((layout.FITTED_STEPS / f"{name}.pkl").read_bytes())
