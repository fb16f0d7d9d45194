"""LightGBM, with native categories."""

import inspect
from collections.abc import Collection
from typing import Any, ClassVar

import lightgbm
import numpy as np
from lightgbm.basic import _ConfigAliases

from leadline.config.models import Estimator, Range
from leadline.models.encoding import Encoder
from leadline.models.kinds.booster import Booster
from leadline.models.learner import Encoded, LearnerConfig, Space, Stop

# Main names of arguments that leadline's own settings stand in for.
NOT_PASSED = {"categorical_feature", "early_stopping_round", "num_class", "num_threads"}


def main_names() -> dict[str, str]:
    """Each argument's main name, by every name that LightGBM knows it under."""
    aliases = _ConfigAliases._get_all_param_aliases()
    return {alias: main for main in aliases if main not in NOT_PASSED for alias in aliases[main]}


def dataset(rows: Encoded, **options: Any) -> Any:
    margins = None if rows.margins is None else rows.margins.ravel(order="F")
    return lightgbm.Dataset(rows.x, rows.y, weight=rows.weights, init_score=margins, **options)


class LightGbm(Booster):
    size_argument = "num_iterations"
    defaults: ClassVar[dict[str, Any]] = {"n_estimators": 100}
    space: ClassVar[Space] = {
        "num_leaves": Range(low=4, high=128, log=True),
        "learning_rate": Range(low=0.02, high=0.2, log=True),
        "min_child_samples": Range(low=2, high=100, log=True),
        "colsample_bytree": Range(low=0.3, high=1.0),
        "reg_lambda": Range(low=0.01, high=50.0, log=True),
        "extra_trees": [False, True],
    }

    def __init__(self, spec: Estimator, config: LearnerConfig) -> None:
        super().__init__(spec, config)
        names = main_names()
        self.params = {names.get(name, name): value for name, value in self.params.items()}
        self.holds_smaller_fits = self.params.get("boosting", "gbdt") == "gbdt"

    def arguments(self) -> Collection[str]:
        return main_names()

    def usual_arguments(self) -> Collection[str]:
        names, familiar = main_names(), inspect.signature(lightgbm.sklearn.LGBMModel).parameters
        return [*names.values(), *(name for name in familiar if name in names)]

    def native_params(self) -> dict[str, Any]:
        objective = {"classes": "binary", "squared": "l2", "absolute": "l1"}[self.config.objective]
        ours = {
            "objective": "multiclass" if self.config.classes > 2 else objective,
            "num_class": self.config.width,
            "seed": self.config.seed,
            "verbosity": -1,
            # Without this, `subsample` is accepted and does nothing.
            "bagging_freq": int(self.params.get("bagging_fraction", 1) < 1),
            # With these, the number of threads changes no result.
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": self.config.threads,
        }
        return ours | self.params

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        categories = np.flatnonzero(encoder.is_category).tolist()
        training = dataset(rows, categorical_feature=categories)
        watching, history = {}, dict[str, Any]()
        if stop:
            stopper = lightgbm.early_stopping(stop.patience, verbose=False)
            watching = {
                "valid_sets": [dataset(stop.held_out, reference=training)],
                "valid_names": ["held out"],
                "callbacks": [stopper, lightgbm.record_evaluation(history)],
            }
        self.booster = lightgbm.train(self.native_params(), training, **watching)
        if stop:
            self.best_size = self.booster.best_iteration or None
            self.curves = {name: list(losses.values())[-1] for name, losses in history.items()}

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return self.booster.predict(x, num_iteration=size, num_threads=self.config.threads)
