"""Data for `dvc plots`, on the submitted candidate's first target."""

import numpy as np
import pandas as pd

from leadline.core import layout
from leadline.core.files import write_text
from leadline.metrics.confusion import confusion_matrix
from leadline.metrics.losses import indicators
from leadline.metrics.ordering import pooled_roc
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import by_class
from leadline.metrics.truth import Truth

ROC_POINTS = np.linspace(0, 1, 101)
VALUE_BINS = 5
MAX_CLASSES = 30


def write_plots(scorer: Scorer, truth: Truth, prediction: np.ndarray, answers: np.ndarray) -> None:
    tables = {
        "roc": roc(scorer, truth, prediction),
        "confusion": confusion(scorer, truth.labels, prediction, answers),
    }
    for name, table in tables.items():
        text = table.round(4).to_csv(index=False, lineterminator="\n")
        write_text(layout.PLOTS / f"{name}.csv", text)


def roc(scorer: Scorer, truth: Truth, prediction: np.ndarray) -> pd.DataFrame:
    """Every class against the rest, pooled. For values, the upper half against the lower."""
    ideal = indicators(truth.labels, scorer.target.width)
    positive = ideal > (0.5 if scorer.target.classifies else np.median(ideal))
    curve = pooled_roc(positive, prediction, truth.weights)
    found = np.interp(ROC_POINTS, *curve) if curve else ROC_POINTS
    return pd.DataFrame({"false_positive_rate": ROC_POINTS, "true_positive_rate": found})


def confusion(
    scorer: Scorer, truth: np.ndarray, prediction: np.ndarray, answers: np.ndarray
) -> pd.DataFrame:
    """The commonest classes, or bins of values, with each true one's share of every answer."""
    names = scorer.target.classes
    if not names:
        edges = np.quantile(truth, np.arange(1, VALUE_BINS) / VALUE_BINS)
        values = -answers if scorer.metric.is_risk else answers
        truth, answers = np.searchsorted(edges, truth), np.searchsorted(edges, values)
        names = [f"fifth {number + 1}" for number in range(VALUE_BINS)]
    elif scorer.takes != "label":
        answers = by_class(prediction).argmax(axis=1)
    counts = confusion_matrix(truth, answers, None, len(names))
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_CLASSES])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = [(names[i], names[j], shares[i, j]) for i in shown for j in shown]
    return pd.DataFrame(cells, columns=["actual", "predicted", "share"])
