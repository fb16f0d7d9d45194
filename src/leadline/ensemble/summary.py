"""The scores that git keeps: metrics/summary.json for diffs, metrics/folds.json for comparisons."""

import math
from typing import Any

from leadline.core import layout
from leadline.core.files import json_by_line, write_json, write_text
from leadline.core.text import decimal_places
from leadline.ensemble.evaluation import CvResult, Evaluation
from leadline.ensemble.uncertainty import Jackknife

FORMAT = 1


def rounded(score: float) -> float | None:
    """Six places, or six figures of a small score: more would differ between machines."""
    if not math.isfinite(score):
        return None
    return float(f"{score:.6g}") if abs(score) < 0.1 else round(score, 6 if abs(score) < 100 else 2)


def scores_of(result: CvResult) -> dict[str, float | None]:
    scores = {"score": result.score, "best_candidate": result.best_candidate}
    return {name: rounded(score) for name, score in scores.items() if score is not None}


def write_metrics(
    evaluation: Evaluation,
    jackknife: Jackknife,
    basis: dict[str, str],
    scoring: dict[str, str],
    test_rows: int,
) -> None:
    folds, places = jackknife.folds, decimal_places(evaluation.cv_score.error, 6)
    by_name = sorted(evaluation.ranking, key=lambda result: result.name)
    summary: dict[str, Any] = {
        "metric": evaluation.metric,
        "score": rounded(evaluation.cv_score.score),
        "error": rounded(evaluation.cv_score.error),
        "submitted": evaluation.ensemble.name,
    }
    for result in by_name:
        if result.kind == "blend":
            summary["blend"] = scores_of(result)
        else:
            section = "models" if result.kind == "model" else "kept"
            summary.setdefault(section, {})[result.name] = scores_of(result)
    write_json(layout.SUMMARY, summary)

    detail = {
        "format": FORMAT,
        "metric": evaluation.metric,
        "higher_is_better": evaluation.higher_is_better,
        "basis": basis,
        "scoring": scoring,
        "test_rows": test_rows,
        "grouped": folds.groups is not None,
        "repeats": len(folds.assignment),
        "training_rows": [len(folds.training_rows(split)) for split in folds.splits],
        "scored_rows": [len(folds.scored_rows(split)) for split in folds.splits],
        "error": rounded(evaluation.cv_score.error),
        "scores": list(map(rounded, evaluation.cv_score.fold_scores)),
        "blocks": jackknife.describe(),
        "influences": [round(each, places) + 0.0 for each in evaluation.cv_score.influences],
    } | {f"scores.{s.name}": list(map(rounded, s.fold_scores)) for s in by_name}
    write_text(layout.FOLD_SCORES, json_by_line(detail))
