"""Calling the user's own metric, in the way that scikit-learn's are called."""

from dataclasses import replace

import numpy as np

from leadline.config.built_in_metrics import Metric
from leadline.core.errors import UserError
from leadline.core.imports import import_object
from leadline.metrics.target import Target
from leadline.metrics.truth import Truth


def call_custom(metric: Metric, target: Target, truth: Truth, answer: np.ndarray) -> float:
    if metric.formula.startswith("sklearn.") and len(target.classes) == 2:
        target = replace(target, classes=["0", "1"])  # It takes 1 for the positive class.
    labels = as_spelled(target, truth.labels) if target.classes else truth.labels.copy()
    if metric.takes == "label":
        answer = as_spelled(target, answer)
    elif answer.ndim == 2 and answer.shape[1] == 1:
        answer = answer[:, 0]
    extra: dict[str, object] = {} if truth.weights is None else {"sample_weight": truth.weights}
    if truth.columns:
        import pandas as pd

        extra["rows"] = pd.DataFrame(truth.columns)
    function = import_object(metric.formula)
    try:
        # Copies, since the function may sort or clip them in place.
        score = function(labels, answer.copy(), **extra)
        return float(getattr(score, "statistic", score))  # SciPy's come with a p-value.
    except (TypeError, ValueError, KeyError) as error:
        raise UserError(
            f"The metric {metric.name} failed: {error}. It is called with the truth and a "
            f"{metric.takes} for each row, `sample_weight` if data.weight is set, and the "
            "DataFrame `rows` if metric.columns is."
        ) from error


def as_spelled(target: Target, codes: np.ndarray) -> np.ndarray:
    """Classes as a user's function expects them: whole numbers where train has those."""
    classes = target.classes
    whole = all(name.removeprefix("-").isdecimal() for name in classes)
    return np.array([int(name) for name in classes] if whole else classes)[codes.astype(int)]
