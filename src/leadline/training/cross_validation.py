"""A model's out-of-fold and test predictions."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.files import write_bytes
from leadline.core.stage import Plan
from leadline.parallel.progress import tracked
from leadline.parallel.workers import Workers, start_workers
from leadline.settings.models import Predict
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
    folds, shares = work.folds, shares_in_test(work.folds, work.model.predict)
    scores, oof, test = list[float](), [], np.zeros(1)
    curves: dict[str, list[float]] = {}
    fits = fit_parts(work, workers, findings, shares, save)
    for part, outcome in tracked(fits, name, len(folds.splits) + (WHOLE in shares)):
        if outcome.pickled:
            write_bytes(fitted_path(name, part), outcome.pickled)
        if outcome.test is not None:
            test = test + shares[part] * outcome.test
        if (split := folds.parts[part]) and outcome.scored is not None:
            oof.append(outcome.scored)
            curves = curves or outcome.curves
            scores.append(work.task.plain_score(folds.scored_rows(split), outcome.scored))
            show_scores(name, folds, scores)
    write_predictions(layout.MODELS / name, work.task, folds, np.vstack(oof), test)
    write_result(name, Result(scores, shares, curves, findings.candidates))


def fit_parts(
    work: Workload, workers: Workers, findings: Findings, shares: dict[str, float], save: bool
) -> Iterator[tuple[str, Outcome]]:
    parts, refit = [split.part for split in work.folds.splits], [WHOLE] * (WHOLE in shares)
    # The first fold's model is saved too, for the report to explain.
    saved = [*shares, parts[0]] if save else []
    # The refit runs beside the folds, unless it needs the rounds that they find.
    waits = refit and work.model.early_stopping and not work.model.search
    is_large = work.features.own[WHOLE].size >= FEWEST_CELLS_FOR_THREADS
    sizes: list[list[float]] = []
    for batch in [parts, refit] if waits else [refit + parts]:
        threads, jobs = workers.threads_each(len(batch)) if is_large else 1, []
        for part in batch:
            order = Order(findings.chosen.get(part, {}), refit_sizes(sizes), part == WHOLE, threads)
            jobs.append(Job(part, order, part in shares, part in saved))
        for part, outcome in zip(batch, workers.map(run_job, jobs), strict=True):
            sizes.append(outcome.best_sizes)
            yield part, outcome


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


def shares_in_test(folds: Folds, predict: Predict | None) -> dict[str, float]:
    """Each part's share in the test prediction."""
    refit = {"refit": 1.0, "both": 0.5, "folds": 0.0}[predict or "refit"]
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
