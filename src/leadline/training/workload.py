"""Everything that a worker needs to fit a model on any part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leadline.core.stage import Plan
from leadline.models.matrix import Column, Matrix
from leadline.scaling.scales import Scale, read_scales
from leadline.settings.models import Model
from leadline.store.features import Features, read_features
from leadline.store.folds import read_folds
from leadline.store.tables import read_task
from leadline.task.folds import WHOLE, Folds
from leadline.task.task import Task


@dataclass
class Workload:
    """Rows are counted as in the features: train's, then the recipe's extra ones, then test's."""

    model: Model
    seed: int
    task: Task
    folds: Folds
    features: Features
    scales: dict[str, Scale]

    @classmethod
    def load(cls, plan: Plan) -> "Workload":
        """From a train stage's plan."""
        model = Model(**plan["model"])
        features = read_features(model.recipe)
        task = read_task(plan["metric"], features.extra_labels)
        folds = read_folds().with_extra_rows(features.extra_peers)
        return cls(model, plan["seed"], task, folds, features, read_scales(model.recipe))

    @cached_property
    def whole(self) -> dict[str, Column]:
        return Matrix.of(self.features.own[WHOLE]).columns

    def matrix(self, part: str) -> Matrix:
        """Every row's scaled features, as this part has them."""
        own = {} if part == WHOLE else Matrix.of(self.features.own[part]).columns
        columns = {name: own.get(name) or self.whole[name] for name in self.features.columns[part]}
        rows = np.arange(len(self.features.own[WHOLE]))
        return scaled(Matrix(columns, rows), self.scales.get(part, Scale()))

    def strata(self, rows: np.ndarray) -> np.ndarray | None:
        return self.task.labels[rows, 0] if self.task.goals[0].target.classes else None


def scaled(features: Matrix, scale: Scale) -> Matrix:
    columns = {
        name: Column(scale.apply(name, column.values), column.levels)
        for name, column in features.columns.items()
    }
    return Matrix(columns, features.rows)
