"""Find the submitted model's permutation importance and learning curve, for the report."""

import warnings

from leadline.core import stage
from leadline.ensemble.leader import read_leader
from leadline.report.handover import write_explained
from leadline.report.importance.explain import explain


def main(plan: stage.Plan) -> None:
    # Training has shown the model's warnings. Those of fits to a few rows would only mislead.
    with warnings.catch_warnings(action="ignore"):
        write_explained(explain(read_leader(), plan))
