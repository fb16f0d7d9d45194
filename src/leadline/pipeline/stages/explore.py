"""Draw the report's part on the data."""

from leadline.core import stage
from leadline.report.data.explore import explore
from leadline.report.handover import write_explored


def main(plan: stage.Plan) -> None:
    write_explored(explore(plan))
