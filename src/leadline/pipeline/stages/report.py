"""Write the report, and show the result."""

from leadline.core import layout, stage
from leadline.core.files import write_text
from leadline.ensemble.evaluation import read_evaluation
from leadline.report.page import page
from leadline.report.terminal import show_result


def main(plan: stage.Plan) -> None:
    evaluation = read_evaluation()
    write_text(layout.REPORT, page(plan, evaluation))
    show_result(evaluation)
