"""A model's fits as jobs for the workers: one for each split, target and seed."""

import math
import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any, Literal

import numpy as np

from leadline.core.errors import UserError
from leadline.core.parallel.local import Demand, LocalWorkers
from leadline.core.parallel.workers import Workers
from leadline.models.encoding import encoded_width
from leadline.models.learner import LearnerConfig, cost_of, make_learner
from leadline.models.matrix import Matrix
from leadline.models.training.fitting import FitOptions, Fitted, averaged, fit_model
from leadline.models.training.training_data import TrainingData

MAX_JOBS_IN_A_SEARCH = 1000
Rows = Literal["scored", "test"]


@dataclass
class Job:
    split_name: str
    options: FitOptions
    predicts_test: bool
    saves: bool


@dataclass
class JobResult:
    """Of one target and seed."""

    predictions: dict[Rows, np.ndarray]  # As they are before the seeds are averaged.
    floor: float
    pickled: bytes | None
    best_size: float
    curve: dict[str, Any]  # As fields of `Result`.


@dataclass
class SplitResult:
    by_target: list[list[JobResult]]  # Then by seed.
    log_target: bool

    def prediction(self, rows: Rows) -> np.ndarray:
        prediction = np.hstack(
            [
                averaged([job.predictions[rows] for job in jobs], self.log_target, jobs[0].floor)
                for jobs in self.by_target
            ]
        )
        if not np.isfinite(prediction).all():
            raise UserError("its predictions are not finite. Scale the recipe, or regularise more.")
        return prediction

    def best_sizes(self) -> list[float]:
        """For each target, the mean number of rounds at which early stopping ended, or NaN."""
        return [float(np.mean([job.best_size for job in jobs])) for jobs in self.by_target]

    def pickled(self) -> bytes:
        pickles = [[job.pickled or b"" for job in jobs] for jobs in self.by_target]
        if len(pickles) == len(pickles[0]) == 1:
            return pickles[0][0]
        return pickle.dumps(Fitted.join([list(map(pickle.loads, own)) for own in pickles]))


def demand_of(data: TrainingData) -> Demand:
    model, columns = data.model, data.refit_columns.values()
    rows, config = data.features.labelled_rows, LearnerConfig.of(data.task.scorers[0])
    # This also imports the libraries once, for forked workers to share.
    learners = [make_learner(estimator, config) for estimator in model.walk()]
    fits = len(data.folds.by_name) * len(data.task.scorers) * model.seeds
    cells, memory, seconds = rows * len(columns), 0.0, math.inf
    with suppress(TypeError, ValueError):  # The library will say which argument is wrong.
        memory = max(each.memory(rows, encoded_width(each.needs, columns)) for each in learners)
        seconds = fits * cost_of(model, config, rows, len(columns)).fit / 1e9
    if model.search:
        fits, seconds = MAX_JOBS_IN_A_SEARCH, math.inf
    # Fits would only take turns on a GPU, and CatBoost claims nearly all of its memory.
    on_gpu = any(each.spec.device == "cuda" for each in learners)
    scaled_copy = 8 * cells if data.scales else 0
    threads = max(int(cells / min(each.cells_per_thread for each in learners)), 1)
    return Demand(1 if on_gpu else fits, memory + scaled_copy, threads, seconds)


def run_splits(data: TrainingData, workers: Workers, splits: list[Job]) -> Iterator[SplitResult]:
    """Run each split's job in parts, one for each target and seed."""
    targets, seeds = len(data.task.scorers), data.model.seeds
    parts = list(product(splits, product(range(targets), range(seeds))))
    jobs = [
        replace(split, options=replace(split.options, only=only, threads=threads))
        for (split, only), threads in zip(parts, workers.threads(len(parts)), strict=True)
    ]
    results = workers.map(run_job, jobs)
    for _ in splits:
        by_target = [list(islice(results, seeds)) for _ in range(targets)]
        yield SplitResult(by_target, data.model.log_target)


def run_job(data: TrainingData, job: Job) -> JobResult:
    split, features = data.folds.by_name[job.split_name], data.matrix(job.split_name)
    fitted = fit_model(data, features, data.folds.training_rows(split), job.options)
    [[fit]], [offsets], [floor] = fitted.fits, fitted.offsets, fitted.floors
    asked: dict[Rows, Matrix] = {}
    if split:
        asked["scored"] = features.take(data.folds.scored_rows(split))
    if job.predicts_test:
        asked["test"] = features.take(data.features.test_rows)
    learner = fit.learner
    return JobResult(
        {name: offsets.restore(fit.predict(rows), rows) for name, rows in asked.items()},
        floor,
        pickle.dumps(fitted) if job.saves else None,
        learner.best_size or np.nan,
        {
            "curves": {name: list(map(float, losses)) for name, losses in learner.curves.items()},
            "loss_name": learner.loss_name,
            "best_round": learner.best_size,
        },
    )


def predict_fold(data: TrainingData, split_name: str) -> np.ndarray:
    """One fold's out-of-fold predictions, made in this process."""
    job = Job(split_name, FitOptions(), predicts_test=False, saves=False)
    [result] = run_splits(data, LocalWorkers(data), [job])
    return result.prediction("scored")
