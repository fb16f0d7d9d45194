"""How far predicted values lie from the truth."""

import numpy as np
import pandas as pd

from leadline.metrics.formulas import mean
from leadline.metrics.scorer import Scorer
from leadline.report.charts.charts import COLOURS, Figure, Table
from leadline.report.charts.formats import number, percent, sentences, tick
from leadline.report.charts.plot import Axis, Plot
from leadline.report.data.bins import binned
from leadline.report.diagnostics.oof import OofSample
from leadline.report.sampling import sample_positions

MAX_DOTS = 1_500
TREND_POINTS = 8
SIZE_BINS = 5
HEIGHT = 220


def value_figures(oof: OofSample) -> list[Figure]:
    """Drawn on the scale that the metric judges, which may be logarithmic."""
    scorer = oof.scorer
    # Relative errors are those of logarithms, too.
    scale = Scorer(scorer.target, "smape") if scorer.metric.loss.relative_to else scorer
    truth, predicted = scale.to_working_scale(oof.truth), scale.to_working_scale(oof.values)
    is_log = scale.metric.loss.scale
    residuals, dots = truth - predicted, sample_positions(len(truth), MAX_DOTS)
    residual = "log(1 + actual) − log(1 + predicted)" if is_log else "actual − predicted"
    sampled = f"Dots are {len(dots):,} random rows." if len(dots) < len(truth) else ""

    x, y = (
        value_axis(scale, title, truth[dots], predicted[dots]) for title in ("predicted", "actual")
    )
    against = Plot(x, y, HEIGHT).guide([x.low, x.high], [y.low, y.high])
    against.dots(predicted[dots], truth[dots], style="cloud")

    x = value_axis(scale, "predicted", predicted[dots])
    left = Plot(x, Axis.around(residual, 0, residuals[dots]), HEIGHT)
    left.guide([x.low, x.high], [0, 0]).dots(predicted[dots], residuals[dots], style="cloud")
    spans = np.array_split(np.argsort(predicted), min(TREND_POINTS, len(truth)))
    aims_at_quantile = scorer.objective in ("absolute", "quantile")
    trend = [
        np.quantile(residuals[s], scorer.quantile) if aims_at_quantile else residuals[s].mean()
        for s in spans
    ]
    left.line([predicted[s].mean() for s in spans], trend, COLOURS[1])
    centre = "median" if scorer.quantile == 0.5 else f"{scorer.quantile:g} quantile"
    aim = (
        f"The line is their {centre if aims_at_quantile else 'mean'}, which should stay near zero."
    )

    covered = ""
    if scorer.objective == "quantile":
        covered = f"{percent(mean(oof.truth <= oof.values, oof.weights))} of actual values are at "
        covered += f"or below the prediction, where {percent(scorer.quantile)} should be."
    logged = "Both axes are logarithmic." if is_log else ""
    return [
        Figure("Actual against predicted", against, sentences(logged, sampled, covered)),
        Figure("Residuals", left, aim),
        Figure("Spread of residuals", Plot.histogram(residual, residuals, HEIGHT)),
        errors_by_size(oof),
    ]


def value_axis(scorer: Scorer, title: str, *values: np.ndarray) -> Axis:
    """On the working scale, with ticks in the target's own units."""
    axis = Axis.around(title, *values)
    if not scorer.metric.loss.scale:
        return axis
    natural = Axis.around(title, scorer.to_natural_scale(np.array([axis.low, axis.high])))
    ticks: dict[float, str] = {}
    # The roundest values come first, and the others go where there is room.
    powers = np.outer([1, -1, 2, 5, -2, -5], 10.0 ** np.arange(12))
    for value in [0.0, *powers.ravel(), *natural.ticks()]:
        at = scorer.to_working_scale(np.array(value)).item()
        is_possible = value >= 0 or scorer.metric.loss.scale == "signed log"
        has_room = all(abs(at - other) > (axis.high - axis.low) / 6 for other in ticks)
        if is_possible and has_room and axis.low <= at <= axis.high:
            ticks[at] = tick(value)
    axis.names = ticks
    return axis


def errors_by_size(oof: OofSample) -> Figure:
    edges = np.quantile(oof.values, np.arange(1, SIZE_BINS) / SIZE_BINS)
    bins = binned(pd.Series(oof.values), [float(f"{edge:.3g}") for edge in edges])
    errors = oof.truth - oof.values
    relative = np.abs(errors) / np.where(oof.truth == 0, np.nan, np.abs(oof.truth))

    def line(label: str, rows: np.ndarray) -> list[str]:
        own, known = errors[rows], rows[np.isfinite(relative[rows])]
        weights = oof.weights[rows] if oof.weights is not None and oof.weights[rows].any() else None
        figures = mean(own, weights), mean(np.abs(own), weights), mean(own**2, weights) ** 0.5
        typical = percent(np.median(relative[known]) if len(known) else np.nan)
        return [label, f"{len(rows):,}", *map(number, figures), typical]

    rows = [line(name, np.flatnonzero(bins.codes == at)) for at, name in enumerate(bins.names)]
    header = ["Predicted", "Rows", "Mean residual", "MAE", "RMSE", "Median relative error"]
    table = Table(header, rows, footer=[line("all", np.arange(len(errors)))])
    note = "A residual above zero is a prediction that was too low."
    note += "" if oof.weights is None else " The median is unweighted."
    return Figure(f"Errors in the units of {oof.scorer.target.name}", table, note, wide=True)
