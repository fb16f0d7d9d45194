"""Fitting a model to some rows: every target and seed, early stopping and pseudo-labels."""

from dataclasses import dataclass, field, replace
from itertools import chain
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

MIN_SHARE_OF_A_COUNT = 0.01
MAX_LOG = 700  # A float cannot hold the exponential of much more.


@dataclass
class Fitted:
    fits: list[list[Fit]]  # By target, then by seed.
    offsets: list[Offsets]  # By target, as are the lowest values to predict.
    floors: list[float]
    log_target: bool

    @classmethod
    def join(cls, parts: list[list["Fitted"]]) -> "Fitted":
        """From fits of one target and seed each, listed by target and then by seed."""
        return cls(
            [[part.fits[0][0] for part in own] for own in parts],
            [own[0].offsets[0] for own in parts],
            [own[0].floors[0] for own in parts],
            parts[0][0].log_target,
        )

    def predict(self, features: Matrix, size: int | None = None) -> np.ndarray:
        predictions = []
        for fits, offsets, floor in zip(self.fits, self.offsets, self.floors, strict=True):
            by_seed = [offsets.restore(fit.predict(features, size), features) for fit in fits]
            predictions.append(averaged(by_seed, self.log_target, floor))
        return np.hstack(predictions)


def averaged(by_seed: list[np.ndarray], log_target: bool, floor: float) -> np.ndarray:
    mean = np.mean(by_seed, axis=0)
    return np.maximum(np.expm1(np.minimum(mean, MAX_LOG)) if log_target else mean, floor)


@dataclass
class FitOptions:
    """How to fit, beyond what params.yaml says of the model."""

    params: dict[str, Any] = field(default_factory=dict)
    # Rounds for each target, where the folds have found them. Otherwise early stopping does.
    sizes: list[int] | None = None
    # Whether this is the refit for test, which takes back the rows that early stopping held out.
    refit: bool = False
    threads: int = 1
    # One target and one of the seeds, by position, in place of them all.
    only: tuple[int, int] | None = None


def fit_model(
    data: TrainingData, features: Matrix, rows: np.ndarray, options: FitOptions
) -> Fitted:
    model = data.model.model_copy(update={"params": data.model.params | options.params})
    if data.folds.times is not None and not options.refit:
        # Test lies after the scored rows, which could not have known it.
        model = model.model_copy(update={"pseudo_labels": None})
    offsets = Offsets.by_target(model, data.task.scorers, features)
    targets, seeds = list(range(len(offsets))), list(range(model.seeds))
    if options.only:
        targets, seeds = [options.only[0]], [options.only[1]]
    fitters = [
        TargetFitter(
            data, model, features, offsets[i].usable(features, rows), offsets[i], i, options
        )
        for i in targets
    ]
    try:
        fits = [[fitter.fit(shift) for shift in seeds] for fitter in fitters]
    except UserError:
        raise
    except Exception as error:
        # Libraries refuse an argument's value in their own ways, and only once they fit.
        if not is_refusal(error):
            raise
        reason = str(error).strip().partition("\nStack trace")[0]
        raise UserError(f"{model.kind} cannot fit with params {model.params}: {reason}") from error
    floors = [fitter.floor() for fitter in fitters]
    return Fitted(fits, [offsets[i] for i in targets], floors, model.log_target)


def is_refusal(error: Exception) -> bool:
    library = type(error).__module__.lstrip("_").partition(".")[0]
    return isinstance(error, ValueError | TypeError) or library in ("lightgbm", "catboost")


@dataclass
class TargetFitter:
    """Fits the model to one target of some rows."""

    data: TrainingData
    model: Model
    features: Matrix
    rows: np.ndarray
    offsets: Offsets
    index: int
    options: FitOptions

    @property
    def scorer(self) -> Scorer:
        return self.data.task.scorers[self.index]

    def config(self, seed_shift: int) -> LearnerConfig:
        config = LearnerConfig.of(self.scorer, self.data.seed + seed_shift, self.options.threads)
        columns = dict.fromkeys(chain(*self.data.features.columns.values()))
        config = replace(config, seed_shift=seed_shift, columns=tuple(self.offsets.shown(columns)))
        if self.model.offset and config.objective == "poisson":
            return replace(config, objective="squared")  # What is left of a count may be negative.
        return config

    def sample(self, rows: np.ndarray) -> Sample:
        task, power = self.data.task, self.model.unit_power
        labels = working_labels(self.scorer, self.model, task.labels[rows, self.index])
        weights = task.fitting_weights(self.index, rows, self.rows)
        sample = Sample(self.features.take(rows), labels, weights, self.data.folds.take(rows))
        # By default, the power under which the loss on the original labels is unchanged.
        neutral = 2 if self.scorer.objective == "squared" else 1
        return self.offsets.remove(sample, neutral if power is None else power)

    def fit(self, seed_shift: int) -> Fit:
        config, sizes = self.config(seed_shift), self.options.sizes
        if sizes or not (stopping := self.model.early_stopping):
            return self.fit_on_all(config, sizes[self.index] if sizes else None)
        fit_on, held_out = self.data.folds.inner_split(
            self.rows, 0, round(1 / stopping.share), config.seed, self.data.strata(self.rows)
        )
        samples = self.sample(fit_on), self.sample(held_out)
        stopped = Fit(self.model, config, *samples, stopping.patience)
        found, refits = stopped.learner, stopping.refit or self.options.refit
        if not (found.best_size and (refits or self.model.pseudo_labels)):
            return stopped
        refitted = self.fit_on_all(config, found.best_size)
        refitted.learner.best_size, refitted.learner.curves = found.best_size, found.curves
        refitted.learner.loss_name = found.loss_name
        return refitted

    def fit_on_all(self, config: LearnerConfig, size: int | None) -> Fit:
        model = with_size(self.model, config, size) if size else self.model
        fit = Fit(model, config, sample := self.sample(self.rows))
        if not model.pseudo_labels:
            return fit
        test = self.features.take(self.data.features.test_rows)
        return Fit(model, config, with_pseudo_labels(sample, test, fit, model.pseudo_labels))

    def floor(self) -> float:
        """The least to predict."""
        labels = self.data.task.labels[self.rows, self.index]
        if self.scorer.objective == "poisson":
            # The deviance has no bound near 0, where a model with another loss may predict.
            return MIN_SHARE_OF_A_COUNT * float(labels[labels > 0].min(initial=labels.mean()))
        # A correction to an offset of 0 may be negative, though no label is.
        return 0 if self.model.offset and labels.min() >= 0 else -np.inf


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
