"""Rank the candidates, choose one, and estimate what it will score."""

import numpy as np

from leadline.artifacts.kept import basis_of
from leadline.artifacts.predictions import read_prediction, write_predictions
from leadline.artifacts.results import read_result
from leadline.config.submit import Blend, Submit
from leadline.core import layout
from leadline.core.stage import Plan
from leadline.ensemble.blending import OofMatrix
from leadline.ensemble.blocks import Blocks
from leadline.ensemble.candidates import BLEND, CrossFitter
from leadline.ensemble.evaluation import Evaluation, write_evaluation
from leadline.ensemble.members import gather
from leadline.ensemble.model_selection import ModelSelection
from leadline.ensemble.plots import write_plots
from leadline.ensemble.summary import write_metrics
from leadline.metrics.task import Task
from leadline.validation.folds import Folds


def evaluate(plan: Plan, task: Task, folds: Folds) -> Evaluation:
    submit, blend, basis = Submit(**plan["submit"]), Blend(**plan["blend"]), basis_of(task, folds)
    folders, oof = gather(plan["models"], task, basis, [submit.model, *(blend.members or [])])
    rows = folds.oof_rows
    evidence = [
        OofMatrix(
            scorer, task.labels[rows, i], task.weights_of(rows), {n: oof[n][:, span] for n in oof}
        )
        for i, (scorer, span) in enumerate(task.spans())
    ]
    judge = CrossFitter(evidence, Blocks.of(folds), submit, blend, blend.members or list(oof))
    blends = submit.model == BLEND or plan["blend"] or (submit.model == "auto" and len(oof) > 1)
    names = [*oof, *[BLEND] * bool(blends)]
    ranking, estimate, chosen = ModelSelection(judge, folds).play(names)

    for result in ranking:
        if result.name == BLEND or result.name not in plan["models"]:
            result.sort = "blend" if result.name == BLEND else "kept"
        elif candidates := read_result(result.name).candidates:
            result.best_candidate = candidates[0]["score"]
    ensemble = judge.ensemble(chosen.name)
    test = ensemble.predict(
        task, {n: read_prediction(folders[n], "test", task) for n in ensemble.shares}
    )
    evaluation = Evaluation(task.metric_name, task.sign > 0, ranking, estimate, ensemble)
    write_evaluation(evaluation, chosen.answers)
    write_predictions(layout.EVALUATION, task, folds, np.hstack(chosen.predictions), test)
    write_metrics(evaluation, folds, basis, len(test))
    write_plots(evidence[0], chosen.predictions[0], chosen.answers[0])
    return evaluation
