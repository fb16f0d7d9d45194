"""Rank the models, blend them, choose the entry, and write the metrics."""

from leadline.core import stage
from leadline.evaluation.evaluate import evaluate
from leadline.store.folds import read_folds
from leadline.store.tables import read_task


def main(plan: stage.Plan) -> None:
    evaluate(plan, read_task(plan["metric"]), read_folds())


if __name__ == "__main__":
    stage.run("evaluate", main)
