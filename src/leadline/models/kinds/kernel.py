"""A kernel model that learns how much each column matters."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from scipy import linalg

from leadline.models.encoding import Encoder
from leadline.models.learner import Encoded, Learner, Space, Stop
from leadline.models.linear_head import LinearHead
from leadline.models.smoothing import Squash
from leadline.settings.models import Range
from leadline.task.losses import indicators

ROWS_AT_ONCE = 2048


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = first @ (-2 * second.T)
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def matern(apart: np.ndarray) -> np.ndarray:
    return (1 + apart) * np.exp(-apart)


class Kernel(Learner):
    """A Matérn 3/2 kernel on `centres` rows (Nyström), under a linear model.

    Each column's length scale comes first, from `steps` of gradient ascent on a Gaussian
    process's likelihood, each on a fresh `batch_size` rows.
    """

    needs = "flagged"
    dtype = np.float32
    needs_standard_labels = True
    defaults: ClassVar[dict[str, Any]] = {
        "centres": 1000,
        "steps": 30,
        "batch_size": 400,
        "learning_rate": 0.15,
        "stiffness": 1.0,
    }
    space: ClassVar[Space] = {
        "learning_rate": Range(low=0.02, high=0.3, log=True),
        "stiffness": Range(low=0.2, high=5.0, log=True),
    }

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        random = np.random.default_rng(self.brief.seed)
        self.squash = Squash.fit(rows.x)
        x = self.squash(rows.x)
        owners = np.repeat(np.arange(len(encoder.widths)), encoder.widths)
        self.scales = self.learn_scales(x, indicators(rows.y, self.brief.width), owners, random)
        self.centres = x[random.permutation(len(x))[: self.params["centres"]]] * self.scales
        among = matern(distances(self.centres.astype(float), self.centres.astype(float)))
        root = linalg.cholesky(among + 1e-4 * np.eye(len(among)), lower=True)
        whitening = linalg.lapack.dtrtri(root, lower=True)[0].T.astype(np.float32)
        basis = np.vstack(
            [piece.astype(np.float32) @ whitening for piece in self.likenesses(rows.x)],
            dtype=np.float32,
        )
        self.head = LinearHead.fit(rows._replace(x=basis), self.brief, self.params["stiffness"])
        self.head.slopes = whitening @ self.head.slopes

    def learn_scales(
        self, x: np.ndarray, ideal: np.ndarray, owners: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Adam on the logarithms of each column's scale, the signal and the noise."""
        ideal = (ideal - ideal.mean(axis=0)) / np.sqrt(ideal.var(axis=0).mean())
        start = np.append(
            np.full(owners[-1] + 1, -np.log(x.var(axis=0).sum() + 1e-9) / 2), [0, -1.5]
        )
        point, mean, square = start.copy(), np.zeros(len(start)), np.zeros(len(start))
        for step in range(1, self.params["steps"] + 1):
            batch = random.choice(len(x), min(self.params["batch_size"], len(x)), replace=False)
            by_column, *rest = likelihood_slopes(
                x[batch] * np.exp(point[owners]), ideal[batch], *np.exp(point[-2:])
            )
            # A weak prior keeps a small table from switching columns on and off by chance.
            slope = (
                np.append(np.bincount(owners, by_column), rest)
                - (point - start) * len(batch) / len(x) / 2
            )
            mean, square = 0.7 * mean + 0.3 * slope, 0.9 * square + 0.1 * slope**2
            direction = mean / (1 - 0.7**step) / (np.sqrt(square / (1 - 0.9**step)) + 0.1)
            point += self.params["learning_rate"] * direction
        return np.exp(point[owners]).astype(np.float32)

    def likenesses(self, x: np.ndarray) -> Iterator[np.ndarray]:
        for start in range(0, len(x), ROWS_AT_ONCE):
            scaled = self.squash(x[start : start + ROWS_AT_ONCE]) * self.scales
            yield matern(distances(scaled.astype(float), self.centres.astype(float)))

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return np.vstack([self.head.predict(piece) for piece in self.likenesses(x)])


def likelihood_slopes(
    x: np.ndarray, ideal: np.ndarray, signal: float, noise: float
) -> tuple[np.ndarray, float, float]:
    """The log likelihood's derivatives by the logs of each column's scale, signal and noise."""
    apart = distances(x, x)
    decay = signal * np.exp(-apart)
    covariance = (1 + apart) * decay
    root = linalg.cholesky(covariance + (noise + 1e-4 * signal) * np.eye(len(x)), lower=True)
    inverse = linalg.lapack.dpotri(root, lower=True)[0]
    inverse += np.tril(inverse, -1).T
    solved = inverse @ ideal
    # The derivative by each cell of the covariance.
    by_cell = (solved @ solved.T - ideal.shape[1] * inverse) / 2
    pull = by_cell * decay
    by_column = 2 * ((x * (pull @ x)).sum(axis=0) - pull.sum(axis=1) @ x**2)
    return by_column, float(np.vdot(by_cell, covariance)), float(noise * by_cell.trace())
