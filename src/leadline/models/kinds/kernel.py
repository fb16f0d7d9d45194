"""A kernel model that learns how each column matters."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy import linalg

from leadline.config.models import Range
from leadline.core.parallel.threads import in_threads, slices
from leadline.metrics.losses import indicators
from leadline.models.encoding import Encoder
from leadline.models.feature_map import Batch, FeatureMap
from leadline.models.gaussian_process import JITTER, distances, likelihood_gradient, matern
from leadline.models.learner import Cost, Encoded, Learner, Space, Stop
from leadline.models.linear_head import LinearHead

ROWS_AT_ONCE = 2048
LOG_VARIANCES = (0, -1.5)  # Of the signal and the noise, to start from.


class Kernel(Learner):
    """A Matérn 3/2 kernel on `centres` rows (Nyström), under a linear model.

    It first learns a feature map, in `steps` on a fresh `batch_size` rows each: a scale for
    each column and for each of its `pieces`, and some `directions` across the columns.
    """

    dtype = np.float32
    cells_per_thread = 100_000
    holds_training_rows = True  # Its centres.
    extra_objectives = ("poisson", "quantile")
    needs_standard_labels = True
    defaults: ClassVar[dict[str, Any]] = {
        "centres": 1000,
        "pieces": 10,
        "directions": 4,
        "steps": 60,
        "batch_size": 400,
        "learning_rate": 0.15,
        "stiffness": 1.0,
    }
    space: ClassVar[Space] = {
        "pieces": Range(low=1, high=24, log=True),
        "directions": Range(low=0, high=8),
        "learning_rate": Range(low=0.02, high=0.3, log=True),
        "stiffness": Range(low=0.2, high=5.0, log=True),
    }

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(7e8 + 1e5 * rows, 2e4)

    def memory(self, rows: int, columns: int) -> float:
        return (
            super().memory(rows, columns) + 8 * (rows + 3 * ROWS_AT_ONCE) * self.params["centres"]
        )

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        params, random, count = self.params, np.random.default_rng(self.config.seed), len(rows.y)
        self.feature_map = FeatureMap.start(
            rows.x,
            encoder.widths,
            params["pieces"],
            params["directions"],
            np.array(LOG_VARIANCES),
            random,
        )
        size = min(params["batch_size"], count)
        targets = indicators(rows.y, self.config.width)
        targets = (targets - targets.mean(axis=0)) / np.sqrt(targets.var(axis=0).mean())
        drawn = [random.choice(count, size, replace=False) for _ in range(params["steps"])]
        batches = [Batch(i, partial(likelihood_gradient, targets[i]), size / count) for i in drawn]
        self.feature_map.learn(rows.x, batches, len(batches), params["learning_rate"])

        self.centres = self.feature_map(rows.x[random.permutation(count)[: params["centres"]]])
        among = matern(distances(self.centres, self.centres))
        root = linalg.cholesky(among + JITTER * np.eye(len(among)), lower=True)
        whitening = linalg.lapack.dtrtri(root, lower=True)[0].T.astype(np.float32)

        def whitened(piece: slice) -> np.ndarray:
            return self.to_centres(rows.x[piece], np.float32) @ whitening

        basis = np.vstack(in_threads(whitened, slices(count, ROWS_AT_ONCE), self.config.threads))
        self.head = LinearHead.fit(rows._replace(x=basis), self.config, params["stiffness"])
        self.head.coefficients = whitening @ self.head.coefficients

    def to_centres(self, x: np.ndarray, dtype: type = float) -> np.ndarray:
        return matern(distances(self.feature_map(x), self.centres).astype(dtype, copy=False))

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        def predicted(piece: slice) -> np.ndarray:
            return self.head.predict(self.to_centres(x[piece]))

        return np.vstack(in_threads(predicted, slices(len(x), ROWS_AT_ONCE), self.config.threads))
