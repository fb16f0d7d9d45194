"""A linear model on members' predictions: a weight a member, none below zero, and an intercept."""

from collections.abc import Iterable

import numpy as np

from leadline.metrics.formulas import Weights
from leadline.metrics.losses import link, losses_and_gradients
from leadline.metrics.scorer import Scorer

# How many rows' worth of evidence pulls the stack towards the members' plain mean.
PULL = 10
MIN_WEIGHT = 1e-9


def fit_stack(
    scorer: Scorer, ideal: np.ndarray, weights: Weights, members: Iterable[np.ndarray]
) -> tuple[list[float], list[float]]:
    from scipy.optimize import minimize

    objective, (rows, width) = scorer.objective, ideal.shape
    has_link = objective in ("classes", "poisson")
    centre, spread = (0.0, 1.0) if has_link else (ideal.mean(), ideal.std() or 1.0)
    inputs = np.array([(link(objective, member) - centre) / spread for member in members])
    inputs, ideal, count = inputs.reshape(len(inputs), -1), (ideal - centre) / spread, len(inputs)
    mass = np.full((rows, 1), 1 / rows) if weights is None else (weights / weights.sum())[:, None]
    start = np.append(np.full(count, 1 / count), np.zeros(width))

    # A squared error weighs as evidence in proportion to how small it is.
    noise = 1.0 if has_link else ((inputs - ideal.ravel()) ** 2).mean(axis=1).min()
    pull = PULL * (noise if objective == "squared" else noise**0.5) / rows

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        output = (point[:count] @ inputs).reshape(rows, width) + point[count:]
        losses, errors = losses_and_gradients(objective, output, ideal, scorer.quantile)
        errors, away = errors * mass, (point - start) * pull
        gradient = np.append(inputs @ errors.ravel(), errors.sum(axis=0)) + away
        return float(losses @ mass[:, 0] + away @ (point - start) / 2), gradient

    # Members are nearly collinear, and L-BFGS-B can then stop far from the best weights.
    unit = loss_and_gradient(start)[0] or 1.0
    point = minimize(
        lambda point: tuple(part / unit for part in loss_and_gradient(point)),
        start,
        jac=True,
        bounds=[(0, None)] * count + [(None, None)] * width,
        method="SLSQP",
        options={"ftol": 1e-8},
    ).x
    found = np.where(point[:count] > MIN_WEIGHT, point[:count], 0)
    return found.tolist(), (point[count:] * spread + centre * (1 - found.sum())).tolist()
