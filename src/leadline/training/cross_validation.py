"""A model's out-of-fold and test predictions."""

import pickle
from dataclasses import dataclass
from typing import Any

import numpy as np

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.files import write_bytes
from leadline.core.stage import Plan
from leadline.parallel.progress import progress_bar
from leadline.parallel.workers import Workers, start_workers
from leadline.store.predictions import write_predictions
from leadline.store.results import Result, fitted_path, write_result
from leadline.task.folds import WHOLE, Folds
from leadline.task.formulas import mean_of_known
from leadline.training.fitting import Order, fit_model
from leadline.training.journal import Journal
from leadline.training.search import Findings, search
from leadline.training.workload import Workload

MOST_JOBS_IN_A_SEARCH = 1000
# A refit has more rows than the fits that stopped early, and bears somewhat more rounds.
REFIT_ROUNDS = 1.15
# On less, threads spend longer waiting for each other than they save.
FEWEST_CELLS_FOR_THREADS = 2_000_000


@dataclass
class Job:
    part: str
    order: Order
    predicts_test: bool
    saves: bool


@dataclass
class Outcome:
    scored: np.ndarray | None
    test: np.ndarray | None
    pickled: bytes | None
    best_sizes: list[float]
    curves: dict[str, list[float]]


def train(name: str, plan: Plan) -> None:
    work = Workload.load(plan)
    journal = Journal(name, plan)
    most = MOST_JOBS_IN_A_SEARCH if work.model.search else len(work.folds.parts)
    try:
        with start_workers(work, plan, most) as workers:
            findings = search(work, workers, journal) if work.model.search else Findings()
            cross_validate(name, work, workers, findings, plan["save"])
    except UserError as error:
        raise UserError(f"models.{name}: {error}") from error
    journal.discard()


def cross_validate(
    name: str, work: Workload, workers: Workers, findings: Findings, save: bool
) -> None:
    folds, shares = work.folds, test_shares(work.folds, work.model.predict)
    parts = [split.part for split in folds.splits]
    # The refit runs beside the folds, unless it needs the rounds that they find.
    waits = WHOLE in shares and work.model.early_stopping is not None and not work.model.search
    batches = [parts, [WHOLE]] if waits else [[WHOLE] * (WHOLE in shares) + parts]
    oof, test, scores, sizes = [], 0.0, list[float](), list[list[float]]()
    curves: dict[str, list[float]] = {}
    is_large = work.features.own[WHOLE].size >= FEWEST_CELLS_FOR_THREADS
    with progress_bar(name, sum(map(len, batches))) as advance:
        for batch in batches:
            jobs, threads = [], workers.threads_each(len(batch)) if is_large else 1
            for part in batch:
                params = findings.chosen.get(part, {})
                order = Order(params, refit_sizes(sizes), part == WHOLE, threads)
                # The first fold's model is saved too, for the report to explain.
                jobs.append(Job(part, order, part in shares, save and part in (*shares, parts[0])))
            for job, outcome in zip(jobs, workers.map(run_job, jobs), strict=True):
                if outcome.pickled:
                    write_bytes(fitted_path(name, job.part), outcome.pickled)
                if outcome.test is not None:
                    test = test + shares[job.part] * outcome.test
                if (split := folds.parts[job.part]) and outcome.scored is not None:
                    oof.append(outcome.scored)
                    sizes.append(outcome.best_sizes)
                    curves = curves or outcome.curves
                    scores.append(work.task.plain_score(folds.scored_rows(split), outcome.scored))
                    show_scores(name, folds, scores)
                advance()
    write_predictions(layout.MODELS / name, work.task, folds, np.vstack(oof), np.asarray(test))
    write_result(name, Result(scores, shares, curves, findings.candidates))


def run_job(work: Workload, job: Job) -> Outcome:
    split, features = work.folds.parts[job.part], work.matrix(job.part)
    fitted = fit_model(work, features, work.folds.training_rows(split), job.order)

    def predict(rows: np.ndarray) -> np.ndarray:
        prediction = fitted.predict(features.take(rows))
        if not np.isfinite(prediction).all():
            raise UserError("its predictions are not finite. Scale the recipe, or regularise more.")
        return prediction

    return Outcome(
        predict(work.folds.scored_rows(split)) if split else None,
        predict(work.features.test_rows) if job.predicts_test else None,
        pickle.dumps(fitted) if job.saves else None,
        fitted.best_sizes(),
        {
            name: list(map(float, losses))
            for name, losses in fitted.fits[0][0].learner.curves.items()
        },
    )


def test_shares(folds: Folds, predict: Any) -> dict[str, float]:
    """Each part's share in the test prediction."""
    refit = {"refit": 1.0, "both": 0.5, "folds": 0.0}[predict]
    shares = {WHOLE: refit} | {
        split.part: (1 - refit) / len(folds.splits) for split in folds.splits
    }
    return {part: share for part, share in shares.items() if share}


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
