"""RealMLP (Holzmüller, Grinsztajn and Steinwart, 2024), from its makers' package."""

import inspect
import warnings
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np
import pytabkit

from leadline.config.models import Range
from leadline.metrics.target import normalised
from leadline.models.encoding import Encoder
from leadline.models.inner_stack import inner_splits
from leadline.models.kinds.torch_learner import OnTorch, gpu_batch_size
from leadline.models.learner import Cost, Encoded, Space, Stop
from leadline.models.preprocessing import drawn_by_weight

# Its own splits would ignore groups and time, and the rest are leadline's settings.
NOT_PASSED = {"n_cv", "n_refit", "n_repeats", "device", "n_threads", "tmp_folder"}


class RealMlp(OnTorch):
    """It runs every epoch of its schedule, and keeps the best on `val_fraction` of the rows."""

    needs = "flagged_codes"
    extra_objectives = ("quantile",)
    size_argument = "n_epochs"
    # Label smoothing helps accuracy, but spoils probabilities.
    defaults: ClassVar[dict[str, Any]] = {"n_epochs": 64, "val_fraction": 0.1, "use_ls": False}
    aliases: ClassVar[dict[str, str]] = {"epochs": "n_epochs", "learning_rate": "lr"}
    space: ClassVar[Space] = {
        "lr": Range(low=0.02, high=0.3, log=True),
        "p_drop": Range(low=0.0, high=0.5),
        "wd": Range(low=0.001, high=0.05, log=True),
        "plr_sigma": Range(low=0.01, high=50.0, log=True),
    }

    def estimator_class(self) -> Any:
        if self.config.classes:
            return pytabkit.RealMLP_TD_Classifier
        return pytabkit.RealMLP_TD_Regressor

    def arguments(self) -> Collection[str]:
        native = inspect.signature(self.estimator_class()).parameters.keys() - NOT_PASSED
        return sorted({*native, *self.aliases})

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(self.size * (2e7 + rows * (5e4 + 1e3 * columns)), 2e4 + 300 * columns)

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        config, share = self.config, self.params["val_fraction"]
        fit_on, held_out = np.arange(len(rows.y)), np.arange(0)
        if share:
            fit_on, held_out = inner_splits(rows, config, max(round(1 / share), 2))[0]
        if rows.weights is not None:
            random = np.random.RandomState(config.seed)
            fit_on, held_out = (
                part[drawn_by_weight(rows.weights[part], random)] for part in (fit_on, held_out)
            )
        loss = {
            "classes": "cross_entropy",
            "absolute": "mae",
            "quantile": f"pinball({config.quantile})",
        }.get(config.objective)
        ours = {
            "random_state": config.seed,
            "device": self.spec.device,
            "n_threads": 1,
            "train_metric_name": loss,
            "val_metric_name": loss,
            "batch_size": gpu_batch_size(len(fit_on)) if self.spec.device == "cuda" else None,
        }
        self.estimator = self.estimator_class()(**ours | self.params)
        order = np.append(fit_on, held_out)
        with warnings.catch_warnings(action="ignore"):  # Lightning's advice, which is for pytabkit.
            self.estimator.fit(
                rows.x[order],
                rows.y[order],
                val_idxs=np.arange(len(fit_on), len(order)),
                cat_indicator=encoder.is_category.tolist(),
            )
        self.estimator.to("cpu")

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            if not self.config.classes:
                return self.estimator.predict(x)
            shares = np.zeros((len(x), self.config.classes))
            # A class whose rows weigh nothing was not drawn.
            shares[:, self.estimator.classes_] = self.estimator.predict_proba(x)
        return normalised(shares)
