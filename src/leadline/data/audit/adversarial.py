"""Adversarial validation: whether a model can tell train from test, and by which columns."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.data.audit.sampling import as_ranks, sample_rows

LOWEST_AUC = 0.65
# How many standard errors above chance the AUC must be, so that small tables raise no alarm.
MIN_STANDARD_ERRORS = 4
MIN_ROWS = 20
MAX_NAMED = 5
MAX_TRIED = 150


@dataclass
class Shift:
    auc: float
    columns: list[str]  # The most predictive first. Empty if the AUC is too low to report.


def find_shift(tables: Tables, names: list[str]) -> Shift | None:
    """None if there are too few rows, or no columns."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import roc_auc_score

    random = np.random.default_rng(0)
    sides = [
        table[names].iloc[sample_rows(len(table), len(names), random)]
        for table in (tables.train, tables.test)
    ]
    smaller = min(map(len, sides))
    if not names or smaller < MIN_ROWS:
        return None
    sides = [side.head(3 * smaller) for side in sides]
    order = random.permutation(sum(map(len, sides)))
    pooled = pd.concat(sides).iloc[order]
    is_test = order >= len(sides[0])
    ranks = np.column_stack([as_ranks(pooled[name]) for name in names]).astype(np.float32)

    fitted, scored = order % 2 == 0, order % 2 == 1
    tried = min(math.ceil(0.4 * len(names)), MAX_TRIED)
    forest = RandomForestClassifier(
        10, max_depth=6, min_samples_leaf=5, max_features=tried, random_state=0
    ).fit(ranks[fitted], is_test[fitted])
    auc = float(roc_auc_score(is_test[scored], forest.predict_proba(ranks[scored])[:, 1]))
    # The standard error of the Mann-Whitney statistic when nothing differs.
    error = np.sqrt((1 / is_test[scored].sum() + 1 / (~is_test[scored]).sum()) / 12)
    if auc < max(LOWEST_AUC, 0.5 + MIN_STANDARD_ERRORS * error):
        return Shift(auc, [])
    weights = forest.feature_importances_
    predictive = np.argsort(-weights, kind="stable")[:MAX_NAMED]
    return Shift(auc, [names[at] for at in predictive if weights[at] >= weights.max() / 3])
