"""What the models' searches and fits recorded."""

import json
from typing import Any

import numpy as np

from leadline.artifacts.results import Result
from leadline.ensemble.evaluation import Evaluation
from leadline.metrics.task import Task
from leadline.report.charts.charts import Figure, ReportSection, Table
from leadline.report.charts.formats import UNKNOWN, number, score_format, sentences, some_of
from leadline.report.charts.plot import Axis, Plot

MAX_SEARCHES = 4
MAX_CANDIDATES = 8
FEW_ARGUMENTS = 3
MAX_CURVES = 6
CURVE_POINTS = 200
LOSSES = {
    "classes": "log loss",
    "squared": "squared error",
    "absolute": "absolute error",
    "poisson": "Poisson loss",
    "quantile": "pinball loss",
}


def search_section(evaluation: Evaluation, results: dict[str, Result]) -> ReportSection:
    spell, figures = score_format(evaluation.cv_score.error), []
    searched = [name for name, result in results.items() if result.candidates]
    for name in searched[:MAX_SEARCHES]:
        candidates = results[name].candidates
        best = candidates[:MAX_CANDIDATES]
        arguments = list(dict.fromkeys(key for candidate in best for key in candidate["params"]))
        rows = [
            [str(place), *(argument(one["params"], key) for key in arguments), spell(one["score"])]
            for place, one in enumerate(best, 1)
        ]
        last = spell(candidates[-1]["score"])
        worst = f"The last scores {last}." if len(best) < len(candidates) else ""
        note = sentences(some_of(len(best), len(candidates), "candidate", "best"), worst)
        wide = len(arguments) > FEW_ARGUMENTS or len(searched) % 2 == 1
        figures.append(
            Figure(name, Table(["", *arguments, "Score"], rows, marked=0), note, wide=wide)
        )
    note = "These scores come from the folds that choose among them, so the best is optimistic."
    left_out = some_of(len(figures), len(searched), "searched model", "leading")
    return ReportSection("Searches", figures, sentences(note, left_out))


def argument(params: dict[str, Any], key: str) -> str:
    value = params.get(key, UNKNOWN)
    if isinstance(value, float):
        return number(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def loss_section(task: Task, results: dict[str, Result]) -> ReportSection:
    scorer, figures = task.scorers[0], []
    recorded = [name for name, result in results.items() if any(result.curves.values())]
    for name in recorded[:MAX_CURVES]:
        result = results[name]
        side, losses = next((side, own) for side, own in result.curves.items() if own)
        rows = "the training rows" if side == "training" else "the early-stopping rows"
        rounds, means = thinned(losses)
        y = Axis.around(f"{result.loss_name or LOSSES[scorer.objective]} on {rows}", means)
        plot, note = Plot(Axis.around("round or epoch", 0, rounds), y, 160).line(rounds, means), ""
        if best := result.best_round:
            plot.guide([best, best], [y.low, y.high])
            note = f"Early stopping chose round {best:,} of {len(losses):,}, at the dashed line."
        figures.append(Figure(name, plot, note))
    stops = any(results[name].best_round for name in recorded[:MAX_CURVES])
    note = sentences(
        f"On the first fold{f', for {scorer.target.name}' if len(task.scorers) > 1 else ''}.",
        "Early stopping sets aside some of the fold's training rows, not those that it scores."
        if stops
        else "",
        "" if scorer.target.classifies else "Losses are on the scale that each model trains on.",
        some_of(len(figures), len(recorded), "model", "leading"),
    )
    return ReportSection("Loss curves", figures, note)


def thinned(losses: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Rounds and mean losses in spans that are shortest at the start, where the loss moves most."""
    starts = np.unique(
        (np.linspace(0, 1, CURVE_POINTS, endpoint=False) ** 2 * len(losses)).astype(int)
    )
    sizes = np.diff(starts, append=len(losses))
    return starts + (sizes + 1) / 2, np.add.reduceat(np.array(losses), starts) / sizes
