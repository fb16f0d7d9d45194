"""A quick booster on a sample of the training rows, by which steps judge columns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from leadline.data.columns import is_number, is_text
from leadline.features.step import Labels

MAX_CELLS = 400_000
MAX_ROWS = 12_000
MIN_ROWS = 100
PROBE: dict[str, Any] = {
    "learning_rate": 0.15,
    "num_leaves": 12,
    "max_bin": 127,
    "feature_fraction": 0.5,
    "verbosity": -1,
    "num_threads": 1,
    "force_col_wise": True,
}


def usable(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[[name for name in rows if is_number(rows[name]) or is_text(rows[name].dtype)]]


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

    def __call__(self, table: pd.DataFrame, fold: int = 0) -> tuple[float, pd.Series]:
        """Its loss on an inner fold, and the gain of each column that it used, highest first."""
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
        return loss, gains[gains > 0].sort_values(ascending=False, kind="stable")
