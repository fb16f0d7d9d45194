"""A small network that needs no PyTorch."""

from typing import Any, ClassVar

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.validation import has_fit_parameter

from leadline.config.models import Range
from leadline.metrics.losses import indicators, inverse_link, losses_and_gradients
from leadline.models.encoding import Encoder
from leadline.models.learner import Cost, Encoded, Learner, Space, Stop
from leadline.models.preprocessing import Embedding, drawn_by_weight
from leadline.models.stopping import EarlyStopper

# How much of the weights' running mean outlasts an epoch.
MEMORY = 0.8
MIN_RESIDUAL = 0.05
# scikit-learn 1.6, which Colab has, knows neither weights nor the Poisson loss.
TAKES_WEIGHTS = has_fit_parameter(MLPRegressor(), "sample_weight")


class Mlp(Learner):
    """scikit-learn's network on numbers cut into `pieces` linear spans.

    It predicts with a running mean of its weights, which is steadier than any one epoch's.
    """

    weights: list[np.ndarray]  # Each layer's matrix, then its biases.
    dtype = np.float32
    bytes_per_cell = 128
    extra_objectives = ("poisson", "quantile") if TAKES_WEIGHTS else ("quantile",)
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

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(self.size * (1e6 + 1e4 * rows), 100 * columns + 2e3)

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        params, classes = dict(self.params), self.config.classes
        self.embedding = Embedding.fit(rows.x, params.pop("pieces"))
        epochs, x = params.pop("epochs"), self.embedding(rows.x)
        params["batch_size"] = min(params["batch_size"], len(x))
        if self.config.objective == "poisson":
            params["loss"] = "poisson"
        # A generator, not a seed, or every epoch would be shuffled alike.
        random = np.random.RandomState(self.config.seed)
        network = (MLPClassifier if classes else MLPRegressor)(random_state=random, **params)
        labels, weights = rows.y if classes else rows.y.astype(np.float32), rows.weights
        options = {"classes": np.arange(classes)} if classes else {}
        held_out = stop and stop.held_out._replace(x=self.embedding(stop.held_out.x))
        stopper = EarlyStopper(lambda: self.weights, stop.patience if stop else None)
        for epoch in range(1, epochs + 1):
            if TAKES_WEIGHTS:
                network.partial_fit(x, labels, sample_weight=weights, **options)
            else:
                drawn = drawn_by_weight(weights, random)
                network.partial_fit(x[drawn], labels[drawn], **options)
            self.average(network, epoch)
            if self.config.objective in ("absolute", "quantile"):
                weights = self.reweighted(network.predict(x) - labels, rows.weights)
            if held_out and stopper.should_stop(self.loss(held_out)):
                break
        if stop:
            self.weights, self.best_size = stopper.best_state, stopper.best_round
        self.curves = {"held out": stopper.losses} if stop else {"training": network.loss_curve_}

    def average(self, network: Any, epoch: int) -> None:
        latest = [
            array
            for layer in zip(network.coefs_, network.intercepts_, strict=True)
            for array in layer
        ]
        for array in latest:
            # Dead units decay into denormal numbers, which are many times slower.
            array[np.abs(array) < 1e-10] = 0
        share = max(1 - MEMORY, 2 / (epoch + 1))
        pairs = zip(self.weights if epoch > 1 else latest, latest, strict=True)
        self.weights = [mean + share * (new - mean) for mean, new in pairs]

    def reweighted(self, errors: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """Squared errors weighted by their own inverse size are absolute errors."""
        quantile = self.config.quantile if self.config.objective == "quantile" else 0.5
        tilts = 2 * np.where(errors < 0, quantile, 1 - quantile).astype(np.float32)
        return (
            (1 if weights is None else weights) * tilts / np.maximum(np.abs(errors), MIN_RESIDUAL)
        )

    def loss(self, rows: Encoded) -> float:
        config, output = self.config, self.forward(rows.x)
        targets = indicators(rows.y, config.width)
        losses, _ = losses_and_gradients(config.objective, output, targets, config.quantile)
        return float(np.average(losses, weights=rows.weights))

    def forward(self, x: np.ndarray) -> np.ndarray:
        *hidden, (weight, bias) = zip(self.weights[::2], self.weights[1::2], strict=True)
        for hidden_weight, hidden_bias in hidden:
            x = np.maximum(x @ hidden_weight + hidden_bias, 0)
        return (x @ weight + bias).astype(float)

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return inverse_link(self.config.objective, self.forward(self.embedding(x)))
