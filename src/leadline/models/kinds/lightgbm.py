"""LightGBM, with native categories."""

import inspect
from collections.abc import Collection
from functools import cache
from typing import Any, ClassVar

import lightgbm
import numpy as np

from leadline.config.models import Estimator, Range
from leadline.models.encoding import Encoder
from leadline.models.kinds.booster import Booster, Objectives
from leadline.models.learner import Encoded, LearnerConfig, Space, Stop

# Main names of arguments that leadline's own settings stand in for.
NOT_PASSED = {"categorical_feature", "early_stopping_round", "num_threads"}
OBJECTIVES = Objectives(
    "objective",
    {
        "binary": "binary",
        "multiclass": "multiclass",
        "squared": "l2",
        "absolute": "l1",
        "poisson": "poisson",
        "quantile": "quantile",
    },
    log_loss="binary|multiclass|softmax",
    binary="cross_entropy|xentropy",
    multiclass="multiclass_?ova|ova|ovr",
    regression="regression.*|.*mean_.*|l[12].*|r?mse|map?e|huber|fair|poisson|quantile|gamma|tweedie"
    "|cross_entropy|xentropy",
)


@cache
def main_names() -> dict[str, str]:
    """Each argument's main name, by every name. The only use of LightGBM's private interface."""
    aliases = lightgbm.basic._ConfigAliases._get_all_param_aliases()
    names = {alias: main for main in aliases if main not in NOT_PASSED for alias in aliases[main]}
    # Whoever writes `task_type` means CatBoost's switch for the GPU, not LightGBM's idle `task`.
    return {alias: main for alias, main in names.items() if alias != "task_type"}


def dataset(rows: Encoded, **options: Any) -> Any:
    margins = None if rows.margins is None else rows.margins.ravel(order="F")
    return lightgbm.Dataset(rows.x, rows.y, weight=rows.weights, init_score=margins, **options)


class LightGbm(Booster):
    objectives = OBJECTIVES
    size_argument = "num_iterations"
    cells_per_thread = 1_000_000
    bytes_per_cell = 16
    defaults: ClassVar[dict[str, Any]] = {"num_iterations": 100}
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
        self.holds_smaller_fits = self.params.get("boosting", "gbdt") == "gbdt"

    def main_name(self, argument: str) -> str:
        return main_names().get(argument, argument)

    def arguments(self) -> Collection[str]:
        return {*main_names(), *self.own_arguments()}

    def usual_arguments(self) -> Collection[str]:
        familiar = inspect.signature(lightgbm.sklearn.LGBMModel).parameters
        return [*main_names().values(), *sorted(familiar.keys() & self.arguments())]

    def boost(
        self, params: dict[str, Any], rows: Encoded, encoder: Encoder, stop: Stop | None
    ) -> None:
        ours: dict[str, Any] = {
            "num_class": self.config.width,
            "seed": self.config.seed,
            "verbosity": -1,
            # Without this, `subsample` is accepted and does nothing.
            "bagging_freq": int(params.get("bagging_fraction", 1) < 1),
            # Its own 100 forbids nearly every split of a small table's categories.
            "min_data_per_group": min(len(rows.y) // 10 + 1, 100),
            # With these, the number of threads changes no result.
            "deterministic": True,
            "force_col_wise": not params.get("force_row_wise"),
            "num_threads": 1 if params.get("force_row_wise") else self.config.threads,
        }
        if self.config.objective == "quantile":
            ours["alpha"] = self.config.quantile
        if isinstance(groups := params.get("interaction_constraints"), list):
            params["interaction_constraints"] = self.interaction_constraints(groups, encoder)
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
        self.booster = lightgbm.train(ours | params, training, **watching)
        if stop:
            self.best_size = self.booster.best_iteration or None
            *_, (self.loss_name, self.curves["held out"]) = history["held out"].items()

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return self.booster.predict(x, num_iteration=size, num_threads=self.config.threads)
