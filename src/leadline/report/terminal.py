"""The ranked table that ends a run."""

from statistics import fmean

from rich import box
from rich.console import Console
from rich.table import Table

from leadline.core import layout
from leadline.core.errors import listing
from leadline.core.text import decimal_places
from leadline.ensemble.ensemble import BLEND, Ensemble
from leadline.ensemble.evaluation import CvResult, Evaluation
from leadline.experiments import since_last

MAX_ROWS = 25
MAX_MEMBERS = 6


def with_error(result: CvResult, like: CvResult) -> str:
    form = f"z,.{decimal_places(like.error)}f" if abs(result.score) < 1e15 else ".4g"
    return f"{result.score:{form}} ± {result.error:{form}}"


def describe_blend(ensemble: Ensemble) -> str:
    """An average's weights are shares. A stack's are coefficients, which need not add up to 1."""
    mixes = ensemble.mixes
    names = dict.fromkeys(name for mix in mixes for name in mix.weights)
    weights = {name: fmean(mix.weights.get(name, 0) for mix in mixes) for name in names}
    members = [
        f"{weights[name]:{'.2f' if ensemble.is_stack else '.0%'}} {name}"
        for name in sorted(weights, key=lambda name: -abs(weights[name]))
    ]
    kind = "a stack, with the weights " if ensemble.is_stack else ""
    scope = f", on average over {len(mixes)} targets" if len(mixes) > 1 else ""
    return kind + listing(members, MAX_MEMBERS) + scope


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
    if ensemble.name == BLEND:
        print(f"Blend:      {describe_blend(ensemble)}")
    if len(evaluation.tied) > 1 and ensemble.name != evaluation.ranking[0].name:
        tied = f"the {len(evaluation.tied)} that are within noise of the best"
        print(f"Chosen:     {ensemble.name}, whose predictions have the lowest loss of {tied}")
    is_own = any(s.name == ensemble.name and s.score == cv_score.score for s in evaluation.ranking)
    remark = "" if is_own else ", allowing for the choice among models"
    print(f"CV score:   {with_error(cv_score, cv_score)}{remark}")
    print(f"Submission: {layout.SUBMISSION.as_posix()}")
