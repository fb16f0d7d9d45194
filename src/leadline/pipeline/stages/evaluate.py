"""Rank the models, blend them, choose what to submit, and write the metrics."""

from leadline.artifacts.folds import read_folds
from leadline.artifacts.tables import read_task
from leadline.core import stage
from leadline.ensemble.evaluate import evaluate
from leadline.ensemble.leader import write_leader


def main(plan: stage.Plan) -> None:
    folds = read_folds()
    evaluation = evaluate(plan, read_task(plan["metric"]), folds)
    write_leader(evaluation.ensemble, plan["models"], folds)
