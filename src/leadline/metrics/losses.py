"""Each objective as a smooth function of a linear model's output, for fitting by gradient."""

import numpy as np

from leadline.metrics.scorer import Objective
from leadline.metrics.target import softmax

# The absolute error's corner is rounded over this share of the labels' deviation.
CORNER = 0.02


def indicators(labels: np.ndarray, width: int) -> np.ndarray:
    """Labels as the (rows, width) prediction that would be exactly right."""
    return np.eye(width)[labels.astype(np.intp)] if width > 1 else labels[:, None].astype(float)


def losses_and_slopes(
    objective: Objective, output: np.ndarray, ideal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's loss, and its derivative by the output. For classes the output is log-odds."""
    if objective == "classes":
        scores = output if output.shape[1] > 1 else np.hstack([0 * output, output])
        top = scores.max(axis=1, keepdims=True)
        total = top[:, 0] + np.log(np.exp(scores - top).sum(axis=1))
        return total - (output * ideal).sum(axis=1), softmax(output) - ideal
    errors = output - ideal
    if objective == "absolute":
        softened = np.hypot(errors, CORNER)
        return softened[:, 0], errors / softened
    return errors[:, 0] ** 2 / 2, errors
