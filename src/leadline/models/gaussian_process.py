"""Distances, kernels and the derivatives that a feature map is learned by."""

import numpy as np
from scipy import linalg

JITTER = 1e-4


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between all rows of two tables, or of each pair in two stacks of tables."""
    squares = first @ (-2 * second.mT)
    squares += np.einsum("...j,...j", first, first)[..., None]
    squares += np.einsum("...j,...j", second, second)[..., None, :]
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def matern(distance: np.ndarray) -> np.ndarray:
    return (1 + distance) * np.exp(-distance)


def by_points(pull: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The derivative by each point, where `pull` draws every pair together like a spring."""
    return pull @ points - pull.sum(axis=-1)[..., None] * points


def likelihood_gradient(
    targets: np.ndarray, points: np.ndarray, log_variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log likelihood's derivatives by each point, and by the logs of signal and noise."""
    (signal, noise), distance = np.exp(log_variances), distances(points, points)
    decay = signal * np.exp(-distance)
    covariance = (1 + distance) * decay
    root = linalg.cholesky(covariance + (noise + JITTER * signal) * np.eye(len(points)), lower=True)
    inverse = linalg.lapack.dpotri(root, lower=True)[0]
    inverse += np.tril(inverse, -1).T
    solved = inverse @ targets
    by_cell = (solved @ solved.T - targets.shape[1] * inverse) / 2  # Of the covariance.
    by_variance = np.array([np.vdot(by_cell, covariance), noise * by_cell.trace()])
    return 2 * by_points(by_cell * decay, points), by_variance
