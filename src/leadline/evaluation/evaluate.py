"""Rank the candidates, choose one, and estimate what it will score."""

import numpy as np

from leadline.core import layout
from leadline.core.stage import Plan
from leadline.evaluation.blending import Evidence
from leadline.evaluation.blocks import Blocks
from leadline.evaluation.candidates import BLEND, Judge
from leadline.evaluation.members import gather
from leadline.evaluation.metrics import write_metrics
from leadline.evaluation.plots import write_plots
from leadline.evaluation.tournament import Tournament
from leadline.settings.submit import Blend, Submit
from leadline.store.evaluation import Evaluation, write_evaluation
from leadline.store.kept import basis_of
from leadline.store.predictions import read_prediction, write_predictions
from leadline.store.results import read_result
from leadline.task.folds import Folds
from leadline.task.task import Task


def evaluate(plan: Plan, task: Task, folds: Folds) -> Evaluation:
    submit, blend, basis = Submit(**plan["submit"]), Blend(**plan["blend"]), basis_of(task, folds)
    folders, oof = gather(plan["models"], task, basis, [submit.model, *(blend.members or [])])
    rows = folds.oof_rows
    evidence = [
        Evidence(
            goal, task.labels[rows, i], task.weights_of(rows), {n: oof[n][:, span] for n in oof}
        )
        for i, (goal, span) in enumerate(task.spans())
    ]
    judge = Judge(evidence, Blocks.of(folds), submit, blend, blend.members or list(oof))
    blends = submit.model == BLEND or plan["blend"] or (submit.model == "auto" and len(oof) > 1)
    names = [*oof, *[BLEND] * bool(blends)]
    ranking, estimate, chosen = Tournament(judge, folds).play(names)

    for standing in ranking:
        if standing.name == BLEND or standing.name not in plan["models"]:
            standing.sort = "blend" if standing.name == BLEND else "kept"
        elif candidates := read_result(standing.name).candidates:
            standing.best_candidate = candidates[0]["score"]
    entry = judge.entry(chosen.name)
    test = entry.predict(task, {n: read_prediction(folders[n], "test", task) for n in entry.shares})
    evaluation = Evaluation(task.metric_name, task.sign > 0, ranking, estimate, entry)
    write_evaluation(evaluation, chosen.answers)
    write_predictions(layout.EVALUATION, task, folds, np.hstack(chosen.predictions), test)
    write_metrics(evaluation, folds, basis, len(test))
    write_plots(evidence[0], chosen.predictions[0], chosen.answers[0])
    return evaluation
