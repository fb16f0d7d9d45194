"""TabICL v2 (Qu, Holzmüller, Varoquaux and Le Morvan, 2026), from its makers' package."""

import math
import os
import pickle
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import huggingface_hub
import numpy as np
import tabicl
import torch

from leadline.config.models import Range
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.metrics.target import normalised
from leadline.models.encoding import Encoder
from leadline.models.kinds.torch_learner import OnTorch
from leadline.models.learner import Cost, Encoded, Space, Stop

REPOSITORY, WEIGHTS = "jingang/TabICL", "tabicl-{}-v2-20260212.ckpt"
# Rows and columns. Its makers state the GPU's. Past the CPU's, a fold takes hours or many GB.
LIMITS = {"cpu": (20_000, 200), "cuda": (100_000, 2000)}
MIN_PREDICTED_AT_ONCE = 4096


class TabIcl(OnTorch):
    """A pretrained transformer that learns nothing here: it reads the training rows as it predicts.

    It averages `n_estimators` orders of the columns. `checkpoint` is a file of weights.
    """

    needs = "flagged_codes"
    holds_training_rows = True
    extra_objectives = ("quantile",)
    defaults: ClassVar[dict[str, Any]] = {
        "n_estimators": 4,
        "outlier_threshold": 4.0,
        "checkpoint": None,
    }
    space: ClassVar[Space] = {"outlier_threshold": Range(low=2.0, high=12.0)}

    @property
    def role(self) -> str:
        return "classifier" if self.config.classes else "regressor"

    def cost(self, rows: int, columns: int) -> Cost:
        """Every call reads all the training rows again, so the report must ask for none."""
        return Cost(math.inf, math.inf)

    def memory(self, rows: int, columns: int) -> float:
        return 6e8 + 2 * rows * (2e4 + 5e3 * columns)

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        (count, width), (max_rows, max_columns) = rows.x.shape, LIMITS[self.spec.device]
        if count > max_rows or width > max_columns:
            raise UserError(
                f"on {self.spec.device}, tabicl takes up to {max_rows:,} rows and {max_columns:,} "
                f"columns, and here are {count:,} and {width:,}. Remove the model, or put it in a "
                "`bagging` with `max_samples` and `max_features` inside the limits."
            )
        own = self.params["checkpoint"]
        if own and not (
            Path(os.path.normpath(own)).is_relative_to(layout.RAW) and Path(own).is_file()
        ):
            # Elsewhere, DVC would neither notice a new file nor keep it with an attempt.
            raise UserError(
                f"params.checkpoint is '{own}', which is no file in {layout.RAW.as_posix()}. Put "
                f"the weights there, and write {(layout.RAW / Path(own).name).as_posix()}."
            )
        self.x, self.y = rows.x, rows.y
        self.estimator = self.load()

    def weights_file(self) -> Path:
        """It is downloaded on first use, and read from Hugging Face's cache after that."""
        if self.params["checkpoint"]:
            return Path(self.params["checkpoint"])
        name = WEIGHTS.format(self.role)
        cached = huggingface_hub.try_to_load_from_cache(REPOSITORY, name)
        try:
            return Path(
                cached
                if isinstance(cached, str)
                else huggingface_hub.hf_hub_download(REPOSITORY, name)
            )
        except OSError as error:
            raise UserError(
                f"TabICL's weights cannot be downloaded. Check the connection, or fetch {name} "
                f"from huggingface.co/{REPOSITORY} into {layout.RAW.as_posix()}, and set "
                f"params.checkpoint to {(layout.RAW / name).as_posix()}."
            ) from error

    def load(self) -> Any:
        # A model that was trained on a GPU must still predict where there is none.
        on_gpu = self.spec.device == "cuda" and torch.cuda.is_available()
        kind = tabicl.TabICLClassifier if self.config.classes else tabicl.TabICLRegressor
        estimator = kind(
            n_estimators=self.params["n_estimators"],
            outlier_threshold=self.params["outlier_threshold"],
            model_path=(file := self.weights_file()),
            allow_auto_download=False,
            device="cuda" if on_gpu else "cpu",
            batch_size=8 if on_gpu else 1,
            n_jobs=1,
            random_state=self.config.seed,
        )
        advice = f"Give the file of TabICL's {self.role}, such as {WEIGHTS.format(self.role)}."
        try:
            estimator.fit(self.x, self.y)
        except (AssertionError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
            raise UserError(f"{file} cannot be loaded as a checkpoint. {advice}") from error
        if bool(estimator.model_.max_classes) != bool(self.config.classes):
            raise UserError(f"{file} is for another task. {advice}")
        return estimator

    estimator = cached_property(load)

    def __getstate__(self) -> dict[str, Any]:
        """The weights stay in their file, and are not stored with each fold."""
        return {name: value for name, value in vars(self).items() if name != "estimator"}

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        step = max(len(self.x), MIN_PREDICTED_AT_ONCE)
        return np.vstack([self.predict_batch(x[i : i + step]) for i in range(0, len(x), step)])

    def predict_batch(self, x: np.ndarray) -> np.ndarray:
        if self.config.classes:
            return normalised(self.estimator.predict_proba(x).astype(float))
        if self.config.objective == "squared":
            return self.estimator.predict(x)[:, None]
        level = self.config.quantile if self.config.objective == "quantile" else 0.5
        return self.estimator.predict(x, "quantiles", [level])
