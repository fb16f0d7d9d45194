"""The step that thins out many generated columns, such as a join's aggregates."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.core.names import Names
from leadline.data.columns import is_number, pick
from leadline.features.step import Labels, LabelStep, Step

MAX_CELLS = 6_000_000
MAX_TARGETS = 4
ROUNDS = 100
# Random thresholds and few columns a tree give alike columns a fair share of the gain.
BOOSTER: dict[str, Any] = {
    "learning_rate": 0.1,
    "num_leaves": 8,
    "feature_fraction": 0.3,
    "extra_trees": True,
    "max_bin": 31,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass
class SelectByGain(LabelStep):
    """Of the numeric ones among `columns`, keep the `k` that a quick booster gains most from.

    It sees the other numeric columns too, so one that only repeats those is dropped.
    """

    columns: Names
    k: Annotated[int, Ge(1)] = 50

    def for_dry_run(self) -> Step:
        return replace(self, k=np.iinfo(np.int32).max)

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        candidates = [name for name in pick(rows, self.columns) if is_number(rows[name])]
        self.dropped_: list[str] = []
        if len(candidates) > self.k:
            gains = self.gains(rows.select_dtypes("number"), labels)[candidates]
            self.dropped_ = list(gains.sort_values(ascending=False, kind="stable").index[self.k :])
        return self.transform(rows)

    def gains(self, numbers: pd.DataFrame, labels: Labels) -> pd.Series:
        import lightgbm

        shuffled = np.random.default_rng(0).permutation(len(labels.rows))
        chosen = np.sort(shuffled[: MAX_CELLS // numbers.shape[1] + 1])
        table = lightgbm.Dataset(numbers.iloc[labels.rows[chosen]].to_numpy(), params=BOOSTER)
        targets = sorted(labels.outcomes().values(), key=lambda target: -target.mean())
        total = np.zeros(numbers.shape[1])
        for target in targets[:MAX_TARGETS]:
            # Ranks put targets on one scale, and keep a few huge values from deciding.
            table.set_label(pd.Series(target[chosen]).rank(pct=True).to_numpy())
            total += lightgbm.train(BOOSTER, table, ROUNDS).feature_importance("gain")
        return pd.Series(total, numbers.columns)

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.drop(columns=self.dropped_)
