"""A model's out-of-fold and test predictions."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leadline.artifacts.predictions import write_predictions
from leadline.artifacts.results import Result, fitted_path, write_result
from leadline.config.models import Predict
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.files import write_bytes
from leadline.core.parallel.progress import tracked
from leadline.core.parallel.workers import Workers, start_workers
from leadline.core.stage import Plan
from leadline.metrics.formulas import mean_of_known
from leadline.models.training.fitting import FitOptions, fit_model
from leadline.models.training.journal import Journal
from leadline.models.training.search import SearchResult, search
from leadline.models.training.training_data import TrainingData
from leadline.validation.folds import FULL_REFIT, Folds

MAX_JOBS_IN_A_SEARCH = 1000
# A refit has more rows than the fits that stopped early, and bears somewhat more rounds.
REFIT_ROUNDS = 1.15
# On less, threads spend longer waiting for each other than they save.
MIN_CELLS_FOR_THREADS = 2_000_000


@dataclass
class Job:
    split_name: str
    options: FitOptions
    predicts_test: bool
    saves: bool


@dataclass
class JobResult:
    scored: np.ndarray | None
    test: np.ndarray | None
    pickled: bytes | None
    best_sizes: list[float]
    curves: dict[str, list[float]]


def train(name: str, plan: Plan) -> None:
    data = TrainingData.load(plan)
    journal = Journal(name, plan)
    max_jobs = MAX_JOBS_IN_A_SEARCH if data.model.search else len(data.folds.by_name)
    try:
        with start_workers(data, plan, max_jobs) as workers:
            searched = search(data, workers, journal) if data.model.search else SearchResult()
            cross_validate(name, data, workers, searched, plan["save"])
    except UserError as error:
        raise UserError(f"models.{name}: {error}") from error
    journal.discard()


def cross_validate(
    name: str, data: TrainingData, workers: Workers, searched: SearchResult, save: bool
) -> None:
    folds, shares = data.folds, shares_in_test(data.folds, data.model.predict)
    scores, oof, test = list[float](), [], np.zeros(1)
    curves: dict[str, list[float]] = {}
    fits = fit_splits(data, workers, searched, shares, save)
    for split_name, result in tracked(fits, name, len(folds.splits) + (FULL_REFIT in shares)):
        if result.pickled:
            write_bytes(fitted_path(name, split_name), result.pickled)
        if result.test is not None:
            test = test + shares[split_name] * result.test
        if (split := folds.by_name[split_name]) and result.scored is not None:
            oof.append(result.scored)
            curves = curves or result.curves
            scored, training = folds.scored_rows(split), folds.training_rows(split)
            scores.append(data.task.plain_score(scored, result.scored, training))
            show_scores(name, folds, scores)
    write_predictions(layout.MODELS / name, data.task, folds, np.vstack(oof), test)
    write_result(name, Result(scores, shares, curves, searched.candidates))


def fit_splits(
    data: TrainingData,
    workers: Workers,
    searched: SearchResult,
    shares: dict[str, float],
    save: bool,
) -> Iterator[tuple[str, JobResult]]:
    split_names = [split.name for split in data.folds.splits]
    refit = [FULL_REFIT] if FULL_REFIT in shares else []
    # The first fold's model is saved too, for the report to explain.
    saved = [*shares, split_names[0]] if save else []
    # The refit runs beside the folds, unless it needs the rounds that they find.
    waits = refit and data.model.early_stopping and not data.model.search
    is_large = data.features.own[FULL_REFIT].size >= MIN_CELLS_FOR_THREADS
    sizes: list[list[float]] = []
    for batch in [split_names, refit] if waits else [refit + split_names]:
        threads, jobs = workers.threads_each(len(batch)) if is_large else 1, []
        for split_name in batch:
            options = FitOptions(
                searched.chosen.get(split_name, {}),
                refit_sizes(sizes),
                split_name == FULL_REFIT,
                threads,
            )
            jobs.append(Job(split_name, options, split_name in shares, split_name in saved))
        for split_name, result in zip(batch, workers.map(run_job, jobs), strict=True):
            sizes.append(result.best_sizes)
            yield split_name, result


def run_job(data: TrainingData, job: Job) -> JobResult:
    split, features = data.folds.by_name[job.split_name], data.matrix(job.split_name)
    fitted = fit_model(data, features, data.folds.training_rows(split), job.options)

    def predict(rows: np.ndarray) -> np.ndarray:
        prediction = fitted.predict(features.take(rows))
        if not np.isfinite(prediction).all():
            raise UserError("its predictions are not finite. Scale the recipe, or regularise more.")
        return prediction

    return JobResult(
        predict(data.folds.scored_rows(split)) if split else None,
        predict(data.features.test_rows) if job.predicts_test else None,
        pickle.dumps(fitted) if job.saves else None,
        fitted.best_sizes(),
        {
            name: list(map(float, losses))
            for name, losses in fitted.fits[0][0].learner.curves.items()
        },
    )


def shares_in_test(folds: Folds, predict: Predict | None) -> dict[str, float]:
    """Each split's share in the test prediction."""
    refit = {"refit": 1.0, "both": 0.5, "folds": 0.0}[predict or "refit"]
    shares = {FULL_REFIT: refit} | {
        split.name: (1 - refit) / len(folds.splits) for split in folds.splits
    }
    return {split_name: share for split_name, share in shares.items() if share}


def refit_sizes(by_fold: list[list[float]]) -> list[int] | None:
    if not by_fold or np.isnan(by_fold).all(axis=0).any():
        return None
    return [round(size * REFIT_ROUNDS) for size in np.nanmean(by_fold, axis=0)]


def show_scores(name: str, folds: Folds, scores: list[float]) -> None:
    """A line a fold, or a line a repeat where there are several."""
    split, repeats = folds.splits[len(scores) - 1], len(folds.assignment)
    each = len(folds.splits) // repeats
    if repeats == 1:
        step, latest = f"fold {split.fold + 1}/{each}", scores[-1:]
    elif split.fold == each - 1:
        step, latest = f"repeat {split.repeat + 1}/{repeats}", scores[-each:]
    else:
        return
    so_far = mean_of_known(scores)
    print(f"  {name}  {step}  {mean_of_known(latest):#.5g}  (mean {so_far:#.5g})", flush=True)
