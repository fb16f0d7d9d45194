"""The figures of what the explain stage found."""

import numpy as np

from leadline.core.text import counted
from leadline.ensemble.evaluation import Evaluation
from leadline.features.origins import read_origins
from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, ReportSection
from leadline.report.charts.formats import named, score_format, sentences, some_of
from leadline.report.charts.plot import Axis, Plot
from leadline.report.handover import Explained, Importance, LearningCurve

MAX_FEATURES = 15


def explanation_section(
    explained: Explained, evaluation: Evaluation, models: dict[str, list[str]]
) -> ReportSection:
    if explained.model is None or explained.is_forecaster:
        why = "The submission is made of kept predictions, which have no model to run."
        if explained.model:
            why = f"{explained.model} forecasts each series from its own past, and has no features."
        return ReportSection("Importance", [Figure("", None, why, wide=True)])
    _, recipe = models[explained.model]
    figures = [
        *importance_figures(explained.importance, evaluation.metric, recipe),
        learning_figure(explained.curve, evaluation.metric),
    ]
    note = ""
    if explained.model != evaluation.ensemble.name:
        note = "Of the blend's models that have features, it has the most weight."
    if any(rule.cuts or rule.class_weights for rule in evaluation.ensemble.rules):
        note = sentences(note, "Thresholds are not tuned in these figures.")
    return ReportSection(f"Inside {explained.model}", figures, note)


def not_drawn(title: str, setting: str) -> Figure:
    return Figure(title, None, f"Not computed. To ask for it, set report.{setting} to true.")


def importance_figures(importance: Importance | None, metric: str, recipe: str) -> list[Figure]:
    if importance is None:
        return [not_drawn("Permutation importance", "importance")]
    origins, tried = read_origins(recipe), len(importance.losses)
    meanings = {name: origin.meaning for name, origin in origins.items()}
    untried = f"Only {tried} of {importance.features:,}, the best by F test, were tried."
    note = sentences(
        f"What {metric} loses when a feature is shuffled, on "
        f"{counted(importance.rows, 'held-out row')}.",
        "Lines are one standard error." if importance.has_errors else "Small values may be noise.",
        some_of(MAX_FEATURES, tried, "feature", "heaviest"),
        untried if tried < importance.features else "",
        f"The model builds on {named(importance.fixed)}, left in place."
        if importance.fixed
        else "",
    )
    figures = [Figure("Permutation importance", loss_bars(importance.losses, meanings), note)]
    if importance.column_losses:
        made_of = {
            column: f"through {named(features)}"
            for column, features in importance.column_features.items()
            if features != [column]
        }
        shown = min(MAX_FEATURES, len(importance.column_losses))
        note = sentences(
            "All features made from a column or a side table are shuffled together. One that is "
            "made from several counts in full for each.",
            some_of(shown, len(importance.column_features), "column", "heaviest"),
        )
        bars = loss_bars(importance.column_losses, made_of)
        figures.append(Figure("Importance by original column", bars, note))
    return figures


def loss_bars(losses: dict[str, list[float]], details: dict[str, str]) -> Bars:
    shown = list(losses.items())[:MAX_FEATURES]
    spell, bars = score_format(max(abs(loss) for _, (loss, _) in shown) / 10), []
    for name, (loss, error) in shown:
        interval = (loss - error, loss + error) if error else None
        bars.append(Bar(name, loss, spell(loss), interval, detail=details.get(name, "")))
    return Bars(bars)


def learning_figure(curve: LearningCurve | None, metric: str) -> Figure:
    if curve is None:
        return not_drawn("Learning curve", "learning_curve")
    sides = {"validation": np.array(curve.validation).T, "training": np.array(curve.training).T}
    edges = [mean + sign * deviation for mean, deviation in sides.values() for sign in (-1, 1)]
    plot = Plot(Axis.around("training rows", 0, curve.rows), Axis.around(metric, *edges))
    for (mean, deviation), colour in zip(sides.values(), COLOURS, strict=False):
        plot.band(curve.rows, mean - deviation, mean + deviation, colour)
        plot.line(curve.rows, mean, colour).dots(curve.rows, mean, colour)
    folds = f"{curve.folds} folds made for this figure"
    if curve.all_folds:
        folds = f"{curve.folds} of the " if curve.folds < curve.all_folds else ""
        folds += f"{curve.all_folds} folds"
    note = f"Means over {folds}, with bands of one standard deviation."
    return Figure("Learning curve", plot, note, list(zip(sides, COLOURS, strict=False)))
