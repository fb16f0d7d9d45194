"""A linear model on a wide basis, which finds its own penalty.

One eigendecomposition gives ridge regression's generalised cross-validation error for every
penalty, and then preconditions the fit of any other loss. scikit-learn would refit for each.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from leadline.config.built_in_metrics import Objective
from leadline.metrics.losses import indicators, inverse_link, losses_and_gradients
from leadline.models.learner import Encoded, LearnerConfig

PENALTIES = np.logspace(-4, 4, 49)
STEPS = 30


@dataclass
class LinearHead:
    coefficients: np.ndarray
    intercept: np.ndarray
    objective: Objective

    @classmethod
    def fit(
        cls, rows: Encoded, config: LearnerConfig, stiffness: float, min_penalty: float = 0
    ) -> "LinearHead":
        """`rows.x` is the float32 basis, which is centred in place."""
        basis, targets, count = rows.x, indicators(rows.y, config.width), len(rows.y)
        weights = np.ones(count) if rows.weights is None else rows.weights / rows.weights.mean()
        centre, mean = weights.astype(np.float32) @ basis / count, weights @ targets / count
        basis -= centre
        roots = np.sqrt(weights, dtype=np.float32)[:, None]
        weighted = basis if rows.weights is None else basis * roots
        eigenvalues, axes = np.linalg.eigh((weighted.T @ weighted).astype(float))
        eigenvalues, centred = np.maximum(eigenvalues, 0)[:, None], (targets - mean) * roots
        projections = axes.T @ (weighted.T @ centred.astype(np.float32))
        penalty, noise = best_penalty(eigenvalues, projections, centred)
        penalty = max(penalty, min_penalty) * stiffness
        # In these coordinates the penalised squared loss is a round bowl.
        whitening = axes / np.sqrt(eigenvalues + penalty).T
        ridge = projections / np.sqrt(eigenvalues + penalty)
        if config.objective == "squared":
            coefficients, intercept = whitening @ ridge, mean
        else:
            # The same prior, in the units of log-odds, of log rates or of absolute errors.
            curvature = {"classes": noise, "poisson": 1}.get(config.objective, 1 / np.sqrt(noise))
            prior = curvature * penalty / (eigenvalues + penalty)
            scale = np.sqrt(count)

            def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
                point = flat.reshape(-1, config.width)
                output = basis @ (whitening @ point[1:]).astype(np.float32) + point[0] / scale
                losses, errors = losses_and_gradients(
                    config.objective, output, targets, config.quantile
                )
                errors = errors * weights[:, None]
                inner = whitening.T @ (basis.T @ errors.astype(np.float32)) + prior * point[1:]
                loss = weights @ losses + (prior * point[1:] ** 2).sum() / 2
                return loss, np.vstack([errors.sum(axis=0) / scale, inner]).ravel()

            start = np.vstack([mean * scale, ridge])
            if config.objective in ("classes", "poisson"):
                start = np.zeros_like(start)
            options = {"maxiter": STEPS, "ftol": 1e-6}
            found = minimize(
                loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", options=options
            )
            point = found.x.reshape(-1, config.width)
            coefficients, intercept = whitening @ point[1:], point[0] / scale
        return cls(coefficients, intercept - centre @ coefficients, config.objective)

    def predict(self, basis: np.ndarray) -> np.ndarray:
        output = basis @ self.coefficients + self.intercept
        return inverse_link(self.objective, output)


def best_penalty(
    eigenvalues: np.ndarray, projections: np.ndarray, centred: np.ndarray
) -> tuple[float, float]:
    """The penalty with the least estimated error, and that error for one output."""
    shrunk = eigenvalues + PENALTIES
    explained = (projections**2).sum(axis=1) @ ((shrunk + PENALTIES) / shrunk**2)
    total, rows = (centred**2).sum(), len(centred)
    # Counting each degree of freedom 1.2 times guards against the estimate's taste for tight fits.
    free = np.maximum(1 - (1.2 * (eigenvalues / shrunk).sum(axis=0) + 1) / rows, 1e-3)
    errors = np.maximum(total - explained, 1e-5 * total) / centred.size / free**2
    return float(PENALTIES[errors.argmin()]), float(errors.min())
