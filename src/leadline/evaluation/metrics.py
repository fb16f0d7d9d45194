"""The scores that git keeps: metrics/summary.json for diffs, metrics/folds.json for comparisons."""

import json
import math
from typing import Any

from leadline.core import layout
from leadline.core.files import write_json, write_text
from leadline.store.evaluation import Evaluation, Standing
from leadline.task.folds import Folds

FORMAT = 1


def rounded(score: float) -> float | None:
    """Six places, or six figures of a small score: more would differ between machines."""
    if not math.isfinite(score):
        return None
    return float(f"{score:.6g}") if abs(score) < 0.1 else round(score, 6 if abs(score) < 100 else 2)


def scores_of(standing: Standing) -> dict[str, float | None]:
    scores = {"score": standing.score, "best_candidate": standing.best_candidate}
    return {name: rounded(score) for name, score in scores.items() if score is not None}


def write_metrics(
    evaluation: Evaluation, folds: Folds, basis: dict[str, str], test_rows: int
) -> None:
    by_name = sorted(evaluation.ranking, key=lambda standing: standing.name)
    summary: dict[str, Any] = {
        "metric": evaluation.metric,
        "score": rounded(evaluation.estimate.score),
        "error": rounded(evaluation.estimate.error),
        "submitted": evaluation.entry.name,
    }
    for standing in by_name:
        if standing.sort == "blend":
            summary["blend"] = scores_of(standing)
        else:
            section = "models" if standing.sort == "model" else "kept"
            summary.setdefault(section, {})[standing.name] = scores_of(standing)
    write_json(layout.SUMMARY, summary)

    detail = {
        "format": FORMAT,
        "metric": evaluation.metric,
        "higher_is_better": evaluation.higher_is_better,
        "basis": basis,
        "test_rows": test_rows,
        "grouped": folds.groups is not None,
        "repeats": len(folds.assignment),
        "training_rows": [len(folds.training_rows(split)) for split in folds.splits],
        "scored_rows": [len(folds.scored_rows(split)) for split in folds.splits],
        "error": rounded(evaluation.estimate.error),
        "scores": list(map(rounded, evaluation.estimate.fold_scores)),
    } | {f"scores.{s.name}": list(map(rounded, s.fold_scores)) for s in by_name}
    # A line a key keeps git's diffs short.
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in detail.items())
    write_text(layout.FOLD_SCORES, f"{{\n{lines}\n}}\n")
