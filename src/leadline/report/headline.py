"""The top of the report: the result, and what to look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.errors import listing
from leadline.core.files import read_json
from leadline.core.stage import Plan
from leadline.core.text import counted
from leadline.ensemble.evaluation import Evaluation
from leadline.metrics.task import Task
from leadline.report.charts.formats import score_format, shortened
from leadline.report.diagnostics.constant import constant_score
from leadline.report.handover import MIN_OF_FIRST, Explained, Explored
from leadline.validation.folds import Folds

MAX_NAMED = 3
TASKS = {
    "binary": "Binary classification",
    "multiclass": "Multiclass classification",
    "ordinal": "Ordinal classification",
    "regression": "Regression",
}


@dataclass
class Headline:
    title: str
    subtitle: str
    metric: str
    score: str
    error: str
    facts: dict[str, str]
    warnings: list[str]
    pointers: list[str]


def headline(
    plan: Plan,
    task: Task,
    folds: Folds,
    evaluation: Evaluation,
    explored: Explored,
    explained: Explained,
) -> Headline:
    cv_score, ensemble, digest = evaluation.cv_score, evaluation.ensemble, read_json(layout.DIGEST)
    spell, targets = score_format(cv_score.error), named([s.target.name for s in task.scorers])
    shares = [f"{share:.0%} {name}" for name, share in ensemble.shares.items()]
    facts = {
        "Submitted": f"a blend of {listing(shares, 4)}"
        if ensemble.name == "blend"
        else ensemble.name,
        "Validation": scheme_in_words(Validation(**plan["validation"]), folds),
    }
    warnings = [finding["message"] for finding in read_json(layout.AUDIT)]
    # A user's metric, such as a correlation, may have no answer for a constant.
    if not task.metric.is_custom:
        constant = constant_score(task, folds)
        facts["Constant guess"] = spell(constant)
        if task.sign * (cv_score.score - constant) <= cv_score.error:
            warnings.insert(0, "The CV score is not clearly better than a constant guess.")
    rows = digest["rows"]
    return Headline(
        plan["title"] or f"Predicting {targets}",
        f"{TASKS[task.scorers[0].target.task]} of {targets} from "
        f"{counted(len(digest['columns']), 'column')}, with {counted(rows['train'], 'row')} in "
        f"train and {rows['test']:,} in test",
        evaluation.metric,
        spell(cv_score.score),
        spell(cv_score.error),
        facts,
        warnings,
        [*on_ranking(evaluation), *on_features(explored, explained), *on_rows(explained, task)],
    )


def named(names: list[str]) -> str:
    names = [shortened(name) for name in names]
    if 1 < len(names) <= MAX_NAMED + 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return listing(names, MAX_NAMED)


def scheme_in_words(validation: Validation, folds: Folds) -> str:
    count, column = len(folds.splits) // len(folds.assignment), validation.column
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


def on_ranking(evaluation: Evaluation) -> Iterator[str]:
    chosen = next(s for s in evaluation.ranking if s.name == evaluation.ensemble.name)
    spell, sign = score_format(evaluation.cv_score.error), 1 if evaluation.higher_is_better else -1
    leads = {s.name: sign * (s.score - chosen.score) for s in evaluation.ranking if s is not chosen}
    if ahead := [name for name, lead in leads.items() if lead > chosen.error]:
        verb = "outscores" if len(ahead) == 1 else "outscore"
        yield f"{named(ahead)} {verb} the submitted {chosen.name} by more than its error."
    elif near := [name for name, lead in leads.items() if abs(lead) <= chosen.error]:
        verb = "lies" if len(near) == 1 else "lie"
        yield f"{named(near)} {verb} within one standard error of the submitted {chosen.name}."
    if spell(chosen.score) != spell(evaluation.cv_score.score):
        yield (
            f"{chosen.name} itself scores {spell(chosen.score)}. The CV score allows for its "
            "having been picked as the best of several."
        )


def on_features(explored: Explored, explained: Explained) -> Iterator[str]:
    if explored.predictive:
        yield f"Most predictive by themselves: {named(explored.predictive[:MAX_NAMED])}."
    if explained.importance:
        losses = explained.importance.losses
        least = MIN_OF_FIRST * max(loss for loss, _ in losses.values())
        # A lighter feature is not named over a heavier one that is merely less certain.
        if heavy := list(takewhile(lambda n: losses[n][0] > max(2 * losses[n][1], least), losses)):
            yield f"{explained.model} leans most on {named(heavy[:MAX_NAMED])}."


def on_rows(explained: Explained, task: Task) -> Iterator[str]:
    if not (curve := explained.curve) or len(curve.rows) < 3:
        return
    means, deviations = np.array(curve.validation).T
    behind = np.flatnonzero(task.sign * (means[-1] - means) > deviations[-1] / np.sqrt(curve.folds))
    flat_from = behind[-1] + 1 if len(behind) else 0
    if flat_from < len(means) - 2:
        yield f"The learning curve is about flat past {curve.rows[flat_from]:,} rows."
    else:
        yield f"The learning curve still improves past {curve.rows[flat_from - 1]:,} rows."
