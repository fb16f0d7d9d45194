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
    defaults: ClassVar[dict[str, Any]] = {"n_estimators": 100}
    space: ClassVar[Space] = {
        "max_features": Range(low=0.1, high=1.0),
        "min_samples_leaf": Range(low=1, high=20, log=True),
    }

    def estimator_params(self) -> dict[str, Any]:
        ours = {"criterion": "poisson"} if self.config.objective == "poisson" else {}
        return ours | super().estimator_params()

    def cost(self, rows: int, columns: int) -> Cost:
        tree = Cost(600_000 + 100 * rows * columns, 80 + self.config.width)
        return Cost.total([tree], self.size)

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
