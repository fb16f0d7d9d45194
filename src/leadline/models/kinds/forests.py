"""Random forests and extra trees."""

from typing import Any, ClassVar

import numpy as np

from leadline.config.models import Range
from leadline.metrics.target import normalised
from leadline.models.encoding import Encoder
from leadline.models.kinds.growing import grow, is_plain
from leadline.models.kinds.scikit import Scikit
from leadline.models.learner import Encoded, Space, Stop


class Forest(Scikit):
    needs = "codes"
    dtype = np.float32
    size_argument = "n_estimators"
    # Each tree's seed is drawn in turn, so a forest begins with the smaller one's trees.
    holds_smaller_fits = True
    space: ClassVar[Space] = {
        "max_features": Range(low=0.1, high=1.0),
        "min_samples_leaf": Range(low=1, high=20, log=True),
    }

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        forest = self.estimator_class()(**self.estimator_params())
        if rows.weights is None and is_plain(self.spec.params):
            self.trees = grow(forest, rows.x, rows.y, self.config.classes)
        else:
            forest.fit(rows.x, rows.y, rows.weights)
            self.trees = [tree.tree_ for tree in forest.estimators_]

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        x, trees = np.ascontiguousarray(x), self.trees[:size]
        total: Any = sum(tree.predict(x).reshape(len(x), -1) for tree in trees) / len(trees)
        return normalised(total) if self.config.classes else total


class RandomForest(Forest):
    classifier = "sklearn.ensemble.RandomForestClassifier"
    regressor = "sklearn.ensemble.RandomForestRegressor"


class ExtraTrees(Forest):
    classifier = "sklearn.ensemble.ExtraTreesClassifier"
    regressor = "sklearn.ensemble.ExtraTreesRegressor"
