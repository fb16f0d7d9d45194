"""Rank the candidates, choose one, and give its CV score."""

from dataclasses import replace

from leadline.artifacts.kept import basis_of
from leadline.artifacts.predictions import read_prediction, write_predictions
from leadline.artifacts.results import read_result
from leadline.artifacts.tables import read_series
from leadline.config.submit import Blend, Submit
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.stage import Plan
from leadline.ensemble.candidates import CrossFitter
from leadline.ensemble.ensemble import BLEND
from leadline.ensemble.evaluation import Evaluation, write_evaluation
from leadline.ensemble.members import gather
from leadline.ensemble.model_selection import ModelSelection
from leadline.ensemble.plots import write_plots
from leadline.ensemble.summary import write_metrics
from leadline.metrics.fingerprints import fingerprints
from leadline.metrics.task import Task
from leadline.validation.folds import Folds


def evaluate(plan: Plan, task: Task, folds: Folds) -> Evaluation:
    submit, blend = Submit(**plan["submit"]), Blend(**plan["blend"])
    folders, oof = gather(plan["models"], task, folds, [submit.model, *(blend.members or [])])
    metric = task.metric
    if blend.by_series and not (metric.loss.relative_to or metric.loss.scale or metric.is_custom):
        series = read_series(Validation(**plan["validation"]), task.scorers[0], len(task.labels))
        task = replace(task, series=series)
    fitter = CrossFitter(task, folds, oof, submit, blend)
    blends = submit.model == BLEND or plan["blend"] or (submit.model == "auto" and len(oof) > 1)
    selection = ModelSelection(fitter, [*oof, BLEND] if blends else list(oof))
    ranking, cv_score, chosen = selection.run()

    for result in ranking:
        if result.name == BLEND:
            result.kind = "blend"
        elif result.name not in plan["models"]:
            result.kind = "kept"
        elif candidates := read_result(result.name).candidates:
            result.best_candidate = candidates[0]["score"]
    ensemble = fitter.ensemble(chosen.name)
    test = ensemble.predict(
        task, {n: read_prediction(folders[n], "test", task) for n in ensemble.shares}
    )
    evaluation = Evaluation(task.metric_name, task.sign > 0, ranking, cv_score, ensemble)
    evaluation.is_named, evaluation.tied = submit.model != "auto", selection.tied
    write_evaluation(evaluation, chosen.answers)
    write_predictions(layout.EVALUATION, task, folds, chosen.prediction, test)
    basis, scoring = basis_of(task, folds), fingerprints(task, fitter.truths)
    write_metrics(evaluation, selection.jackknife, basis, scoring, len(test))
    scorer, span = next(task.spans())
    write_plots(scorer, fitter.truths[0], chosen.prediction[:, span], chosen.answers[0])
    return evaluation
