"""The models side by side, and what their searches and fits recorded."""

import json
from typing import Any

import numpy as np

from leadline.artifacts.results import Result
from leadline.ensemble.evaluation import CvResult, Evaluation
from leadline.report.charts.charts import COLOURS, GREY, Bar, Bars, Figure, ReportSection, Table
from leadline.report.charts.formats import (
    UNKNOWN,
    number,
    percent,
    score_format,
    sentences,
    some_of,
)
from leadline.report.charts.plot import Axis, Plot

MAX_ON_TOP = 12
MAX_LISTED = 50
MAX_SEARCHES = 4
MAX_CANDIDATES = 8
FEW_ARGUMENTS = 3
MAX_CURVES = 6
CURVE_POINTS = 200


def leading(evaluation: Evaluation, most: int) -> list[CvResult]:
    """The best, and the submitted one wherever it stands."""
    places = enumerate(evaluation.ranking)
    return [s for place, s in places if place < most or s.name == evaluation.ensemble.name]


def ranking_figure(evaluation: Evaluation) -> Figure:
    spell, bars = score_format(evaluation.cv_score.error), []
    for result in leading(evaluation, MAX_ON_TOP):
        submitted, score = result.name == evaluation.ensemble.name, result.score
        interval = score - result.error, score + result.error
        colour = COLOURS[0] if submitted else GREY
        bars.append(Bar(result.name, score, spell(score), interval, colour=colour))
    direction = "Higher" if evaluation.higher_is_better else "Lower"
    left_out = some_of(len(bars), len(evaluation.ranking), "candidate", "leading")
    note = sentences(f"{direction} is better. Lines are one standard error each way.", left_out)
    return Figure("Ranking", Bars(bars, dots=True), note)


def ranking_table(evaluation: Evaluation, models: dict[str, list[str]]) -> Figure:
    spell, ensemble = score_format(evaluation.cv_score.error), evaluation.ensemble
    shown, rows = leading(evaluation, MAX_LISTED), []
    for result in shown:
        scores = np.array([score for score in result.fold_scores if not np.isnan(score)])
        share = ensemble.shares.get(result.name) if ensemble.name == "blend" else None
        kind, recipe = models.get(result.name, [result.kind, UNKNOWN])
        rows.append(
            {
                "Model": result.name,
                "Kind": kind,
                "Recipe": recipe,
                "Score": spell(result.score),
                "Error": spell(result.error),
                "Deviation over folds": spell(scores.std()) if len(scores) > 1 else None,
                "Best candidate": result.best_candidate and spell(result.best_candidate),
                "Share of blend": share and percent(share),
            }
        )
    header = [key for key in rows[0] if any(row[key] for row in rows)]
    marked = [[result.name for result in shown].index(ensemble.name)]
    table = Table(header, [[row[key] or UNKNOWN for key in header] for row in rows], 3, marked)
    left_out = some_of(len(rows), len(evaluation.ranking), "candidate", "leading")
    note = sentences("The submitted one is in bold.", left_out)
    return Figure(f"Validation {evaluation.metric}", table, note, wide=True)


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
            Figure(name, Table(["", *arguments, "Score"], rows, 1, [0]), note, wide=wide)
        )
    note = "These scores come from the folds that choose among them, so the best is optimistic."
    left_out = some_of(len(figures), len(searched), "searched model", "leading")
    return ReportSection("Searches", figures, sentences(note, left_out))


def argument(params: dict[str, Any], key: str) -> str:
    value = params.get(key, UNKNOWN)
    if isinstance(value, float):
        return number(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def loss_section(results: dict[str, Result]) -> ReportSection:
    figures = []
    recorded = [name for name, result in results.items() if any(result.curves.values())]
    for name in recorded[:MAX_CURVES]:
        curves = {side: thinned(losses) for side, losses in results[name].curves.items() if losses}
        rounds, losses = zip(*curves.values(), strict=True)
        plot = Plot(
            Axis.around("round or epoch", 0, *rounds), Axis.around("loss", *losses), height=200
        )
        legend = [(side, COLOURS[side == "training"]) for side in curves]
        for (_, colour), curve in zip(legend, curves.values(), strict=True):
            plot.line(*curve, colour)
        figures.append(Figure(name, plot, legend=legend))
    left_out = some_of(len(figures), len(recorded), "model", "leading")
    return ReportSection("Loss curves", figures, sentences("On the first fold.", left_out))


def thinned(losses: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Rounds and mean losses in spans that are shortest at the start, where the loss moves most."""
    starts = np.unique(
        (np.linspace(0, 1, CURVE_POINTS, endpoint=False) ** 2 * len(losses)).astype(int)
    )
    sizes = np.diff(starts, append=len(losses))
    return starts + (sizes + 1) / 2, np.add.reduceat(np.array(losses), starts) / sizes
