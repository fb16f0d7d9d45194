"""One fitted estimator, with everything around it that no kind should have to repeat."""

import warnings
from dataclasses import replace

import numpy as np

from leadline.config.models import Estimator
from leadline.metrics.target import by_class, log_odds, normalised, softmax
from leadline.models.encoding import Encoder
from leadline.models.learner import Encoded, LearnerConfig, Stop, make_learner
from leadline.models.matrix import Matrix, Sample

# Rows are predicted in batches of about this many cells, to bound the memory of encoded copies.
BATCH_CELLS = 20_000_000
ABSENT_CLASS_PROBABILITY = 1e-6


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
        self.learner = make_learner(spec, replace(config, classes=len(self.present)))
        self.encoder = Encoder.fit(self.learner.needs, sample.features)
        self.centre, self.spread = 0.0, 1.0
        self.base: Fit | None = None
        self.constant = float(sample.labels[0]) if np.ptp(sample.labels) == 0 else None
        if self.constant is not None:
            return
        self.base = Fit(spec.boost_from, config, sample) if spec.boost_from else None
        if not config.classes and self.learner.needs_standard_labels:
            self.centre, self.spread = float(sample.labels.mean()), float(sample.labels.std())
        if held_out is not None and config.classes:
            held_out = held_out.take(np.flatnonzero(np.isin(held_out.labels, self.present)))
        stop = Stop(self.encode(held_out), patience) if held_out and len(held_out.labels) else None
        with warnings.catch_warnings():
            # Once a fold, these would bury the scores. Deprecations are for us, not for users.
            warnings.filterwarnings("ignore", category=FutureWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.learner.fit(self.encode(sample), self.encoder, stop)

    def encode(self, sample: Sample) -> Encoded:
        features = self.encoder.encode(sample.features, self.learner.dtype)
        if self.classes:
            labels = np.searchsorted(self.present, sample.labels)
            margins = self.head_start(sample.features)
            return Encoded(features, labels, sample.weights, margins, sample.folds)
        start = self.base.predict(sample.features)[:, 0] if self.base else self.centre
        labels = (sample.labels - start) / self.spread
        return Encoded(features, labels, sample.weights, folds=sample.folds)

    def head_start(self, features: Matrix) -> np.ndarray | None:
        """The base model's log-odds of the classes that are present."""
        if not self.base:
            return None
        return log_odds(normalised(by_class(self.base.predict(features))[:, self.present]))

    def predict(self, features: Matrix, size: int | None = None) -> np.ndarray:
        step = max(BATCH_CELLS // max(sum(self.encoder.widths), 1), 1)
        starts = range(0, len(features), step)
        return np.vstack(
            [self.predict_batch(features.take(slice(i, i + step)), size) for i in starts]
        )

    def predict_batch(self, features: Matrix, size: int | None) -> np.ndarray:
        if self.constant is None:
            encoded = self.encoder.encode(features, self.learner.dtype)
            raw = np.asarray(self.learner.predict(encoded, size), float).reshape(len(features), -1)
            if self.base and self.classes:
                raw = softmax(log_odds(raw) + self.head_start(features))
            elif self.base:
                raw += self.base.predict(features)
        else:
            raw = np.full((len(features), 1), 1.0 if self.classes else self.constant)
        if not self.classes:
            return raw * self.spread + self.centre
        if len(self.present) == self.classes:
            return raw if raw.shape[1] == 1 else normalised(raw)
        shares = np.full((len(features), self.classes), ABSENT_CLASS_PROBABILITY)
        shares[:, self.present] = raw if self.constant is not None else by_class(raw)
        return normalised(shares)
