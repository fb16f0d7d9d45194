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


def with_error(result: CvResult, like: CvResult) -> str:
    spell = score_format(like.error)
    # Not every console can print a typographic minus.
    return f"{spell(result.score)} ± {spell(result.error)}".replace("−", "-")


def show_result(evaluation: Evaluation) -> None:
    show_ranking(evaluation)
    print(f"Report:     {layout.REPORT.as_posix()}")
    if comparison := since_last.line():
        print(comparison)


def show_ranking(evaluation: Evaluation) -> None:
    ensemble, cv_score = evaluation.ensemble, evaluation.cv_score
    direction = "higher" if evaluation.higher_is_better else "lower"
    table = Table(
        "", "model", f"{evaluation.metric} ({direction} is better)", "", box=box.SIMPLE_HEAD
    )
    for place, result in enumerate(evaluation.ranking, 1):
        submitted = result.name == ensemble.name
        remarks = ["submitted"] if submitted else []
        if result.kind == "kept":
            remarks.append("kept")
        if result.best_candidate is not None:
            remarks.append(f"best candidate {result.best_candidate:.5g}")
        if submitted or place <= MAX_ROWS:
            cells = str(place), result.name, with_error(result, cv_score), ", ".join(remarks)
            table.add_row(*cells, style="bold green" if submitted else None)
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    if ensemble.name == "blend":
        shares = [f"{share:.0%} {name}" for name, share in ensemble.shares.items()]
        print(f"Blend:      {listing(shares, MAX_SHARES)}")
    is_own = any(s.name == ensemble.name and s.score == cv_score.score for s in evaluation.ranking)
    remark = "" if is_own else ", allowing for the choice among models"
    print(f"CV score:   {with_error(cv_score, cv_score)}{remark}")
    print(f"Submission: {layout.SUBMISSION.as_posix()}")
