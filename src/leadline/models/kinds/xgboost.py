"""XGBoost, with native categories."""

import inspect
import json
import warnings
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np
import xgboost

from leadline.config.models import Estimator, Range
from leadline.core.errors import UserError
from leadline.models.encoding import Encoder
from leadline.models.kinds.booster import Booster
from leadline.models.learner import Encoded, LearnerConfig, Space, Stop, no_cuda

# The scikit-learn wrapper's arguments that leadline's own settings stand in for.
NOT_PASSED = {
    *("callbacks", "device", "early_stopping_rounds", "enable_categorical", "feature_types"),
    *("feature_weights", "importance_type", "kwargs", "missing", "n_jobs"),
}
NATIVE_NAMES = {"alpha", "eta", "lambda", "huber_slope", "quantile_alpha", "tweedie_variance_power"}


class XGBoost(Booster):
    size_argument = "n_estimators"
    defaults: ClassVar[dict[str, Any]] = {"n_estimators": 100}
    space: ClassVar[Space] = {
        "max_depth": Range(low=2, high=10),
        "learning_rate": Range(low=0.02, high=0.2, log=True),
        "min_child_weight": Range(low=0.5, high=50.0, log=True),
        "subsample": Range(low=0.6, high=1.0),
        "colsample_bytree": Range(low=0.3, high=1.0),
        "reg_lambda": Range(low=0.1, high=50.0, log=True),
    }

    def __init__(self, spec: Estimator, config: LearnerConfig) -> None:
        super().__init__(spec, config)
        self.holds_smaller_fits = self.params.get("booster", "gbtree") == "gbtree"

    def arguments(self) -> Collection[str]:
        return sorted(
            set(inspect.signature(xgboost.XGBModel).parameters) - NOT_PASSED | NATIVE_NAMES
        )

    def check_device(self) -> None:
        # Without a device XGBoost only warns, and trains on the CPU.
        with warnings.catch_warnings(action="ignore"):
            rows = xgboost.DMatrix(np.zeros((2, 1)), [0, 1])
            config = json.loads(xgboost.train({"device": "cuda"}, rows, 1).save_config())
        if not config["learner"]["generic_param"]["device"].startswith("cuda"):
            raise UserError(no_cuda("XGBoost"))

    def objective(self) -> dict[str, Any]:
        if self.config.classes > 2:
            return {"objective": "multi:softprob", "num_class": self.config.classes}
        names = {"classes": "binary:logistic", "absolute": "reg:absoluteerror"}
        return {"objective": names.get(self.config.objective, "reg:squarederror")}

    def matrix(self, x: np.ndarray, y: Any = None, weights: Any = None, margins: Any = None) -> Any:
        return xgboost.DMatrix(
            x, y, weight=weights, base_margin=margins, feature_types=self.types, nthread=1
        )

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        self.types = ["c" if is_category else "q" for is_category in encoder.is_category]
        params = self.objective() | {"random_state": self.config.seed} | self.params
        if rows.margins is not None:
            params["base_score"] = (
                0.5  # Even odds, or it would predict with an intercept of its own.
            )
        rounds, history = params.pop("n_estimators"), dict[str, Any]()
        self.booster = xgboost.train(
            params | {"device": self.spec.device, "nthread": 1},
            self.matrix(*rows[:4]),
            rounds,
            evals=[(self.matrix(*stop.held_out[:4]), "held")] if stop else [],
            early_stopping_rounds=stop.patience if stop else None,
            evals_result=history,
            verbose_eval=False,
        )
        # Prediction runs on the CPU, so that the saved model needs no GPU.
        self.booster.set_param({"device": "cpu"})
        if stop:
            self.best_size = self.booster.best_iteration + 1
            self.curves = {"held out": list(history["held"].values())[-1]}

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        rounds = (0, size or self.best_size or 0)
        return self.booster.predict(self.matrix(x), iteration_range=rounds)
