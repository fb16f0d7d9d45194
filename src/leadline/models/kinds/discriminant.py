"""Discriminant analysis, for many classes with few rows each."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.covariance import shrunk_covariance
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler

from leadline.config.models import Range
from leadline.metrics.target import by_class
from leadline.models.encoding import Encoder
from leadline.models.inner_stack import InnerStack, as_margins, inner_splits
from leadline.models.learner import Cost, Encoded, Learner, Space, Stop
from leadline.models.preprocessing import RobustScaler

MAX_NEIGHBOURS = 5_000
ROWS_AT_ONCE = 2_000
BINS = 12
# With few rows a class, fewer folds would calibrate on much weaker fits than the final one.
INNER_FOLDS = 10
PULL = 1.0


@dataclass
class ClassDistances:
    """Mahalanobis distances under the covariance that the classes share."""

    whitening: np.ndarray
    present: np.ndarray
    centres: np.ndarray
    neighbours: np.ndarray  # Training rows, in order of class.
    firsts: np.ndarray  # Where each class starts among them.

    @classmethod
    def fit(cls, x: np.ndarray, labels: np.ndarray, shrinkage: float) -> Self:
        present, labels = np.unique(labels, return_inverse=True)
        groups = pd.DataFrame(x).groupby(labels)
        centres = groups.mean().to_numpy()
        within = x - centres[labels]
        variances, axes = np.linalg.eigh(shrunk_covariance(within.T @ within / len(x), shrinkage))
        whitening = axes / np.sqrt(np.maximum(variances, 1e-6))
        kept = np.flatnonzero(groups.cumcount() <= MAX_NEIGHBOURS // len(present))
        kept = kept[np.argsort(labels[kept], kind="stable")]
        firsts = np.unique(labels[kept], return_index=True)[1]
        return cls(whitening, present, centres @ whitening, x[kept] @ whitening, firsts)

    def scores(self, x: np.ndarray, classes: int) -> np.ndarray:
        """(rows, 2, classes): closeness to each class's centre, and to its nearest row."""
        whitened = x @ self.whitening
        nearest = [
            np.minimum.reduceat(euclidean_distances(batch, self.neighbours), self.firsts, axis=1)
            for batch in np.array_split(whitened, len(x) // ROWS_AT_ONCE + 1)
        ]
        apart = np.stack([euclidean_distances(whitened, self.centres), np.vstack(nearest)], axis=1)
        # The logarithm gives heavy tails, so that an odd row is not wrong with certainty.
        closeness = -np.log1p(apart)
        scores = np.repeat(closeness.min(axis=2, keepdims=True), classes, axis=2)
        scores[..., self.present] = closeness
        return scores


class Discriminant(Learner):
    """Distances to each class, calibrated on inner folds. Values are cut into bins as classes.

    `shrinkage`, from 0 to 1, pulls the covariance towards equal variances with no correlation.
    """

    needs = "flagged"
    holds_training_rows = True
    defaults: ClassVar[dict[str, Any]] = {"shrinkage": 0.3}
    space: ClassVar[Space] = {"shrinkage": Range(low=0.01, high=0.9, log=True)}

    def cost(self, rows: int, columns: int) -> Cost:
        row = min(rows, MAX_NEIGHBOURS) * (10 + columns / 10)
        return Cost(1e8 + 2 * rows * row, row)

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        if not self.config.classes:
            edges = np.quantile(rows.y, np.linspace(0, 1, BINS + 1)[:-1], method="lower")
            bins = np.searchsorted(edges, rows.y) + (rows.y == rows.y.max())
            bins = np.unique(bins, return_inverse=True)[1]
            self.bin_means = np.bincount(bins, rows.y) / np.bincount(bins)
            rows = rows._replace(y=bins)
        self.log_counts = np.log(np.bincount(rows.y, rows.weights) + 1e-3)
        self.robust, self.lowest = RobustScaler.fit(rows.x), rows.x.min(axis=0)
        self.standard = StandardScaler().fit(np.sqrt(rows.x - self.lowest))
        views = self.views(rows.x)

        def fit_views(chosen: np.ndarray | slice) -> list[ClassDistances]:
            shrinkage = self.params["shrinkage"]
            return [ClassDistances.fit(x[chosen], rows.y[chosen], shrinkage) for x in views]

        held_out, scores = np.empty(0, np.intp), []
        for fit_on, held in inner_splits(rows, self.config, INNER_FOLDS):
            held_out = np.append(held_out, held)
            scores.append(self.scores(fit_views(fit_on), [x[held] for x in views]))
        config = replace(self.config, objective="classes", classes=len(self.log_counts))
        self.distances = fit_views(slice(None))
        self.stack = InnerStack.fit(np.vstack(scores), rows, held_out, config, PULL)

    def views(self, x: np.ndarray) -> list[np.ndarray]:
        """Robustly scaled, and as square roots, which give counts and shares an even variance."""
        roots = self.standard.transform(np.sqrt(np.maximum(x - self.lowest, 0)))
        return [self.robust(x).astype(float), np.clip(roots, -8, 8)]

    def scores(self, distances: list[ClassDistances], views: list[np.ndarray]) -> np.ndarray:
        prior = np.tile(self.log_counts, (len(views[0]), 1, 1))
        closeness = [
            each.scores(x, len(self.log_counts)) for each, x in zip(distances, views, strict=True)
        ]
        return as_margins(np.hstack([prior, *closeness]))

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        shares = self.stack.predict(self.scores(self.distances, self.views(x)))
        return shares if self.config.classes else by_class(shares) @ self.bin_means
