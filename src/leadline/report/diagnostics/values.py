"""How far predicted values lie from the truth."""

import numpy as np

from leadline.metrics.formulas import mean
from leadline.report.charts.charts import COLOURS, Figure
from leadline.report.charts.formats import number, sentences
from leadline.report.charts.plot import Axis, Plot
from leadline.report.diagnostics.oof import OofSample
from leadline.report.sampling import sample_positions

MAX_DOTS = 1_500
TREND_POINTS = 8


def value_figures(oof: OofSample) -> list[Figure]:
    """On the scale that the metric judges, which may be logarithmic."""
    truth, predicted = oof.scorer.to_working_scale(oof.truth), oof.prediction[:, 0]
    residuals, dots = truth - predicted, sample_positions(len(truth), MAX_DOTS)
    scale = "Values are log(1 + value), as models see them." if oof.scorer.metric.loss.scale else ""
    sampled = f"Dots are {len(dots):,} random rows." if len(dots) < len(truth) else ""

    both = truth[dots], predicted[dots]
    x, y = Axis.around("predicted", *both), Axis.around("actual", *both)
    against = Plot(x, y, height=260).guide([x.low, x.high], [y.low, y.high])
    against.dots(predicted[dots], truth[dots], style="cloud")

    x = Axis.around("predicted", predicted[dots])
    left = Plot(x, Axis.around("actual − predicted", 0, residuals[dots]), height=260)
    left.guide([x.low, x.high], [0, 0]).dots(predicted[dots], residuals[dots], style="cloud")
    spans = np.array_split(np.argsort(predicted, kind="stable"), min(TREND_POINTS, len(truth)))
    left.line(
        [predicted[s].mean() for s in spans], [residuals[s].mean() for s in spans], COLOURS[1]
    )

    spread = Plot.histogram("actual − predicted", residuals, height=260)
    bias, size = (number(mean(v, oof.weights), 3) for v in (residuals, np.abs(residuals)))
    return [
        Figure("Actual against predicted", against, sentences(scale, sampled)),
        Figure("Residuals", left, "The line is their mean, which should stay near zero."),
        Figure("Spread of residuals", spread, f"Mean {bias}, mean absolute {size}."),
    ]
