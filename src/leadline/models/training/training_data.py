"""Everything that a worker needs to fit a model on any split."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leadline.artifacts.features import Features, read_features
from leadline.artifacts.folds import read_folds
from leadline.artifacts.tables import read_task
from leadline.config.models import Model
from leadline.core.stage import Plan
from leadline.features.scaling import Scale, read_scales
from leadline.metrics.task import Task
from leadline.models.matrix import Column, Matrix
from leadline.validation.folds import FULL_REFIT, Folds


@dataclass
class TrainingData:
    """Rows are counted as in the features: train's, then the recipe's extra ones, then test's."""

    model: Model
    seed: int
    task: Task
    folds: Folds
    features: Features
    scales: dict[str, Scale]

    @classmethod
    def load(cls, plan: Plan) -> "TrainingData":
        """From a train stage's plan."""
        model = Model(**plan["model"])
        features = read_features(model.recipe)
        task = read_task(plan["metric"], features.extra_labels)
        folds = read_folds().with_extra_rows(features.extra_peers)
        return cls(model, plan["seed"], task, folds, features, read_scales(model.recipe))

    @cached_property
    def refit_columns(self) -> dict[str, Column]:
        return Matrix.of(self.features.own[FULL_REFIT]).columns

    def __getstate__(self) -> dict[str, object]:
        """For a worker that is not forked. The cached columns would double the size."""
        return {name: value for name, value in vars(self).items() if name != "refit_columns"}

    def matrix(self, split_name: str) -> Matrix:
        """Every row's scaled features, as this split has them."""
        own = {} if split_name == FULL_REFIT else Matrix.of(self.features.own[split_name]).columns
        columns = {
            name: own.get(name) or self.refit_columns[name]
            for name in self.features.columns[split_name]
        }
        rows = np.arange(len(self.features.own[FULL_REFIT]))
        return scaled(Matrix(columns, rows), self.scales.get(split_name, Scale()))

    def strata(self, rows: np.ndarray) -> np.ndarray | None:
        return self.task.labels[rows, 0] if self.task.scorers[0].target.classes else None


def scaled(features: Matrix, scale: Scale) -> Matrix:
    columns = {
        name: Column(scale.apply(name, column.values), column.levels, column.values)
        for name, column in features.columns.items()
    }
    return Matrix(columns, features.rows)
