"""CatBoost, with native categories."""

import inspect
from collections.abc import Collection
from typing import Any, ClassVar

import catboost
import numpy as np
import pandas as pd
from catboost.utils import get_gpu_device_count

from leadline.config.models import Estimator, Range
from leadline.core.errors import UserError
from leadline.models.encoding import Encoder
from leadline.models.kinds.booster import Booster
from leadline.models.learner import Cost, Encoded, LearnerConfig, Space, Stop, no_cuda

NOT_PASSED = {"self", "cat_features", "early_stopping_rounds", "task_type", "thread_count"}
# CatBoost refuses an argument under two names, so these take the name that our defaults have.
SYNONYMS = {
    **dict.fromkeys(["n_estimators", "num_boost_round", "num_trees"], "iterations"),
    "eta": "learning_rate",
    "objective": "loss_function",
    "random_state": "random_seed",
}


class CatBoost(Booster):
    size_argument = "iterations"
    holds_smaller_fits = True
    # Left alone, CatBoost picks the last three by the number of iterations.
    defaults: ClassVar[dict[str, Any]] = {
        "iterations": 500,
        "learning_rate": 0.06,
        "leaf_estimation_iterations": 1,
        "max_ctr_complexity": 2,
    }
    space: ClassVar[Space] = {
        "depth": Range(low=3, high=8),
        "learning_rate": Range(low=0.02, high=0.2, log=True),
        "l2_leaf_reg": Range(low=0.5, high=30.0, log=True),
        "random_strength": Range(low=0.1, high=10.0, log=True),
    }

    def __init__(self, spec: Estimator, config: LearnerConfig) -> None:
        super().__init__(spec, config)
        self.params = {SYNONYMS.get(name, name): value for name, value in self.params.items()}

    def arguments(self) -> Collection[str]:
        kind = catboost.CatBoostClassifier if self.config.classes else catboost.CatBoostRegressor
        return sorted(set(inspect.signature(kind.__init__).parameters) - NOT_PASSED)

    def cost(self, rows: int, columns: int) -> Cost:
        usual = super().cost(rows, columns)
        return Cost(3 * usual.fit, usual.row / 4)

    def check_device(self) -> None:
        if not get_gpu_device_count():
            raise UserError(no_cuda("CatBoost"))

    def pool(self, x: np.ndarray, y: Any = None, weights: Any = None, margins: Any = None) -> Any:
        table = pd.DataFrame(x, copy=False)
        for column in self.categories:
            table[column] = np.nan_to_num(x[:, column], nan=-1).astype(np.int32)
        return catboost.Pool(
            table, y, self.categories, weight=weights, baseline=margins, thread_count=1
        )

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        self.categories = np.flatnonzero(encoder.is_category).tolist()
        loss = {"classes": "Logloss", "squared": "RMSE", "absolute": "MAE"}[self.config.objective]
        ours = {
            "loss_function": "MultiClass" if self.config.classes > 2 else loss,
            "random_seed": self.config.seed,
            "task_type": "GPU" if self.spec.device == "cuda" else "CPU",
            "thread_count": self.config.threads,
            "allow_writing_files": False,
        }
        kind = catboost.CatBoostClassifier if self.config.classes else catboost.CatBoostRegressor
        self.model = kind(**ours | self.params).fit(
            self.pool(*rows[:4]),
            eval_set=self.pool(*stop.held_out[:4]) if stop else None,
            early_stopping_rounds=stop.patience if stop else None,
            verbose=False,
        )
        if stop:
            self.best_size = self.model.tree_count_
            self.curves = {"held out": list(self.model.evals_result_["validation"].values())[-1]}

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        options = {"ntree_end": size or 0, "thread_count": self.config.threads}
        if not self.config.classes:
            return self.model.predict(self.pool(x), **options)
        return self.model.predict_proba(self.pool(x), **options)[:, -self.config.width :]
