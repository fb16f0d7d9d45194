"""The models side by side: their scores, their weights in the blend, and why one was submitted."""

import numpy as np

from leadline.core.errors import listing
from leadline.ensemble.ensemble import BLEND, Ensemble
from leadline.ensemble.evaluation import CvResult, Evaluation
from leadline.metrics.task import Task
from leadline.report.charts.charts import COLOURS, GREY, Bar, Bars, Figure, ReportSection, Table
from leadline.report.charts.formats import (
    UNKNOWN,
    fixed,
    named,
    percent,
    score_format,
    sentences,
    some_of,
)
from leadline.report.handover import MAX_TARGETS, targets_note

MAX_ON_TOP = 12
MAX_LISTED = 50
MAX_MEMBERS = 4


def leading(evaluation: Evaluation, limit: int) -> list[CvResult]:
    """The best, and the submitted one wherever it stands."""
    places = enumerate(evaluation.ranking)
    return [s for place, s in places if place < limit or s.name == evaluation.ensemble.name]


def ranking_figure(evaluation: Evaluation) -> Figure:
    spell, bars = score_format(evaluation.cv_score.error), []
    for result in leading(evaluation, MAX_ON_TOP):
        submitted, score = result.name == evaluation.ensemble.name, result.score
        interval = score - result.error, score + result.error
        colour = COLOURS[0] if submitted else GREY
        bars.append(Bar(result.name, score, spell(score), interval, colour=colour))
    direction = "Higher" if evaluation.higher_is_better else "Lower"
    left_out = some_of(len(bars), len(evaluation.ranking), "candidate", "leading")
    note = sentences(f"{direction} is better. Lines are one standard error each way.", left_out)
    return Figure("Ranking", Bars(bars, dots=True), note)


def submitted_in_words(ensemble: Ensemble) -> str:
    """A stack's weights are no shares, and each of several targets has its own."""
    if ensemble.name != BLEND:
        return ensemble.name
    kind = "rank average" if ensemble.mixes[0].quantiles else "blend"
    kind, weights = "stack" if ensemble.is_stack else kind, ensemble.mixes[0].weights
    if len(ensemble.mixes) > 1:
        return f"a {kind} of {named(ensemble.shares)}, weighted for each target"
    form = "{:.2f} \N{MULTIPLICATION SIGN} {}" if ensemble.is_stack else "{:.0%} {}"
    members = [form.format(weights[name], name) for name in ensemble.shares]
    return f"a {kind} of {listing(members, MAX_MEMBERS)}"


def tie_breaker(task: Task) -> str:
    return "Brier score" if task.scorers[0].target.classifies else "RMSE"


def why_submitted(evaluation: Evaluation, task: Task) -> str:
    """Nothing, where it simply has the best score."""
    name, tied = evaluation.ensemble.name, evaluation.tied
    scores = {result.name: task.sign * result.score for result in evaluation.ranking}
    own = scores.pop(name)
    leads = {other: score - own for other, score in scores.items() if score > own - 1e-12}
    if evaluation.is_named:
        return f"{name} was submitted because submit.model names it." if leads else ""
    why, rivals = "", [other for other in leads if other != BLEND]
    if len(tied) > 1:
        first, second = sorted(tied.values())[:2]
        why = (
            f"{named(tied, 5)} are tied on {evaluation.metric}, within one standard error. {name} "
            f"was submitted for the lowest {tie_breaker(task)}: {first:.4g}, and next {second:.4g}."
        )
    elif any(leads[rival] > 1e-12 for rival in rivals):
        why = f"{name} was submitted for the best mean score over slices of the validation rows."
    elif rivals:
        why = f"{name} is tied with {named(rivals)}, and was submitted as the first listed."
    if BLEND in leads and BLEND not in tied:
        where = " where its weights could be fitted" if leads[BLEND] > 1e-12 else ""
        why = sentences(why, f"A blend is submitted only if it beats every single model{where}.")
    return why


def score_section(
    evaluation: Evaluation, task: Task, models: dict[str, list[str]]
) -> ReportSection:
    spell, ensemble = score_format(evaluation.cv_score.error), evaluation.ensemble
    tied = evaluation.tied if len(evaluation.tied) > 1 else {}
    mixes = {}
    if ensemble.name == BLEND:
        for scorer, mix in zip(task.scorers[:MAX_TARGETS], ensemble.mixes, strict=False):
            title = "Weight in stack" if ensemble.is_stack else "Share of blend"
            mixes[title + (f" for {scorer.target.name}" if len(task.scorers) > 1 else "")] = mix
    shown, rows = leading(evaluation, MAX_LISTED), []
    for result in shown:
        name, scores = result.name, np.array(result.fold_scores)[~np.isnan(result.fold_scores)]
        kind, recipe = models.get(name, [result.kind, UNKNOWN])
        row = {
            "Model": name,
            "Kind": kind,
            "Recipe": recipe,
            "Score": spell(result.score),
            "Standard error": spell(result.error),
            "Std over folds": spell(scores.std()) if len(scores) > 1 else None,
            "Best candidate": result.best_candidate and spell(result.best_candidate),
            f"{tie_breaker(task)} if tied": f"{tied[name]:.4g}" if name in tied else None,
        }
        weigh = fixed if ensemble.is_stack else percent
        for title, mix in mixes.items():
            row[title] = weigh(mix.weights[name]) if name in mix.weights else None
        rows.append(row)
    header = [key for key in rows[0] if any(row[key] for row in rows)]
    marked = [result.name for result in shown].index(ensemble.name)
    table = Table(header, [[row[key] or UNKNOWN for key in header] for row in rows], marked)
    stacked = "A stack is a linear model with an intercept, so its weights need not add up to 1."
    note = sentences(
        "The submitted one is in bold.",
        stacked if mixes and ensemble.is_stack else "",
        targets_note(len(task.scorers)) if mixes else "",
        some_of(len(rows), len(evaluation.ranking), "candidate", "leading"),
    )
    return ReportSection(
        "Scores", [Figure(f"Validation {evaluation.metric}", table, note, wide=True)]
    )
