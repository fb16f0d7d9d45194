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
from leadline.models.kinds.booster import Booster, Objectives
from leadline.models.learner import USE_CUDA, Encoded, LearnerConfig, Space, Stop, no_cuda

# The scikit-learn wrapper's arguments that leadline's own settings stand in for.
NOT_PASSED = {
    *("callbacks", "device", "early_stopping_rounds", "feature_types"),
    *("feature_weights", "kwargs", "missing", "n_jobs"),
}
NATIVE_NAMES = {
    *("huber_slope", "quantile_alpha", "tweedie_variance_power", "updater", "max_cached_hist_node"),
    *("rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type"),
    *("feature_selector", "top_k", "seed_per_iteration", "disable_default_eval_metric"),
}
OBJECTIVES = Objectives(
    "objective",
    {
        "binary": "binary:logistic",
        "multiclass": "multi:softprob",
        "squared": "reg:squarederror",
        "absolute": "reg:absoluteerror",
        "poisson": "count:poisson",
        "quantile": "reg:quantileerror",
    },
    log_loss="binary:logistic|binary:logitraw|reg:logistic|multi:softmax|multi:softprob",
    regression="reg:.*|count:poisson|binary:logistic",
)


class XGBoost(Booster):
    objectives = OBJECTIVES
    size_argument = "n_estimators"
    defaults: ClassVar[dict[str, Any]] = {"n_estimators": 100}
    aliases: ClassVar[dict[str, str]] = {
        **dict.fromkeys(["num_boost_round", "num_round", "nrounds"], "n_estimators"),
        "alpha": "reg_alpha",
        "lambda": "reg_lambda",
        "eta": "learning_rate",
        "min_split_loss": "gamma",
        "seed": "random_state",
    }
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

    def own_arguments(self) -> set[str]:
        return super().own_arguments() | {"enable_categorical", "use_label_encoder"}

    def arguments(self) -> Collection[str]:
        wrapped = inspect.signature(xgboost.XGBModel).parameters.keys() - NOT_PASSED
        return sorted({*wrapped, *NATIVE_NAMES, *self.aliases, *self.own_arguments()})

    def check_device(self) -> None:
        # Without a device XGBoost only warns, and trains on the CPU.
        with warnings.catch_warnings(action="ignore"):
            rows = xgboost.DMatrix(np.zeros((2, 1)), [0, 1])
            config = json.loads(xgboost.train({"device": "cuda"}, rows, 1).save_config())
        if not config["learner"]["generic_param"]["device"].startswith("cuda"):
            raise UserError(
                no_cuda("XGBoost") + " If pip lists xgboost-cpu, run: "
                "pip uninstall -y xgboost-cpu && pip install -c constraints.txt xgboost"
            )

    def matrix(self, x: np.ndarray, y: Any = None, weights: Any = None, margins: Any = None) -> Any:
        return xgboost.DMatrix(
            x, y, weight=weights, base_margin=margins, feature_types=self.types, nthread=1
        )

    def boost(
        self, params: dict[str, Any], rows: Encoded, encoder: Encoder, stop: Stop | None
    ) -> None:
        self.types = ["c" if is_category else "q" for is_category in encoder.is_category]
        params.setdefault("random_state", self.config.seed)
        if self.config.classes > 2:
            params["num_class"] = self.config.classes
        if params["objective"] == "reg:quantileerror":
            params.setdefault("quantile_alpha", self.config.quantile)
        if rows.margins is not None:
            # Even odds, or it would predict with an intercept of its own.
            params["base_score"] = 0.5
        if params.get("tree_method") == "gpu_hist":
            raise UserError("XGBoost no longer has the tree_method 'gpu_hist'. " + USE_CUDA)
        # XGBoost would take a list for several settings of the argument.
        if isinstance(signs := params.get("monotone_constraints"), list):
            params["monotone_constraints"] = tuple(signs)
        if isinstance(groups := params.get("interaction_constraints"), list):
            params["interaction_constraints"] = str(self.interaction_constraints(groups, encoder))
        rounds, history = params.pop("n_estimators"), dict[str, Any]()
        self.booster = xgboost.train(
            # Its sums are split by thread, so their number could change a tree.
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
            *_, (self.loss_name, self.curves["held out"]) = history["held"].items()

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        rounds = (0, size or self.best_size or 0)
        return self.booster.predict(self.matrix(x), iteration_range=rounds)
