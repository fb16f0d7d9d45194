"""One fitted estimator, with everything around it that no kind should have to repeat."""

import warnings

import numpy as np

from leadline.config.models import Estimator
from leadline.core.errors import UserError
from leadline.metrics.target import by_class, log_odds, normalised, softmax
from leadline.models.encoding import Encoder
from leadline.models.learner import Encoded, LearnerConfig, Stop, make_learner
from leadline.models.matrix import Matrix, Sample
from leadline.validation.folds import Folds

# Rows are predicted in batches of about this many cells, to bound the memory of encoded copies.
BATCH_CELLS = 20_000_000
ABSENT_CLASS_PROBABILITY = 1e-6
# Trees hold labels in float32, and take tiny gains for none.
MAX_MEAN_OVER_DEVIATION, MIN_DEVIATION = 1e4, 1e-3
# A quantile of the errors is taken on inner folds, until so many rows have been predicted.
RESIDUAL_FOLDS, ENOUGH_RESIDUALS = 5, 2000


class Fit:
    def __init__(
        self,
        spec: Estimator,
        config: LearnerConfig,
        sample: Sample,
        held_out: Sample | None = None,
        patience: int = 0,
    ) -> None:
        self.classes = config.classes
        # A fold may lack a rare class. The learner sees those present, numbered without gaps.
        self.present = np.unique(sample.labels).astype(np.intp) if config.classes else np.array([])
        self.learner = make_learner(spec, config.with_classes(self.present))
        self.encoder = Encoder.fit(self.learner.needs, sample.features)
        self.centre, self.spread, self.shift = 0.0, 1.0, 0.0
        self.base: Fit | None = None
        self.constant = float(sample.labels[0]) if np.ptp(sample.labels) == 0 else None
        if self.constant is not None:
            return
        self.base = Fit(spec.boost_from, config, sample) if spec.boost_from else None
        if not config.classes:
            self.centre, self.spread = self.label_scale(sample.labels)
        if held_out is not None and config.classes:
            held_out = held_out.take(np.flatnonzero(np.isin(held_out.labels, self.present)))
        stop = Stop(self.encode(held_out), patience) if held_out and len(held_out.labels) else None
        with warnings.catch_warnings():
            # Once a fold, these would bury the scores. Deprecations are for us, not for users.
            warnings.filterwarnings("ignore", category=FutureWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.learner.fit(self.encode(sample, is_training=True), self.encoder, stop)
        if config.objective == "quantile" and self.learner.config.objective != "quantile":
            tried = [(self, held_out)] if held_out and stop else self.inner_fits(sample)
            self.shift = error_quantile(tried, config.quantile)

    def label_scale(self, labels: np.ndarray) -> tuple[float, float]:
        """What to subtract from a regression's labels, and what to divide them by."""
        mean, deviation = float(labels.mean()), float(labels.std())
        standard = self.learner.needs_standard_labels
        if self.learner.config.objective == "poisson":
            return 0.0, mean if standard else 1.0
        return (
            mean if standard or abs(mean) > MAX_MEAN_OVER_DEVIATION * deviation else 0.0,
            deviation if standard or deviation < MIN_DEVIATION else 1.0,
        )

    def inner_fits(self, sample: Sample) -> list[tuple["Fit", Sample]]:
        """Fits like this one to most of the rows, each with the rows that it left out."""
        rows, config = np.arange(len(sample.labels)), self.learner.config
        folds, fits = sample.folds or Folds.single(len(rows)), []
        for index in range(min(RESIDUAL_FOLDS * ENOUGH_RESIDUALS // len(rows) + 1, RESIDUAL_FOLDS)):
            fit_on, held_out = folds.inner_split(rows, index, RESIDUAL_FOLDS, config.seed)
            fits.append(
                (Fit(self.learner.spec, config, sample.take(fit_on)), sample.take(held_out))
            )
        return fits

    def encode(self, sample: Sample, is_training: bool = False) -> Encoded:
        features = self.encoder.encode(sample.features, self.learner.dtype)
        start = self.start(sample.features, is_training)
        if self.classes:
            labels = np.searchsorted(self.present, sample.labels)
            margins = start if self.base else None
            return Encoded(features, labels, sample.weights, margins, sample.folds)
        labels = (sample.labels - start[:, 0]) / self.spread
        return Encoded(features, labels, sample.weights, folds=sample.folds)

    def start(self, features: Matrix, is_training: bool = False) -> np.ndarray:
        """What the learner's values, or its log-odds of the classes present, are added to."""
        if not self.base:
            return np.array([[self.centre]])
        # A base that remembers its rows would leave nothing to learn from them.
        if is_training and (left_out := self.base.learner.predict_left_out()) is not None:
            base = self.base.finish(left_out, features)
        else:
            base = self.base.predict(features)
        return log_odds(normalised(by_class(base)[:, self.present])) if self.classes else base

    def predict(self, features: Matrix, size: int | None = None) -> np.ndarray:
        step = max(BATCH_CELLS // max(sum(self.encoder.widths), 1), 1)
        starts = range(0, len(features), step)
        return np.vstack(
            [self.predict_batch(features.take(slice(i, i + step)), size) for i in starts]
        )

    def predict_batch(self, features: Matrix, size: int | None) -> np.ndarray:
        if self.constant is not None:
            raw = np.full((len(features), 1), 1.0 if self.classes else self.constant)
        else:
            encoded = self.encoder.encode(features, self.learner.dtype)
            raw = np.asarray(self.learner.predict(encoded, size), float).reshape(len(features), -1)
        return self.finish(raw, features)

    def finish(self, raw: np.ndarray, features: Matrix) -> np.ndarray:
        """The learner's output with its base, in the labels' units or for all of the classes."""
        if not self.classes:
            if raw.shape[1] > 1:
                raise UserError(
                    f"{self.learner.spec.kind} gives {raw.shape[1]} values a row, and one is "
                    "needed. Remove the argument that asks for several."
                )
            return raw * self.spread + self.start(features) + self.shift
        if self.base:
            raw = softmax(log_odds(raw) + self.start(features))
        if len(self.present) == self.classes:
            return raw if raw.shape[1] == 1 else normalised(raw)
        shares = np.full((len(features), self.classes), ABSENT_CLASS_PROBABILITY)
        shares[:, self.present] = raw if self.constant is not None else by_class(raw)
        return normalised(shares)


def error_quantile(tried: list[tuple[Fit, Sample]], quantile: float) -> float:
    """What a learner with no quantile loss must add, from its errors on rows that it never saw."""
    errors = np.hstack([rows.labels - fit.predict(rows.features)[:, 0] for fit, rows in tried])
    weights = [rows.weights for _, rows in tried if rows.weights is not None]
    joined = np.hstack(weights) if any(map(np.any, weights)) else None
    return float(np.quantile(errors, quantile, weights=joined, method="inverted_cdf"))
