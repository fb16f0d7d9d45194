"""Naive Bayes and ridge regression on n-gram counts, for several sets of training rows at once.

A pass over a sparse matrix costs little more for many outputs than for one, so the inner folds are
solved together. scikit-learn would make a pass for each fold, penalty and class.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from leadline.models.inner_stack import as_margins

PENALTIES = np.array([0.5, 3], np.float32)
SMOOTHINGS = (0.02, 1)
ITERATIONS = 12
# Bounds the coefficients that are solved for at once. The rarest n-grams give way.
MAX_COEFFICIENTS = 30_000_000
# Rows times classes. At the limit, the solver holds about 4 GB.
MAX_SCORES = 20_000_000


@dataclass
class Vocabulary:
    """The hashes that training rows have, in a block for each column."""

    hashes: list[np.ndarray]
    idfs: list[np.ndarray]

    @classmethod
    def fit(cls, blocks: list[sparse.csr_array], size: int) -> Self:
        vocabulary = cls([], [])
        for counts in blocks:
            texts = np.bincount(counts.indices)
            seen = np.flatnonzero(texts)
            kept = seen[np.argsort(-texts[seen], kind="stable")[: size // len(blocks)]]
            vocabulary.hashes.append(kept.astype(np.int32))
            vocabulary.idfs.append(1 + np.log(counts.shape[0] / texts[kept], dtype=np.float32))
        return vocabulary

    def matrices(self, blocks: list[sparse.csr_array]) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Which n-grams each row has, and their TF-IDF with each column's at length 1."""
        parts = []
        for counts, hashes, idf in zip(blocks, self.hashes, self.idfs, strict=True):
            part = counts[:, hashes]
            part.data = np.log(part.data, dtype=np.float32) + 1
            part.data *= idf[part.indices]
            norms = np.sqrt(with_values(part, part.data**2).sum(axis=1))
            part.data /= np.repeat(norms, np.diff(part.indptr))
            parts.append(part)
        tfidf = sparse.hstack(parts, "csr") if len(parts) > 1 else parts[0]
        return with_values(tfidf, np.ones_like(tfidf.data)), tfidf


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def times(matrix: sparse.sparray, dense: np.ndarray) -> np.ndarray:
    """The product with the first axis of an array of any shape."""
    flat = dense.reshape(len(dense), math.prod(dense.shape[1:]))
    return (matrix @ flat).reshape(matrix.shape[0], *dense.shape[1:])


@dataclass
class NgramModels:
    """Coefficients are (n-grams, variants, fits, width). Scores have rows in place of n-grams."""

    vocabulary: Vocabulary
    bayes: np.ndarray
    ridge: np.ndarray

    @classmethod
    def fit_score(
        cls,
        blocks: list[sparse.csr_array],
        mass: np.ndarray,
        classes: np.ndarray,
        residuals: np.ndarray,
    ) -> tuple[Self, np.ndarray]:
        """The last fit's models, and every fit's scores of the rows.

        `mass` is (rows, fits): each row's weight in each fit. Naive Bayes learns the one-hot
        `classes`, and ridge regression the `residuals`, which are (rows, fits, width).
        """
        outputs = len(PENALTIES) * residuals[0].size
        vocabulary = Vocabulary.fit(blocks, MAX_COEFFICIENTS // outputs)
        presence, tfidf = vocabulary.matrices(blocks)
        counts = times(presence.T, mass[:, :, None] * classes[:, None])
        bayes = np.stack([log_likelihoods(counts, each) for each in SMOOTHINGS], axis=1)
        ridge = solve_ridge(tfidf, mass, residuals, relevance(counts, tfidf, mass))
        scores = cls(vocabulary, bayes, ridge).scores_of(blocks, presence, tfidf)
        return cls(vocabulary, bayes[:, :, -1:].copy(), ridge[:, :, -1:].copy()), scores

    def scores(self, blocks: list[sparse.csr_array]) -> np.ndarray:
        return self.scores_of(blocks, *self.vocabulary.matrices(blocks))

    def scores_of(
        self, blocks: list[sparse.csr_array], presence: sparse.csr_array, tfidf: sparse.csr_array
    ) -> np.ndarray:
        # N-grams overlap, so a long text holds less evidence than naive Bayes takes it to.
        lengths = 1 + np.sqrt(sum(np.diff(counts.indptr) for counts in blocks), dtype=np.float32)
        bayes = times(presence, self.bayes) / lengths[:, None, None, None]
        return np.hstack([bayes, times(tfidf, self.ridge)])


def evened(counts: np.ndarray) -> np.ndarray:
    """As if each class, on the last axis, had the same total. Smoothing then favours none."""
    totals = counts.sum(axis=0, dtype=float) + 1
    return counts * (totals.mean(axis=-1, keepdims=True) / totals).astype(np.float32)


def log_likelihoods(counts: np.ndarray, smoothing: float) -> np.ndarray:
    return as_margins(np.log(evened(counts) + smoothing))


def relevance(counts: np.ndarray, tfidf: sparse.csr_array, mass: np.ndarray) -> np.ndarray:
    """Each coefficient's prior variance: how far its n-gram leans to one class, as in NB-SVM."""
    own = counts[..., 1:] if counts.shape[-1] == 2 else counts
    others = np.maximum(counts.sum(axis=-1, keepdims=True) - own, 0)
    leaning = np.abs(log_likelihoods(np.stack([own, others], axis=-1), 1))[..., 0]
    # Scaled so that the mean row keeps length 1, and the penalties keep their meaning.
    squares = with_values(tfidf, tfidf.data**2).T @ (mass / mass.sum(axis=0))
    return leaning / (np.einsum("nf,nfw->fw", squares, leaning) + 1e-9)


def solve_ridge(
    x: sparse.csr_array, mass: np.ndarray, wanted: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """Conjugate gradients on the dual problem, which has an unknown a row."""
    roots, variances = np.sqrt(mass)[:, None, :, None], variances[:, None]
    error = np.repeat(wanted[:, None] * roots, len(PENALTIES), axis=1)
    dual, direction, size = np.zeros_like(error), error, (error**2).sum(axis=0) + 1e-20
    for _ in range(ITERATIONS):
        slopes = times(x.T, direction * roots)
        slopes *= variances
        change = times(x, slopes) * roots + PENALTIES[:, None, None] * direction
        step = size / ((direction * change).sum(axis=0) + 1e-20)
        dual, error = dual + step * direction, error - step * change
        last_size, size = size, (error**2).sum(axis=0) + 1e-20
        direction = error + size / last_size * direction
    return times(x.T, dual * roots) * variances
