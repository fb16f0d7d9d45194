"""The top of the report: the result, and what to look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from leadline.config.validation import Validation
from leadline.core.stage import Plan
from leadline.core.text import counted
from leadline.ensemble.ensemble import BLEND
from leadline.ensemble.evaluation import Evaluation
from leadline.metrics.task import Task
from leadline.report.charts.formats import MAX_NAMED, named, number, score_format
from leadline.report.diagnostics.constant import constant_score
from leadline.report.diagnostics.oof import OofSample
from leadline.report.diagnostics.ranking import ranking_figure, submitted_in_words, why_submitted
from leadline.report.diagnostics.targets import target_scores
from leadline.report.handover import MIN_OF_FIRST, Explained, Explored
from leadline.validation.folds import Folds

TASKS = {
    "binary": "Binary classification",
    "multiclass": "Multiclass classification",
    "ordinal": "Ordinal classification",
    "regression": "Regression",
}
# Where the page says more about what a check of the data found.
ANCHORS = {"leak": "target", "rare_class": "target", "future": "train-and-test"}
ANCHORS |= {"groups": "train-and-test", "shift": "train-and-test"}


@dataclass
class Pointer:
    text: str
    anchor: str
    warns: bool = False


@dataclass
class Headline:
    plan: Plan
    task: Task
    folds: Folds
    evaluation: Evaluation
    oof: list[OofSample]
    explored: Explored
    explained: Explained
    digest: dict[str, Any]
    findings: list[dict[str, Any]]

    def __post_init__(self) -> None:
        task, evaluation, cv_score = self.task, self.evaluation, self.evaluation.cv_score
        self.spell = score_format(cv_score.error)
        self.score, self.error = self.spell(cv_score.score), self.spell(cv_score.error)
        # A user's metric, such as a correlation, may have no answer for a constant.
        self.constant = np.nan if task.metric.is_custom else constant_score(task, self.folds)
        targets = [scorer.target for scorer in task.scorers]
        own = (t.column if t.column and (t.quantile or t.separator) else t.name for t in targets)
        self.targets = named(dict.fromkeys(own))
        self.title = self.plan["title"] or f"Predicting {self.targets}"
        self.metric = " within each ".join(filter(None, (task.metric_name, task.metric.by)))
        self.figures = [ranking_figure(evaluation), *target_scores(evaluation, task, self.folds)]
        self.pointers = [*self.warnings(), *self.on_ranking(), *self.on_features(), *self.on_rows()]

    @property
    def subtitle(self) -> str:
        target, rows = self.task.scorers[0].target, self.digest["rows"]
        kind = "Quantile regression" if target.quantile else TASKS[target.task]
        kind = "Multi-label classification" if target.separator or self.task.is_multilabel else kind
        return (
            f"{kind} of {self.targets} from {counted(len(self.digest['columns']), 'column')}, with "
            f"{counted(rows['train'], 'row')} in train and {rows['test']:,} in test"
        )

    @property
    def facts(self) -> dict[str, str]:
        facts = {
            "Submitted": submitted_in_words(self.evaluation.ensemble),
            "Validation": scheme_in_words(Validation(**self.plan["validation"]), self.folds),
        }
        if np.isfinite(self.constant):
            facts["Constant guess"] = self.spell(self.constant)
        if self.task.metric.loss.scale:
            # A score in logarithms says little of how far off a prediction is.
            facts["Mean abs. error"] = ", ".join(
                f"{number(np.average(abs(oof.truth - oof.values), weights=oof.weights))} in "
                + oof.scorer.target.name
                for oof in self.oof
            )
        return facts

    def warnings(self) -> Iterator[Pointer]:
        cv_score = self.evaluation.cv_score
        if self.task.sign * (cv_score.score - self.constant) <= cv_score.error:
            text = "The CV score is not clearly better than a constant guess."
            yield Pointer(text, "errors", warns=True)
        for finding in self.findings:
            anchor = ANCHORS.get(finding["check"], "columns")
            in_time = finding["check"] == "future" and self.folds.times is not None
            yield Pointer(finding["message"], "time" if in_time else anchor, not in_time)

    def on_ranking(self) -> Iterator[Pointer]:
        evaluation = self.evaluation
        chosen = next(s for s in evaluation.ranking if s.name == evaluation.ensemble.name)
        if why := why_submitted(evaluation, self.task):
            yield Pointer(why, "models")
        weights = list(evaluation.ensemble.mixes[0].weights.values())
        is_fitted = chosen.name == BLEND and (len(weights) == 1 or np.ptp(weights))
        if is_fitted and self.folds.times is not None:
            which = "the only fold" if len(self.folds.splits) == 1 else "the first fold"
            text = (
                f"No predictions precede {which}, so the blend is scored there with equal weights"
            )
            yield Pointer(f"{text}, not with the submitted ones.", "models")
        others = [
            s for s in evaluation.ranking if s is not chosen and s.name not in evaluation.tied
        ]
        leads = {s.name: self.task.sign * (s.score - chosen.score) for s in others}
        if ahead := [name for name, lead in leads.items() if lead > chosen.error]:
            verb = "outscores" if len(ahead) == 1 else "outscore"
            text = f"{named(ahead)} {verb} the submitted {chosen.name} by more than its error."
            yield Pointer(text, "models")
        elif near := [name for name, lead in leads.items() if abs(lead) <= chosen.error]:
            verb = "lies" if len(near) == 1 else "lie"
            text = f"{named(near)} {verb} within one standard error of the submitted {chosen.name}."
            yield Pointer(text, "models")
        if (own := self.spell(chosen.score)) != self.score:
            text = "The CV score allows for its having been picked as the best of several."
            yield Pointer(f"{chosen.name} itself scores {own}. {text}", "models")

    def on_features(self) -> Iterator[Pointer]:
        if predictive := self.explored.predictive:
            yield Pointer(f"Most predictive by themselves: {named(predictive)}.", "target")
        if importance := self.explained.importance:
            losses = importance.losses
            least = MIN_OF_FIRST * max(loss for loss, _ in losses.values())
            if not importance.has_errors:
                # Then the score's own error, on so few rows, stands in.
                scored = np.count_nonzero(self.folds.assignment[0] >= 0)
                least += self.evaluation.cv_score.error * np.sqrt(scored / importance.rows)
            # A lighter feature is not named over a heavier one that is merely less certain.
            heavy = list(takewhile(lambda n: losses[n][0] > max(2 * losses[n][1], least), losses))
            if heavy:
                text = f"{self.explained.model} leans most on {named(heavy[:MAX_NAMED])}."
                yield Pointer(text, "importance")

    def on_rows(self) -> Iterator[Pointer]:
        if not (curve := self.explained.curve) or len(curve.rows) < 3:
            return
        means, deviations = np.array(curve.validation).T
        shortfalls = self.task.sign * (means[-1] - means)
        behind = np.flatnonzero(shortfalls > deviations[-1] / np.sqrt(curve.folds))
        flat_from = behind[-1] + 1 if len(behind) else 0
        if flat_from < len(means) - 2:
            text = f"The learning curve is about flat past {curve.rows[flat_from]:,} rows."
        else:
            text = f"The learning curve still improves past {curve.rows[flat_from - 1]:,} rows."
        yield Pointer(text, "importance")


def scheme_in_words(validation: Validation, folds: Folds) -> str:
    count, column = folds.per_repeat, validation.column
    column = f"a part of {column}" if validation.pattern else column
    words = {
        "stratified": f"{count} stratified folds",
        "plain": f"{count} folds",
        "holdout": f"a holdout of {validation.share:.0%}",
        "group": f"{count} folds by {column}",
        "stratified_group": f"{count} stratified folds by {column}",
        "time": f"{counted(count, 'fold')} forward in {column}",
        "column": f"{counted(count, 'fold')} given by {column}",
    }[validation.scheme]
    if validation.repeats > 1:
        return f"{words}, repeated {validation.repeats} times"
    return words if validation.shuffle else f"{words}, unshuffled"
