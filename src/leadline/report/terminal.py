"""The ranked table that ends a run."""

from rich import box
from rich.console import Console
from rich.table import Table

from leadline.core import layout
from leadline.core.errors import listing
from leadline.ensemble.evaluation import CvResult, Evaluation
from leadline.experiments import since_last
from leadline.report.charts.formats import score_format

MAX_ROWS = 25
MAX_SHARES = 6


def with_error(standing: CvResult, like: CvResult) -> str:
    spell = score_format(like.error)
    # Not every console can print a typographic minus.
    return f"{spell(standing.score)} ± {spell(standing.error)}".replace("−", "-")


def show_result(evaluation: Evaluation) -> None:
    show_ranking(evaluation)
    print(f"Report:     {layout.REPORT.as_posix()}")
    if comparison := since_last.line():
        print(comparison)


def show_ranking(evaluation: Evaluation) -> None:
    ensemble, estimate = evaluation.ensemble, evaluation.cv_score
    direction = "higher" if evaluation.higher_is_better else "lower"
    table = Table(
        "", "model", f"{evaluation.metric} ({direction} is better)", "", box=box.SIMPLE_HEAD
    )
    for place, standing in enumerate(evaluation.ranking, 1):
        submitted = standing.name == ensemble.name
        remarks = ["submitted"] * submitted + ["kept"] * (standing.kind == "kept")
        if standing.best_candidate is not None:
            remarks.append(f"best candidate {standing.best_candidate:.5g}")
        if submitted or place <= MAX_ROWS:
            cells = str(place), standing.name, with_error(standing, estimate), ", ".join(remarks)
            table.add_row(*cells, style="bold green" if submitted else None)
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    if ensemble.name == "blend":
        shares = [f"{share:.0%} {name}" for name, share in ensemble.shares.items()]
        print(f"Blend:      {listing(shares, MAX_SHARES)}")
    is_own = any(s.name == ensemble.name and s.score == estimate.score for s in evaluation.ranking)
    remark = "" if is_own else ", allowing for the choice among models"
    print(f"Estimate:   {with_error(estimate, estimate)}{remark}")
    print(f"Submission: {layout.SUBMISSION.as_posix()}")
