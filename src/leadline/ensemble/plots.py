"""Data for `dvc plots`, on the submitted candidate's first target."""

import numpy as np
import pandas as pd

from leadline.core import layout
from leadline.core.files import write_text
from leadline.ensemble.blending import OofMatrix
from leadline.metrics.formulas import confusion, hits_above
from leadline.metrics.target import by_class

ROC_POINTS = np.linspace(0, 1, 101)
VALUE_BANDS = 5
MAX_CLASSES = 30


def write_plots(evidence: OofMatrix, prediction: np.ndarray, answers: np.ndarray) -> None:
    tables = {
        "roc": roc(evidence, prediction),
        "confusion": confused(evidence, prediction, answers),
    }
    for name, table in tables.items():
        text = table.round(4).to_csv(index=False, lineterminator="\n")
        write_text(layout.PLOTS / f"{name}.csv", text)


def roc(evidence: OofMatrix, prediction: np.ndarray) -> pd.DataFrame:
    """Every class against the rest, pooled. For values, the upper half against the lower."""
    ideal = evidence.ideal()
    positive = ideal > (0.5 if evidence.scorer.target.classifies else np.median(ideal))
    true, false = hits_above(positive.ravel(), prediction.ravel(), None)
    found = np.interp(ROC_POINTS, np.append(0, false / max(false[-1], 1)), np.append(0, true))
    return pd.DataFrame(
        {"false_positive_rate": ROC_POINTS, "true_positive_rate": found / max(true[-1], 1)}
    )


def confused(evidence: OofMatrix, prediction: np.ndarray, answers: np.ndarray) -> pd.DataFrame:
    """The commonest classes, or bands of values, with each true one's share of every answer."""
    scorer, truth, names = evidence.scorer, evidence.truth, evidence.scorer.target.classes
    if not names:
        edges = np.quantile(truth, np.arange(1, VALUE_BANDS) / VALUE_BANDS)
        truth, answers = np.searchsorted(edges, truth), np.searchsorted(edges, answers)
        names = [f"fifth {band + 1}" for band in range(VALUE_BANDS)]
    elif scorer.takes != "label":
        answers = by_class(prediction).argmax(axis=1)
    counts = confusion(truth, answers, None, len(names))
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_CLASSES])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = [(names[i], names[j], shares[i, j]) for i in shown for j in shown]
    return pd.DataFrame(cells, columns=["actual", "predicted", "share"])
