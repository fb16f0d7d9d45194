"""Fitting a model to some rows: every target and seed, early stopping and pseudo-labels."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from leadline.config.models import Model
from leadline.core.errors import UserError
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import by_class
from leadline.models.fit import Fit
from leadline.models.learner import LearnerConfig, make_learner
from leadline.models.matrix import Matrix, Sample
from leadline.models.training.offsets import Offsets
from leadline.models.training.training_data import TrainingData


@dataclass
class Fitted:
    fits: list[list[Fit]]  # By target, then by seed.
    log_target: bool
    offsets: Offsets

    def predict(self, features: Matrix, size: int | None = None) -> np.ndarray:
        means = [
            np.mean([fit.predict(features, size) for fit in fits], axis=0) for fits in self.fits
        ]
        prediction = self.offsets.restore(np.hstack(means), features)
        return np.expm1(np.minimum(prediction, 700)) if self.log_target else prediction

    def best_sizes(self) -> list[float]:
        """For each target, the mean number of rounds at which early stopping ended, or NaN."""
        return [
            float(np.mean([fit.learner.best_size or np.nan for fit in fits])) for fits in self.fits
        ]


@dataclass
class FitOptions:
    """How to fit, beyond what params.yaml says of the model."""

    params: dict[str, Any] = field(default_factory=dict)
    # Rounds for each target, where the folds have found them. Otherwise early stopping does.
    sizes: list[int] | None = None
    # Whether to fit again with the rows that early stopping held out.
    refit: bool = False
    threads: int = 1


def fit_model(
    data: TrainingData, features: Matrix, rows: np.ndarray, options: FitOptions
) -> Fitted:
    model = data.model.model_copy(update={"params": data.model.params | options.params})
    try:
        fits = [
            [fit_target(data, model, features, rows, options, index, seed) for seed in seeds(data)]
            for index in range(len(data.task.scorers))
        ]
    except UserError:
        raise
    except Exception as error:
        # Libraries refuse an argument's value in their own ways, and only once they fit.
        if not is_refusal(error):
            raise
        reason = str(error).strip().partition("\nStack trace")[0]
        raise UserError(f"{model.kind} cannot fit with params {model.params}: {reason}") from error
    return Fitted(fits, model.log_target, Offsets.of(model, data.task.scorers, features))


def is_refusal(error: Exception) -> bool:
    library = type(error).__module__.lstrip("_").partition(".")[0]
    return isinstance(error, ValueError | TypeError) or library in ("lightgbm", "catboost")


def seeds(data: TrainingData) -> range:
    return range(data.seed, data.seed + data.model.seeds)


def fit_target(
    data: TrainingData,
    model: Model,
    features: Matrix,
    rows: np.ndarray,
    options: FitOptions,
    index: int,
    seed: int,
) -> Fit:
    scorer, truth = data.task.scorers[index], data.task.labels[:, index]
    config = LearnerConfig.of(scorer, seed, options.threads)
    offsets = Offsets.of(model, data.task.scorers, features)
    # The power under which the loss on the original labels is unchanged.
    neutral_power = 2 if config.objective == "squared" else 1
    unit_power = neutral_power if model.unit_power is None else model.unit_power
    if model.offset and config.objective == "poisson":
        config = replace(config, objective="squared")  # What is left of a count may be negative.
    rows = offsets.usable(features, rows)

    def sample_of(chosen: np.ndarray) -> Sample:
        weights = scorer.fitting_weights(truth[chosen], data.task.weights_of(chosen))
        labels = working_labels(scorer, model, truth[chosen])
        sample = Sample(features.take(chosen), labels, weights, data.folds.take(chosen))
        return offsets.remove(sample, unit_power)

    def fit_on_all(size: int | None) -> Fit:
        sized = with_size(model, config, size) if size else model
        fit = Fit(sized, config, sample_of(rows))
        if not model.pseudo_labels:
            return fit
        test = features.take(data.features.test_rows)
        return Fit(
            sized, config, with_pseudo_labels(sample_of(rows), test, fit, model.pseudo_labels)
        )

    if options.sizes or not (stopping := model.early_stopping):
        return fit_on_all(options.sizes[index] if options.sizes else None)
    n_splits = round(1 / stopping.share)
    fit_on, validation_rows = data.folds.inner_split(rows, 0, n_splits, seed, data.strata(rows))
    stopped = Fit(model, config, sample_of(fit_on), sample_of(validation_rows), stopping.patience)
    found = stopped.learner
    if not (found.best_size and (stopping.refit or options.refit or model.pseudo_labels)):
        return stopped
    refitted = fit_on_all(found.best_size)
    refitted.learner.best_size, refitted.learner.curves = found.best_size, found.curves
    return refitted


def working_labels(scorer: Scorer, model: Model, truth: np.ndarray) -> np.ndarray:
    if model.log_target and truth.min() < 0:
        raise UserError(f"log_target is set, but {scorer.target.name} goes below 0. Remove it.")
    return np.log1p(truth) if model.log_target else scorer.to_working_scale(truth)


def with_size(model: Model, config: LearnerConfig, size: int) -> Model:
    # Set last, so that it wins over another name for the same argument.
    argument = make_learner(model, config).size_argument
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
