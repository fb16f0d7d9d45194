"""Rank the models, blend them, choose the entry, and write the metrics."""

from leadline.core import stage
from leadline.evaluation.evaluate import evaluate
from leadline.store.folds import read_folds
from leadline.store.leader import write_leader
from leadline.store.tables import read_task


def main(plan: stage.Plan) -> None:
    folds = read_folds()
    evaluation = evaluate(plan, read_task(plan["metric"]), folds)
    write_leader(evaluation.entry, plan["models"], folds)


if __name__ == "__main__":
    stage.run("evaluate", main)
