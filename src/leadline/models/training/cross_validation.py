"""A model's out-of-fold and test predictions."""

from collections.abc import Iterator
from typing import Any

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
from leadline.models.training.fitting import FitOptions
from leadline.models.training.jobs import Job, SplitResult, demand_of, run_splits
from leadline.models.training.journal import Journal
from leadline.models.training.search import SearchResult, search
from leadline.models.training.training_data import TrainingData
from leadline.validation.folds import FULL_REFIT, Folds

# A refit has more rows than the fits that stopped early, and bears somewhat more rounds.
REFIT_ROUNDS = 1.15


def train(name: str, plan: Plan) -> None:
    data = TrainingData.load(plan)
    journal = Journal(name, plan)
    try:
        with start_workers(data, plan, demand_of(data)) as workers:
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
    curve: dict[str, Any] = {}
    fits = fit_splits(data, workers, searched, shares, save)
    for job, result in tracked(fits, name, len(folds.splits) + (FULL_REFIT in shares)):
        if job.saves:
            write_bytes(fitted_path(name, job.split_name), result.pickled())
        if job.predicts_test:
            test = test + shares[job.split_name] * result.prediction("test")
        if split := folds.by_name[job.split_name]:
            oof.append(result.prediction("scored"))
            curve = curve or result.by_target[0][0].curve
            scored, training = folds.scored_rows(split), folds.training_rows(split)
            scores.append(data.task.plain_score(scored, oof[-1], training))
            show_scores(name, folds, scores)
    write_predictions(layout.MODELS / name, data.task, folds, np.vstack(oof), test)
    write_result(name, Result(scores, shares, candidates=searched.candidates, **curve))


def fit_splits(
    data: TrainingData,
    workers: Workers,
    searched: SearchResult,
    shares: dict[str, float],
    save: bool,
) -> Iterator[tuple[Job, SplitResult]]:
    split_names = [split.name for split in data.folds.splits]
    refit = [FULL_REFIT] if FULL_REFIT in shares else []
    # The first fold's model is saved too, for the report to explain.
    saved = [*shares, split_names[0]] if save else []
    # The refit runs beside the folds, unless it needs the rounds that they find.
    waits = refit and data.model.early_stopping and not data.model.search
    sizes: list[list[float]] = []
    for batch in [split_names, refit] if waits else [refit + split_names]:
        jobs = []
        for name in batch:
            params = searched.chosen.get(name, {})
            options = FitOptions(params, refit_sizes(sizes), refit=name == FULL_REFIT)
            jobs.append(Job(name, options, name in shares, name in saved))
        for job, result in zip(jobs, run_splits(data, workers, jobs), strict=True):
            sizes.append(result.best_sizes())
            yield job, result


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
    each = folds.per_repeat
    if repeats == 1:
        step, latest = f"fold {split.fold + 1}/{each}", scores[-1:]
    elif split.fold == each - 1:
        step, latest = f"repeat {split.repeat + 1}/{repeats}", scores[-each:]
    else:
        return
    so_far = mean_of_known(scores)
    print(f"  {name}  {step}  {mean_of_known(latest):#.5g}  (mean {so_far:#.5g})", flush=True)
