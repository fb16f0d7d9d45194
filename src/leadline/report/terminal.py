"""The ranked table that ends a run."""

import math

from rich import box
from rich.console import Console
from rich.table import Table

from leadline.core import layout
from leadline.core.errors import listing
from leadline.store.evaluation import Evaluation, Standing

MOST_ROWS = 25
MOST_SHARES = 6


def with_error(standing: Standing, like: Standing) -> str:
    """Score and error, to three figures of the error of `like`."""
    places = max(2 - math.floor(math.log10(like.error)), 0) if like.error > 1e-9 else 4
    return f"{standing.score:,.{places}f} ± {standing.error:,.{places}f}"


def show_ranking(evaluation: Evaluation) -> None:
    entry, estimate = evaluation.entry, evaluation.estimate
    direction = "higher" if evaluation.higher_is_better else "lower"
    table = Table(
        "", "model", f"{evaluation.metric} ({direction} is better)", "", box=box.SIMPLE_HEAD
    )
    for place, standing in enumerate(evaluation.ranking, 1):
        submitted = standing.name == entry.name
        remarks = ["submitted"] * submitted + ["kept"] * (standing.sort == "kept")
        if standing.best_candidate is not None:
            remarks.append(f"best candidate {standing.best_candidate:.5g}")
        if submitted or place <= MOST_ROWS:
            cells = str(place), standing.name, with_error(standing, estimate), ", ".join(remarks)
            table.add_row(*cells, style="bold green" if submitted else None)
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    if entry.name == "blend":
        shares = [f"{share:.0%} {name}" for name, share in entry.shares.items()]
        print(f"Blend:      {listing(shares, MOST_SHARES)}")
    print(f"Estimate:   {with_error(estimate, estimate)}, allowing for the choice among models")
    print(f"Submission: {layout.SUBMISSION.as_posix()}")
