"""What a train stage loads, made in memory."""

import numpy as np
import pandas as pd

from leadline.artifacts.features import Features
from leadline.config.models import Model
from leadline.features.scaling import Scale, measure
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target
from leadline.metrics.task import Task
from leadline.models.training.fitting import FitOptions, fit_model
from leadline.models.training.training_data import TrainingData
from leadline.validation.folds import FULL_REFIT, Folds


def training_data(table, labels, metric="rmse", classes=(), in_time=False, scaled=False, **model):
    """The table's rows past the labels are test's."""
    count = len(labels)
    task = {0: "regression", 2: "binary"}.get(len(classes), "multiclass")
    scorer = Scorer(Target("y", task, list(classes)), metric)
    assignment = np.arange(count) * 4 // count - 1 if in_time else np.arange(count) % 3
    folds = Folds(assignment[None], times=np.arange(count) if in_time else None)
    own = {name: table if name == FULL_REFIT else pd.DataFrame() for name in folds.by_name}
    columns = {name: list(table) for name in own}
    numbers = table.select_dtypes("number") if scaled else {}
    scale = Scale("standard", {n: measure("standard", v.to_numpy()) for n, v in numbers.items()})
    return TrainingData(
        Model(recipe="base", **model),
        0,
        Task([scorer], np.asarray(labels, float)[:, None]),
        folds,
        Features(columns, own, count, pd.DataFrame(), np.array([], np.intp)),
        dict.fromkeys(own, scale),
    )


def refitted(data, **options):
    """A fit to all of train, and its prediction of test."""
    features = data.matrix(FULL_REFIT)
    fitted = fit_model(data, features, data.folds.training_rows(None), FitOptions(**options))
    return fitted, fitted.predict(features.take(data.features.test_rows))
