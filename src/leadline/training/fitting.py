"""Fitting a model to some rows: every target and seed, early stopping and pseudo-labels."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from leadline.core.errors import UserError
from leadline.models.fit import Fit
from leadline.models.learner import Brief, make_learner
from leadline.models.matrix import Matrix, Sample
from leadline.settings.models import Model
from leadline.task.goal import Goal
from leadline.task.target import by_class
from leadline.training.workload import Workload


@dataclass
class Fitted:
    fits: list[list[Fit]]  # By target, then by seed.
    log_target: bool

    def predict(self, features: Matrix, size: int | None = None) -> np.ndarray:
        means = [
            np.mean([fit.predict(features, size) for fit in fits], axis=0) for fits in self.fits
        ]
        prediction = np.hstack(means)
        return np.expm1(np.minimum(prediction, 700)) if self.log_target else prediction

    def best_sizes(self) -> list[float]:
        """For each target, the mean number of rounds at which early stopping ended, or NaN."""
        return [
            float(np.mean([fit.learner.best_size or np.nan for fit in fits])) for fits in self.fits
        ]


@dataclass
class Order:
    """How to fit, beyond what params.yaml says of the model."""

    params: dict[str, Any] = field(default_factory=dict)
    # Rounds for each target, where the folds have found them. Otherwise early stopping does.
    sizes: list[int] | None = None
    # Whether to fit again with the rows that early stopping held out.
    refit: bool = False
    threads: int = 1


def fit_model(work: Workload, features: Matrix, rows: np.ndarray, order: Order) -> Fitted:
    model = work.model.model_copy(update={"params": work.model.params | order.params})
    try:
        fits = [
            [fit_target(work, model, features, rows, order, index, seed) for seed in seeds(work)]
            for index in range(len(work.task.goals))
        ]
    except UserError:
        raise
    except Exception as error:
        # Libraries refuse an argument's value in their own ways, and only once they fit.
        if not is_refusal(error):
            raise
        reason = str(error).strip().partition("\nStack trace")[0]
        raise UserError(f"{model.kind} cannot fit with params {model.params}: {reason}") from error
    return Fitted(fits, model.log_target)


def is_refusal(error: Exception) -> bool:
    library = type(error).__module__.lstrip("_").partition(".")[0]
    return isinstance(error, ValueError | TypeError) or library in ("lightgbm", "catboost")


def seeds(work: Workload) -> range:
    return range(work.seed, work.seed + work.model.seeds)


def fit_target(
    work: Workload,
    model: Model,
    features: Matrix,
    rows: np.ndarray,
    order: Order,
    index: int,
    seed: int,
) -> Fit:
    goal, truth = work.task.goals[index], work.task.labels[:, index]
    brief = Brief.of(goal, seed, order.threads)

    def sample_of(chosen: np.ndarray) -> Sample:
        weights = goal.fitting_weights(truth[chosen], work.task.weights_of(chosen))
        return Sample(features.take(chosen), working_labels(goal, model, truth[chosen]), weights)

    def fit_on_all(size: int | None) -> Fit:
        sized = with_size(model, brief, size) if size else model
        fit = Fit(sized, brief, sample_of(rows))
        if not model.pseudo_labels:
            return fit
        test = features.take(work.features.test_rows)
        return Fit(
            sized, brief, with_pseudo_labels(sample_of(rows), test, fit, model.pseudo_labels)
        )

    if order.sizes or not (stopping := model.early_stopping):
        return fit_on_all(order.sizes[index] if order.sizes else None)
    hands = round(1 / stopping.share)
    fit_on, held = work.folds.inner_split(rows, 0, hands, seed, work.strata(rows))
    stopped = Fit(model, brief, sample_of(fit_on), sample_of(held), stopping.patience)
    found = stopped.learner
    if not (found.best_size and (stopping.refit or order.refit or model.pseudo_labels)):
        return stopped
    refitted = fit_on_all(found.best_size)
    refitted.learner.best_size, refitted.learner.curves = found.best_size, found.curves
    return refitted


def working_labels(goal: Goal, model: Model, truth: np.ndarray) -> np.ndarray:
    if model.log_target and truth.min() < 0:
        raise UserError(f"log_target is set, but {goal.target.name} goes below 0. Remove it.")
    return np.log1p(truth) if model.log_target else goal.to_working_scale(truth)


def with_size(model: Model, brief: Brief, size: int) -> Model:
    # Set last, so that it wins over another name for the same argument.
    argument = make_learner(model, brief).size_argument
    params = {name: value for name, value in model.params.items() if name != argument}
    return model.model_copy(update={"params": params | {argument: size}})


def with_pseudo_labels(sample: Sample, test: Matrix, teacher: Fit, confidence: float) -> Sample:
    """Add the test rows that the teacher is sure of. It knows only this fold's training labels."""
    shares = by_class(teacher.predict(test))
    sure = shares.max(axis=1) >= confidence
    weights = sample.weights
    return Sample(
        Matrix(test.columns, np.append(sample.features.rows, test.rows[sure])),
        np.append(sample.labels, shares.argmax(axis=1)[sure]),
        None if weights is None else np.append(weights, np.full(sure.sum(), weights.mean())),
    )
