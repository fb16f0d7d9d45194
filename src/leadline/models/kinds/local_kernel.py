"""A kernel model of each row's nearest neighbours, for detail that a global one misses."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from leadline.config.models import Range
from leadline.core.parallel.threads import in_threads, slices
from leadline.metrics.losses import indicators, inverse_link, link, losses_and_gradients
from leadline.models.encoding import Encoder
from leadline.models.feature_map import Batch, FeatureMap
from leadline.models.kriging import SHORTLIST, Groups, Kriging, nearest, nearly_nearest
from leadline.models.learner import Cost, Encoded, Learner, Space, Stop

STEPS_PER_SEARCH = 5  # The neighbours change little from one step to the next.
ROWS_AT_ONCE = 128
FIRST_LOG_NOISE, MIN_NOISE = -1.5, 1e-3
MIN_WEIGHT, MIN_VARIANCE = 1e-6, 0.05


class LocalKernel(Learner):
    """A Gaussian process on each row's nearest `neighbours`, also known as local kriging.

    It learns the feature map of `kernel`, and so what "near" means: each of its `steps` predicts
    `batch_size` training rows from the others. The likelihood's own parameters are the log of the
    noise, and for classes the log of a slope and the intercepts that give log-odds.
    """

    dtype = np.float32
    cells_per_thread = 50_000
    bytes_per_cell = 160
    holds_training_rows = True
    needs_standard_labels = True
    defaults: ClassVar[dict[str, Any]] = {
        "neighbours": 48,
        "pieces": 10,
        "directions": 0,
        "steps": 50,
        "batch_size": 128,
        "learning_rate": 0.2,
    }
    space: ClassVar[Space] = {
        "neighbours": Range(low=16, high=96, log=True),
        "pieces": Range(low=1, high=24, log=True),
        "directions": Range(low=0, high=8),
        "learning_rate": Range(low=0.05, high=0.4, log=True),
    }

    def cost(self, rows: int, columns: int) -> Cost:
        pair, asked = 2 + columns / 20, self.params["steps"] * self.params["batch_size"]
        fit = asked * (rows * pair + 1e3 * columns + 2e4)
        return Cost(fit, min(rows, 2 * SHORTLIST) * pair + 5e4)

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        params, config = self.params, self.config
        weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
        self.weights, ideal = weights / weights.mean(), indicators(rows.y, config.width)
        # What the neighbours correct: a base model's log-odds, or else the mean.
        self.centre, margins = np.zeros(config.width), rows.margins
        if margins is None:
            self.centre = link(config.objective, np.average(ideal, 0, weights, keepdims=True))[0]
            margins = np.broadcast_to(self.centre, ideal.shape)
        self.residuals = ideal - inverse_link(config.objective, margins)
        if config.classes:  # Newton's step, which is in log-odds.
            self.residuals /= max(np.average(self.residuals**2, 0, weights).mean(), MIN_VARIANCE)
        # A new row has none of its group to go by, so a training row must do without them too.
        groups = rows.folds.groups if rows.folds else None
        self.groups = groups if groups is not None and np.ptp(groups) else np.arange(len(ideal))
        self.outsiders = len(ideal) - np.unique_counts(self.groups).counts.max()

        random = np.random.default_rng(config.seed)
        own = np.append(FIRST_LOG_NOISE, np.zeros(1 + config.width))
        self.feature_map = FeatureMap.start(
            rows.x, encoder.widths, params["pieces"], params["directions"], own, random
        )
        batches = self.batches(rows._replace(y=ideal, margins=margins), random)
        self.feature_map.learn(rows.x, batches, params["steps"], params["learning_rate"])
        self.points = self.feature_map(rows.x)

    def batches(self, rows: Encoded, random: np.random.Generator) -> Iterator[Batch]:
        """Rows to predict, with their neighbours under the map as it then is."""
        count, groups = len(rows.y), self.groups
        steps, size = self.params["steps"], min(self.params["batch_size"], count)
        # Half of the neighbours teach the map as well as all, in a third of the time.
        neighbours = min((self.params["neighbours"] + 1) // 2, self.outsiders)
        for done in range(0, steps, STEPS_PER_SEARCH):
            points, coming = self.feature_map(rows.x), min(STEPS_PER_SEARCH, steps - done)
            asked = np.hstack([random.choice(count, size, replace=False) for _ in range(coming)])
            theirs = groups[asked], groups
            near = nearest(points[asked], points, neighbours, theirs, self.config.threads)
            for lines in np.split(np.column_stack([asked, near]), coming):
                used, places = np.unique(lines, return_inverse=True)
                gradient = partial(self.gradient, rows, used, places.reshape(size, -1))
                yield Batch(used, gradient, size / count)

    def kriging(self, points: np.ndarray, near: np.ndarray, log_noise: float) -> Kriging:
        noise = max(np.exp(log_noise), MIN_NOISE) / np.maximum(self.weights[near], MIN_WEIGHT)
        return Kriging(points, self.residuals[near], noise)

    def gradient(
        self, rows: Any, used: np.ndarray, places: np.ndarray, points: np.ndarray, own: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A line of `places` is where in `used` a row to predict is, and then its neighbours."""
        asked, near = used[places[:, 0]], used[places[:, 1:]]
        kriging, slope = self.kriging(points[places], near, own[0]), np.exp(own[1])
        output = rows.margins[asked] + slope * kriging.mean + own[2:]
        losses, errors = losses_and_gradients(self.config.objective, output, rows.y[asked])
        by_output = -errors * self.weights[asked, None]
        if self.config.objective == "squared":  # The likelihood, at the errors' own variance.
            by_output /= 2 * np.mean(losses * self.weights[asked]) + 1e-12
        by_place, by_noise = kriging.gradient(slope * by_output)
        by_link = np.append(slope * np.vdot(by_output, kriging.mean), by_output.sum(axis=0))
        # A regression needs no link, and would only pick up the batches' noise in one.
        by_own = np.append(by_noise, by_link if self.config.classes else 0 * by_link)
        summed = sparse.coo_array((np.ones(places.size), (places.ravel(), np.arange(places.size))))
        return summed @ by_place.reshape(places.size, -1), by_own

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return self.predict_at(self.feature_map(x), len(self.points))

    def predict_left_out(self) -> np.ndarray:
        return self.predict_at(self.points, self.outsiders, (self.groups, self.groups))

    def predict_at(self, points: np.ndarray, available: int, groups: Groups = ()) -> np.ndarray:
        own, threads = self.feature_map.parameters.likelihood, self.config.threads
        count = min(self.params["neighbours"], available)
        near = nearly_nearest(points, self.points, count, groups, threads)

        def mean(piece: slice) -> np.ndarray:
            together = np.concatenate([points[piece, None], self.points[near[piece]]], axis=1)
            return self.kriging(together, near[piece], own[0]).mean

        means = np.vstack(in_threads(mean, slices(len(points), ROWS_AT_ONCE), threads))
        return inverse_link(self.config.objective, self.centre + np.exp(own[1]) * means + own[2:])
