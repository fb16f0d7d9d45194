"""Each of several targets' own score."""

from leadline.ensemble.evaluation import Evaluation, read_oof_answers
from leadline.metrics.formulas import mean, mean_of_known
from leadline.metrics.scorer import Scorer
from leadline.metrics.task import Task
from leadline.report.charts.charts import Bar, Bars, Figure
from leadline.report.charts.formats import percent, score_format, sentences
from leadline.report.handover import targets_note
from leadline.validation.folds import Folds

MAX_SCORED = 12


def target_scores(evaluation: Evaluation, task: Task, folds: Folds) -> list[Figure]:
    if len(task.scorers) == 1:
        return []
    spell, bars = score_format(evaluation.cv_score.error), []
    for index, scorer in enumerate(task.scorers[:MAX_SCORED]):
        scorer = Scorer(scorer.target, "f1") if task.is_multilabel else scorer
        answers = read_oof_answers(index)
        score = mean_of_known(
            [
                scorer.score(
                    task.truth(index, folds.scored_rows(split), folds.training_rows(split)),
                    answers[folds.oof_splits == number],
                )
                for number, split in enumerate(folds.splits)
            ]
        )
        bars.append(Bar(scorer.target.name, score, spell(score)))
        if scorer.target.quantile:
            is_below = task.labels[folds.oof_rows, index] <= answers
            bars[-1].aside = percent(mean(is_below, task.weights_of(folds.oof_rows)))
    meaning = f"Their mean is the score of {evaluation.ensemble.name} in the ranking."
    if task.is_multilabel:
        meaning = f"Each label's own F1. {task.metric_name} takes them together."
    elif len(bars) < len(task.scorers):
        meaning = ""
    elif task.scorers[0].target.quantile:
        meaning += " Beside each is the share of actual values at or below its prediction."
    note = sentences(meaning, targets_note(len(task.scorers), MAX_SCORED))
    return [Figure("Score by target", Bars(bars), note)]
