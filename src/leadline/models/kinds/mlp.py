"""A small network that needs no PyTorch."""

import copy
import math
from typing import Any, ClassVar

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from leadline.config.models import Range
from leadline.metrics import formulas
from leadline.models.encoding import Encoder
from leadline.models.learner import Encoded, Learner, Space, Stop
from leadline.models.preprocessing import PiecewiseLinear, RobustScaler

# How much of the weights' running mean outlasts an epoch.
MEMORY = 0.8
MIN_RESIDUAL = 0.05


class Mlp(Learner):
    """scikit-learn's network on numbers cut into `pieces` linear spans.

    It predicts with a running mean of its weights, which is steadier than any one epoch's.
    """

    network: Any
    needs = "flagged"
    dtype = np.float32
    needs_standard_labels = True
    size_argument = "epochs"
    defaults: ClassVar[dict[str, Any]] = {
        "hidden_layer_sizes": [128, 64],
        "alpha": 0.01,
        "learning_rate_init": 0.002,
        "batch_size": 128,
        "epochs": 30,
        "pieces": 8,
    }
    space: ClassVar[Space] = {
        "hidden_layer_sizes": [[64], [128, 64], [256, 128], [128, 128, 128]],
        "alpha": Range(low=1e-4, high=3.0, log=True),
        "learning_rate_init": Range(low=5e-4, high=0.01, log=True),
        "pieces": Range(low=1, high=24, log=True),
    }

    def prepare(self, x: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.hstack([self.squash(x), self.ramps(x) - 0.5]))

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        params, classes = dict(self.params), self.config.classes
        self.squash, self.ramps = (
            RobustScaler.fit(rows.x),
            PiecewiseLinear.fit(rows.x, params.pop("pieces")),
        )
        epochs, x = params.pop("epochs"), self.prepare(rows.x)
        params["batch_size"] = min(params["batch_size"], len(x))
        # A generator, not a seed, or every epoch would be shuffled alike.
        random = np.random.RandomState(self.config.seed)
        learning = (MLPClassifier if classes else MLPRegressor)(random_state=random, **params)
        labels = rows.y if classes else rows.y.astype(np.float32)
        options = {"classes": np.arange(classes)} if classes else {}
        held_out = stop and stop.held_out._replace(x=self.prepare(stop.held_out.x))
        losses, best, kept, weights = [], math.inf, None, rows.weights
        for epoch in range(1, epochs + 1):
            learning.partial_fit(x, labels, sample_weight=weights, **options)
            self.follow(learning, epoch)
            if self.config.objective == "absolute":
                # Squared errors weighted by their own inverse size are absolute errors.
                residuals = np.maximum(np.abs(learning.predict(x) - labels), MIN_RESIDUAL)
                weights = (1 if rows.weights is None else rows.weights) / residuals
            if stop and held_out:
                losses.append(self.loss(held_out))
                if losses[-1] < best:
                    best, kept, self.best_size = losses[-1], copy.copy(self.network), epoch
                elif epoch - (self.best_size or 0) >= stop.patience:
                    break
        self.network = kept or self.network
        self.curves = {"held out": losses} if stop else {"training": learning.loss_curve_}

    def follow(self, learning: Any, epoch: int) -> None:
        if epoch == 1:
            self.network = copy.deepcopy(learning)
            del self.network._optimizer
        share = max(1 - MEMORY, 2 / (epoch + 1))
        for name in ("coefs_", "intercepts_"):
            for layer in getattr(learning, name):
                # Dead units decay into denormal numbers, which are many times slower.
                layer[np.abs(layer) < 1e-10] = 0
            layers = zip(getattr(self.network, name), getattr(learning, name), strict=True)
            setattr(self.network, name, [mean + share * (new - mean) for mean, new in layers])

    def loss(self, rows: Encoded) -> float:
        output = self.output(rows.x)
        if self.config.classes:
            return formulas.logloss(rows.y, output, rows.weights)
        formula = formulas.mae if self.config.objective == "absolute" else formulas.rmse
        return formula(rows.y, output, rows.weights)

    def output(self, x: np.ndarray) -> np.ndarray:
        if self.config.classes:
            return self.network.predict_proba(x)[:, -self.config.width :]
        return self.network.predict(x)

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return self.output(self.prepare(x))
