"""The figures of what the explain stage found."""

import numpy as np

from leadline.core.text import counted
from leadline.ensemble.evaluation import Evaluation
from leadline.report.charts.charts import COLOURS, Bar, Bars, Figure, ReportSection
from leadline.report.charts.formats import score_format, sentences, some_of
from leadline.report.charts.plot import Axis, Plot
from leadline.report.handover import Explained, Importance, LearningCurve

MAX_FEATURES = 20


def explanation_section(explained: Explained, evaluation: Evaluation) -> ReportSection:
    if explained.model is None:
        only_kept = "The submission is made of kept predictions, which have no model to run."
        return ReportSection("Inside the model", [Figure("Nothing to explain", None, only_kept)])
    figures = [
        importance_figure(explained.importance, evaluation.metric),
        learning_figure(explained.curve, evaluation.metric),
    ]
    note = ""
    if explained.model != evaluation.ensemble.name:
        note = "Of the blend's members that can run, it has the most weight."
    if any(rule.cuts or rule.class_weights for rule in evaluation.ensemble.rules):
        note = sentences(note, "Thresholds are not tuned in these figures.")
    return ReportSection(f"Inside {explained.model}", figures, note)


def not_drawn(title: str, setting: str) -> Figure:
    return Figure(title, None, f"Not computed. To ask for it, set report.{setting} to true.")


def importance_figure(importance: Importance | None, metric: str) -> Figure:
    if importance is None:
        return not_drawn("Permutation importance", "importance")
    shown = list(importance.losses.items())[:MAX_FEATURES]
    spell = score_format(max(abs(loss) for _, (loss, _) in shown))
    bars = [
        Bar(name, loss, spell(loss), (loss - error, loss + error) if error else None)
        for name, (loss, error) in shown
    ]
    tried = len(importance.losses)
    untried = f"Only {tried} of {importance.features:,}, the best by F test, were tried."
    note = sentences(
        f"What {metric} loses when a feature is shuffled, on "
        f"{counted(importance.rows, 'held-out row')}.",
        some_of(len(shown), tried, "feature", "heaviest"),
        untried if tried < importance.features else "",
    )
    return Figure("Permutation importance", Bars(bars), note)


def learning_figure(curve: LearningCurve | None, metric: str) -> Figure:
    if curve is None:
        return not_drawn("Learning curve", "learning_curve")
    sides = {"held out": np.array(curve.validation).T, "training": np.array(curve.training).T}
    edges = [mean + sign * deviation for mean, deviation in sides.values() for sign in (-1, 1)]
    plot = Plot(Axis.around("training rows", 0, curve.rows), Axis.around(metric, *edges))
    for (mean, deviation), colour in zip(sides.values(), COLOURS, strict=False):
        plot.band(curve.rows, mean - deviation, mean + deviation, colour)
        plot.line(curve.rows, mean, colour).dots(curve.rows, mean, colour)
    some = f"{curve.folds} of the " if curve.folds < curve.all_folds else ""
    note = f"Means over {some}{curve.all_folds} folds, with bands of one standard deviation."
    return Figure("Learning curve", plot, note, list(zip(sides, COLOURS, strict=False)))
