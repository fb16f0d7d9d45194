"""Random forests and extra trees."""

from typing import Any, ClassVar

import numpy as np

from leadline.models.kinds.scikit import Scikit
from leadline.models.learner import Space
from leadline.settings.models import Range
from leadline.task.target import normalised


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

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        # Adding trees up here is several times quicker on small folds than the forest's own loop.
        x, trees = np.ascontiguousarray(x), self.estimator.estimators_[:size]
        total: Any = sum(tree.tree_.predict(x).reshape(len(x), -1) for tree in trees) / len(trees)
        return normalised(total) if self.brief.classes else total


class RandomForest(Forest):
    classifier = "sklearn.ensemble.RandomForestClassifier"
    regressor = "sklearn.ensemble.RandomForestRegressor"


class ExtraTrees(Forest):
    classifier = "sklearn.ensemble.ExtraTreesClassifier"
    regressor = "sklearn.ensemble.ExtraTreesRegressor"
