"""Show the result."""

from leadline.core import stage
from leadline.report.terminal import show_ranking
from leadline.store.evaluation import read_evaluation


def main(plan: stage.Plan) -> None:
    show_ranking(read_evaluation())


if __name__ == "__main__":
    stage.run("report", main)
