"""Random forests and extra trees."""

from typing import Any, ClassVar

import numpy as np

from leadline.config.models import Range
from leadline.metrics.target import normalised
from leadline.models.kinds.scikit import Scikit
from leadline.models.learner import Cost, Space


class Forest(Scikit):
    needs = "native"
    dtype = np.float32
    extra_objectives = ("poisson",)
    size_argument = "n_estimators"
    # Each tree's seed is drawn in turn, so a forest begins with the smaller one's trees.
    holds_smaller_fits = True
    cells_per_thread = 20_000
    bytes_per_cell = 8
    defaults: ClassVar[dict[str, Any]] = {"n_estimators": 100}
    space: ClassVar[Space] = {
        "max_features": Range(low=0.1, high=1.0),
        "min_samples_leaf": Range(low=1, high=20, log=True),
    }

    def estimator_params(self) -> dict[str, Any]:
        ours = {"criterion": "poisson"} if self.config.objective == "poisson" else {}
        return ours | {"n_jobs": self.config.threads} | super().estimator_params()

    def cost(self, rows: int, columns: int) -> Cost:
        tree = Cost(600_000 + 100 * rows * columns, 80 + self.config.width)
        return Cost.total([tree], self.size)

    def memory(self, rows: int, columns: int) -> float:
        leaf = max(self.params.get("min_samples_leaf") or 1, 1)
        leaves = min(rows / leaf, 2 ** min(self.params.get("max_depth") or 30, 30))
        # Twice as many nodes, held once as trees and once pickled.
        trees = 4 * self.size * leaves * (64 + 8 * max(self.config.classes, 1))
        return super().memory(rows, columns) + trees

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        x, trees = np.ascontiguousarray(x), self.estimator.estimators_[:size]
        method = "predict_proba" if self.config.classes else "predict"
        total: Any = sum(getattr(tree, method)(x, check_input=False) for tree in trees) / len(trees)
        return normalised(total) if self.config.classes else total


class RandomForest(Forest):
    classifier = "sklearn.ensemble.RandomForestClassifier"
    regressor = "sklearn.ensemble.RandomForestRegressor"


class ExtraTrees(Forest):
    classifier = "sklearn.ensemble.ExtraTreesClassifier"
    regressor = "sklearn.ensemble.ExtraTreesRegressor"
