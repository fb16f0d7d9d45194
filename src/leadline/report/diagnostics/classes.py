"""How well classes are told apart: the class report, confusion, ROC and calibration."""

import numpy as np

from leadline.metrics.confusion import accuracy, confusion_matrix
from leadline.metrics.formulas import Weights
from leadline.metrics.ordering import pooled_roc
from leadline.metrics.target import by_class
from leadline.report.charts.charts import COLOURS, Figure, Heat, Table
from leadline.report.charts.formats import fixed, percent, sentences, shortened, some_of
from leadline.report.charts.plot import Axis, Panels, Plot
from leadline.report.diagnostics.oof import OofSample

MAX_CLASSES = 12
ROC_POINTS = 200
CALIBRATION_BINS = 10
MAX_CALIBRATED = 8
MIN_HITS_A_BIN = 15
HEIGHT = 220


def class_figures(oof: OofSample) -> list[Figure]:
    names = oof.scorer.target.classes
    counts = confusion_matrix(oof.truth, oof.labels, oof.weights, len(names))
    confusion = confusion_heat if len(names) <= MAX_CLASSES else commonest_confusions
    figures = [class_report(names, counts), confusion(names, counts)]
    if oof.scorer.target.classifies:
        figures += [*roc(oof), *calibration(oof)]
    return figures


def class_report(names: list[str], counts: np.ndarray) -> Figure:
    right, support, answered = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    scores = np.column_stack([right, right, 2 * right]) / np.maximum(
        np.column_stack([answered, support, answered + support]), 1e-300
    )
    present = np.flatnonzero(support + answered)
    shown = present
    if len(present) > MAX_CLASSES:
        shown = present[np.argsort(scores[present, 2], kind="stable")[:MAX_CLASSES]]

    def line(label: str, values: np.ndarray, rows: float) -> list[str]:
        return [label, *(fixed(value, 2) for value in values), f"{rows:,.0f}"]

    rows = [line(names[code], scores[code], support[code]) for code in shown]
    footer = [
        line("mean", scores[present].mean(axis=0), support.sum()),
        line("weighted", np.average(scores, axis=0, weights=support), support.sum()),
    ]
    table = Table(["Class", "Precision", "Recall", "F1", "Support"], rows, footer=footer)
    left_out = some_of(len(shown), len(present), "class", "weakest")
    return Figure("Class report", table, f"Accuracy {fixed(accuracy(counts))}. {left_out}")


def confusion_heat(names: list[str], counts: np.ndarray) -> Figure:
    support = counts.sum(axis=1, keepdims=True)
    shares = counts / np.where(support > 0, support, np.nan)
    spell = percent if len(names) <= 4 else lambda share: fixed(100 * share, 0)
    texts = [[spell(share) for share in row] for row in shares]
    hints = [[f"{n:,.0f} rows, {percent(n / counts.sum())} of all" for n in row] for row in counts]
    heat = Heat(names, np.nan_to_num(shares), texts, hints, "actual", "predicted")
    return Figure("Confusion", heat, "In percent of each actual class.", wide=len(names) > 7)


def commonest_confusions(names: list[str], counts: np.ndarray) -> Figure:
    wrong = counts - np.diag(counts.diagonal())
    worst = np.argsort(-wrong, axis=None, kind="stable")[:MAX_CLASSES]
    rows = [
        [names[actual], names[given], f"{wrong[actual, given]:,.0f}"]
        for actual, given in zip(*np.unravel_index(worst, wrong.shape), strict=True)
        if wrong[actual, given]
    ]
    if not rows:
        return Figure("Confusion", None, "No row is confused.")
    note = some_of(len(rows), int((wrong > 0).sum()), "confused pair", "commonest")
    return Figure("Commonest confusions", Table(["Actual", "Predicted", "Rows"], rows), note)


def roc(oof: OofSample) -> list[Figure]:
    names, shares = oof.scorer.target.classes, by_class(oof.prediction)
    positive = oof.truth[:, None] == np.arange(len(names))
    if len(names) > len(COLOURS):
        columns = {"classes pooled": list(range(len(names)))}
    else:
        columns = {names[c]: [c] for c in ([1] if len(names) == 2 else range(len(names)))}
    plot = Plot(Axis("false positive rate", 0, 1), Axis("true positive rate", 0, 1), HEIGHT)
    plot.guide([0, 1], [0, 1])
    legend = []
    for colour, (name, codes) in zip(COLOURS, columns.items(), strict=False):
        if not (curve := pooled_roc(positive[:, codes], shares[:, codes], oof.weights)):
            continue
        x, y = curve
        area = f"AUC {fixed(np.trapezoid(y, x))}"
        legend.append((area if len(names) == 2 else f"{shortened(name, 60)}: {area}", colour))
        # Evenly along the curve, so that its steep start keeps its shape.
        kept = np.unique(np.searchsorted(x + y, np.linspace(0, 2, ROC_POINTS)).clip(max=len(x) - 1))
        plot.line(x[kept], y[kept], colour)
    note = "Each class against the rest." if len(names) > 2 else ""
    return [Figure("ROC", plot, note, legend)] if legend else []


def reliability(
    said: np.ndarray, happened: np.ndarray, weights: Weights
) -> tuple[np.ndarray, np.ndarray]:
    """The mean probability in each bin, and how often it came true.

    Bins expect alike many hits. With alike many rows, a rare class would have one bin of note.
    """
    if said.mean() > 0.5:
        said, happened = reliability(1 - said, ~happened, weights)
        return 1 - said[::-1], 1 - happened[::-1]
    ordered = np.sort(said)
    expected = np.cumsum(ordered)
    count = int(np.clip(expected[-1] // MIN_HITS_A_BIN, 2, CALIBRATION_BINS))
    edges = ordered[np.searchsorted(expected, expected[-1] * np.arange(1, count) / count)]
    bins, weights = np.searchsorted(edges, said), np.ones(len(said)) if weights is None else weights
    mass, *sums = (np.bincount(bins, weights * values) for values in (1, said, happened))
    return sums[0][mass > 0] / mass[mass > 0], sums[1][mass > 0] / mass[mass > 0]


def reliability_plot(x: str, y: str, points: tuple[np.ndarray, np.ndarray], height: int) -> Plot:
    top = min(1.15 * np.max(points), 1) or 1
    plot = Plot(Axis(x, 0, top), Axis(y, 0, top), height).guide([0, top], [0, top])
    return plot.line(*points).dots(*points)


def calibration(oof: OofSample) -> list[Figure]:
    names, shares = oof.scorer.target.classes, by_class(oof.prediction)
    note = "True probabilities lie on the diagonal. Margins, votes and ranks need not."

    def plot_of(code: int, height: int) -> Plot:
        points = reliability(shares[:, code], oof.truth == code, oof.weights)
        return reliability_plot(
            "predicted probability", f"share that are {names[code]}", points, height
        )

    if len(names) == 2:
        return [Figure("Calibration", plot_of(1, HEIGHT), note)]
    points = reliability(shares.max(axis=1), oof.truth == shares.argmax(axis=1), oof.weights)
    top = reliability_plot(
        "probability of the likeliest class", "share that are right", points, HEIGHT
    )
    sizes = np.bincount(oof.truth.astype(np.intp), minlength=len(names))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MAX_CALIBRATED])
    shown = shown[sizes[shown] >= 2 * MIN_HITS_A_BIN]
    panels = Panels([plot_of(code, 150) for code in shown])
    which = sentences(
        "Each against the rest.", some_of(len(shown), len(names), "class", "commonest")
    )
    which = which if len(shown) else f"No class has the {2 * MIN_HITS_A_BIN} rows that this takes."
    return [
        Figure("Calibration", top, note),
        Figure("Calibration by class", panels, which, wide=True),
    ]
