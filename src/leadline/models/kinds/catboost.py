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
from leadline.models.kinds.booster import Booster, Objectives
from leadline.models.learner import Cost, Encoded, LearnerConfig, Space, Stop, no_cuda

# Arguments that leadline's own settings stand in for.
NOT_PASSED = {
    *("self", "cat_features", "task_type", "thread_count"),
    *("early_stopping_rounds", "od_pval", "od_type", "od_wait", "use_best_model"),
}
OBJECTIVES = Objectives(
    "loss_function",
    {
        "binary": "Logloss",
        "multiclass": "MultiClass",
        "squared": "RMSE",
        "absolute": "MAE",
        "poisson": "Poisson",
        "quantile": "Quantile",
    },
    log_loss="Logloss|CrossEntropy|MultiClass",
    binary="Focal:.*",
    multiclass="MultiClassOneVsAll",
    regression="(RMSE|RMSPE|MAP?E|Quantile|Expectile|Huber|Lq|LogCosh|Poisson|Tweedie)(:.*)?",
)
# CatBoost codes a category by how often its labels pass each of some borders. With its one border,
# the median, a shop that sells a little above it looks the same as one that sells ten times more.
TARGET_BORDERS = 7


class CatBoost(Booster):
    objectives = OBJECTIVES
    size_argument = "iterations"
    holds_smaller_fits = True
    cells_per_thread = 50_000
    # Left alone, CatBoost picks the last three by the number of iterations.
    defaults: ClassVar[dict[str, Any]] = {
        "iterations": 500,
        "learning_rate": 0.06,
        "leaf_estimation_iterations": 1,
        "max_ctr_complexity": 2,
    }
    aliases: ClassVar[dict[str, str]] = {
        **dict.fromkeys(["n_estimators", "num_boost_round", "num_trees"], "iterations"),
        **dict.fromkeys(["random_state", "seed"], "random_seed"),
        "eta": "learning_rate",
        "objective": "loss_function",
        "class_weights": "class_weight",
        "max_depth": "depth",
        "reg_lambda": "l2_leaf_reg",
        "colsample_bylevel": "rsm",
    }
    space: ClassVar[Space] = {
        "depth": Range(low=3, high=8),
        "learning_rate": Range(low=0.02, high=0.2, log=True),
        "l2_leaf_reg": Range(low=0.5, high=30.0, log=True),
        "random_strength": Range(low=0.1, high=10.0, log=True),
    }

    def __init__(self, spec: Estimator, config: LearnerConfig) -> None:
        super().__init__(spec, config)
        # Its Poisson fit starts from a rate of 1, whatever the labels are.
        self.needs_standard_labels = config.objective == "poisson"

    def estimator_class(self) -> Any:
        return catboost.CatBoostClassifier if self.config.classes else catboost.CatBoostRegressor

    def own_arguments(self) -> set[str]:
        idle = {"class_names", "classes_count", "logging_level", "metric_period"}
        return super().own_arguments() | idle

    def arguments(self) -> Collection[str]:
        native = inspect.signature(self.estimator_class().__init__).parameters.keys() - NOT_PASSED
        return sorted({*native, "seed", *self.own_arguments()})

    def cost(self, rows: int, columns: int) -> Cost:
        usual = super().cost(rows, columns)
        return Cost(3 * usual.fit, usual.row / 4)

    def check_device(self) -> None:
        if not get_gpu_device_count():
            raise UserError(no_cuda("CatBoost"))

    def pool(self, x: np.ndarray, y: Any = None, weights: Any = None, margins: Any = None) -> Any:
        table = pd.DataFrame(x, columns=self.names, copy=False)
        for name in self.categories:
            table[name] = table[name].fillna(-1).astype(np.int32)
        return catboost.Pool(
            table,
            y,
            self.categories,
            weight=weights,
            baseline=margins,
            thread_count=self.config.threads,
        )

    def boost(
        self, params: dict[str, Any], rows: Encoded, encoder: Encoder, stop: Stop | None
    ) -> None:
        self.names, self.categories = encoder.names, list(encoder.levels)
        ours = {
            "random_seed": self.config.seed,
            "task_type": "GPU" if self.spec.device == "cuda" else "CPU",
            "thread_count": self.config.threads,
            "allow_writing_files": False,
        }
        if not self.config.classes:
            ours["ctr_target_border_count"] = TARGET_BORDERS
        if self.spec.device == "cuda":
            # There it cannot sample columns, and samples rows only under this bootstrap.
            params.pop("rsm", None)
            ours |= {"bootstrap_type": "Bernoulli"} if "subsample" in params else {}
        if params["loss_function"] == "Quantile":
            params["loss_function"] += f":alpha={self.config.quantile}"
        self.model = self.estimator_class()(**ours | params).fit(
            self.pool(*rows[:4]),
            eval_set=self.pool(*stop.held_out[:4]) if stop else None,
            early_stopping_rounds=stop.patience if stop else None,
            verbose=False,
        )
        if stop:
            self.best_size = self.model.tree_count_
            history = self.model.evals_result_["validation"]
            *_, (self.loss_name, self.curves["held out"]) = history.items()

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        options = {"ntree_end": size or 0, "thread_count": self.config.threads}
        if not self.config.classes:
            return self.model.predict(self.pool(x), **options)
        return self.model.predict_proba(self.pool(x), **options)[:, -self.config.width :]
