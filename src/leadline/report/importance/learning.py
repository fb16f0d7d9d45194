"""The learning curve: the model fitted to more and more of each fold's training rows."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from leadline.core.errors import UserError
from leadline.models.matrix import Matrix
from leadline.models.training.fitting import FitOptions, fit_model
from leadline.models.training.training_data import TrainingData
from leadline.report.handover import LearningCurve
from leadline.report.importance.importance import HeldOutFit, score_or_nan, shuffled
from leadline.validation.folds import FULL_REFIT, Folds

SHARES = np.linspace(0.1, 1, 5)
MAX_SCORED = 5_000
HOLDOUT_FOLDS = 5


def folds_in_a_repeat(folds: Folds) -> int:
    """A holdout has one, too few for a curve, which then makes folds of its own."""
    return folds.per_repeat if folds.per_repeat > 1 else HOLDOUT_FOLDS


def learning_curve(
    data: TrainingData, options: FitOptions, folds: int
) -> tuple[LearningCurve | None, list[HeldOutFit]]:
    """The curve, and its fits to all of the training rows, which importance can use."""
    random, fits, found = np.random.default_rng(0), [], []
    for features, training, validation_rows in splits(data, folds):
        training = shuffled(training, data.task, random)
        validation_rows = shuffled(validation_rows, data.task, random)[:MAX_SCORED]
        for share in SHARES:
            rows = training[: max(round(share * len(training)), 1)]
            try:
                fitted = fit_model(data, features, np.sort(rows), options)
                scores = [
                    score_or_nan(
                        data.task.plain_scoring(own, training), fitted.predict(features.take(own))
                    )
                    for own in (rows[:MAX_SCORED], validation_rows)
                ]
            except (UserError, ValueError, ArithmeticError):
                # The model has been fitted to all of the rows. It may refuse a tenth of them,
                # as nearest neighbours do when there are too few: that point is left out.
                found.append([len(rows), np.nan, np.nan])
                continue
            found.append([len(rows), *scores])
            if share == 1:
                fits.append(
                    HeldOutFit(fitted, features.take(validation_rows), validation_rows, rows)
                )
    by_size = np.reshape(found, (-1, len(SHARES), 3)).swapaxes(0, 1)
    all_folds = data.folds.per_repeat
    curve = LearningCurve([], [], [], by_size.shape[1], all_folds if all_folds > 1 else None)
    for points in by_size:
        if len(known := points[np.isfinite(points).all(axis=1)]):
            curve.rows.append(round(known[:, 0].mean()))
            curve.training.append(mean_and_deviation(known[:, 1]))
            curve.validation.append(mean_and_deviation(known[:, 2]))
    return (curve if len(curve.rows) > 1 else None), fits


def mean_and_deviation(scores: np.ndarray) -> list[float]:
    return [float(f"{value:.6g}") for value in (scores.mean(), scores.std())]


def splits(data: TrainingData, count: int) -> Iterator[tuple[Matrix, np.ndarray, np.ndarray]]:
    """The validation's own folds or, for a holdout, new ones: features, training, held out."""
    folds = data.folds
    if folds.per_repeat > 1:
        # Forward in time, the last folds are the nearest to the whole of train.
        for split in folds.splits[:count] if folds.times is None else folds.splits[-count:]:
            yield data.matrix(split.name), folds.training_rows(split), folds.scored_rows(split)
        return
    rows, features = np.arange(data.features.train_rows), data.matrix(FULL_REFIT)
    extra = np.arange(len(rows), data.features.labelled_rows)
    inner = folds.inner_splits(rows, HOLDOUT_FOLDS, data.seed, data.strata(rows))
    for training, validation_rows in islice(inner, count):
        yield features, np.append(training, extra), validation_rows
