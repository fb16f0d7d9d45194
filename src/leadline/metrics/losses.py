"""Each objective as a smooth function of a linear model's output, for fitting by gradient."""

import numpy as np

from leadline.config.built_in_metrics import Objective
from leadline.metrics.target import log_odds, softmax

# The absolute error's corner is rounded over this share of the labels' deviation.
CORNER = 0.02
# The Poisson deviance is infinite for a prediction of 0.
MIN_RATE = 1e-6
MAX_LOG_RATE = 50


def indicators(labels: np.ndarray, width: int) -> np.ndarray:
    """Labels as the (rows, width) prediction that would be exactly right."""
    return np.eye(width)[labels.astype(np.intp)] if width > 1 else labels[:, None].astype(float)


def link(objective: Objective, prediction: np.ndarray) -> np.ndarray:
    """The output that gives this prediction: log-odds for classes, and a logarithm for counts."""
    if objective == "poisson":
        return np.log(np.maximum(prediction, MIN_RATE))
    return log_odds(prediction) if objective == "classes" else prediction


def inverse_link(objective: Objective, output: np.ndarray) -> np.ndarray:
    if objective == "poisson":
        return np.exp(np.minimum(output, MAX_LOG_RATE))
    return softmax(output) if objective == "classes" else output


def losses_and_gradients(
    objective: Objective, output: np.ndarray, ideal: np.ndarray, quantile: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's loss, and its derivative by the output."""
    errors = inverse_link(objective, output) - ideal
    if objective == "classes" and output.shape[1] == 1:
        softplus = np.maximum(output, 0) + np.log1p(np.exp(-np.abs(output)))
        return (softplus - output * ideal)[:, 0], errors
    if objective == "classes":
        top = output.max(axis=1, keepdims=True)
        total = top[:, 0] + np.log(np.exp(output - top).sum(axis=1))
        return total - (output * ideal).sum(axis=1), errors
    if objective == "poisson":
        # Half the deviance, which is 0 for an exact prediction.
        return (errors - ideal * (output - link(objective, ideal)))[:, 0], errors
    if objective == "squared":
        return errors[:, 0] ** 2 / 2, errors
    # Twice the pinball loss, so that the median's is the absolute error.
    softened, tilt = np.hypot(errors, CORNER), 1 - 2 * quantile if objective == "quantile" else 0
    return (softened + tilt * errors)[:, 0], errors / softened + tilt
