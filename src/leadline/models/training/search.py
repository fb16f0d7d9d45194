"""Grid, random and Optuna search, run once inside each fold and once for the refit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from leadline.config.models import Search
from leadline.core.errors import UserError
from leadline.core.parallel.progress import progress_bar
from leadline.core.parallel.workers import Workers
from leadline.metrics.formulas import mean_of_known
from leadline.models.learner import LearnerConfig, Space, make_learner
from leadline.models.training.journal import Journal
from leadline.models.training.training_data import TrainingData
from leadline.models.training.trials import CandidateEvaluator, Params, SearchSplit, search_splits
from leadline.validation.folds import FULL_REFIT

MAX_CANDIDATES = 10_000
# By outer split, its candidates with their scores on each of its search splits.
Results = dict[str, list[tuple[Params, list[float]]]]


@dataclass
class SearchResult:
    chosen: dict[str, Params] = field(default_factory=dict)
    candidates: list[dict[str, Any]] = field(default_factory=list)


def search(data: TrainingData, workers: Workers, journal: Journal) -> SearchResult:
    settings, splits = data.model.search, search_splits(data)
    evaluator = CandidateEvaluator(data, workers, journal)
    assert settings
    space = settings.space or built_in_space(data)
    listed = [] if settings.method == "optuna" else list_candidates(settings, space, data.seed)
    total = len(listed) * sum(map(len, splits.values())) or settings.trials
    with progress_bar(f"{journal.model} search", total) as advance:
        if listed:
            results = score_all(listed, splits, evaluator, advance)
        else:
            from leadline.models.training.studies import run_studies

            results = run_studies(space, settings.trials, splits, evaluator, advance)
    ranked = {split_name: rank(found, data.task.sign) for split_name, found in results.items()}
    return SearchResult(
        {split_name: best[0]["params"] for split_name, best in ranked.items()}, ranked[FULL_REFIT]
    )


def built_in_space(data: TrainingData) -> Space:
    """The kind's space, less what params.yaml fixes and what this task's estimator lacks."""
    learner = make_learner(data.model, LearnerConfig.of(data.task.scorers[0]))
    fixed = set(map(learner.main_name, data.model.params))
    free = {name for name in learner.arguments() if learner.main_name(name) not in fixed}
    if not (space := {name: span for name, span in learner.space.items() if name in free}):
        raise UserError("its params leave nothing to search. Give search.space.")
    return space


def list_candidates(settings: Search, space: Space, seed: int) -> list[Params]:
    spans = [span for span in space.values() if isinstance(span, list)]
    combinations = math.prod(map(len, spans)) if len(spans) == len(space) else math.inf
    if settings.method == "grid" and combinations > MAX_CANDIDATES:
        raise UserError(
            f"its grid has {combinations:,} candidates, and the limit is {MAX_CANDIDATES:,}. "
            "Use the random or optuna method."
        )
    if settings.method == "grid" or combinations <= settings.trials:
        return [dict(zip(space, values, strict=True)) for values in product(*spans)]
    from leadline.models.training.studies import random_candidates

    return random_candidates(space, settings.trials, seed)


def score_all(
    candidates: list[Params],
    splits: dict[str, list[SearchSplit]],
    evaluator: CandidateEvaluator,
    advance: Callable[[], None],
) -> Results:
    asked = [(split, params) for own in splits.values() for params in candidates for split in own]
    scores = iter(evaluator.scores(asked, advance))
    return {
        split_name: [(params, [next(scores) for _ in own]) for params in candidates]
        for split_name, own in splits.items()
    }


def rank(found: list[tuple[Params, list[float]]], sign: int) -> list[dict[str, Any]]:
    """Best first. Of equals, the earlier one leads."""
    scored = [{"params": params, "score": mean_of_known(scores)} for params, scores in found]
    return sorted(scored, key=lambda c: np.nan_to_num(-sign * round(c["score"], 12), nan=np.inf))
