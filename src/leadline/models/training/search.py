"""Grid, random and Optuna search, run once inside each fold and once for the refit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from leadline.config.models import Range, Search
from leadline.core.errors import UserError
from leadline.core.parallel.progress import progress_bar
from leadline.core.parallel.workers import Workers
from leadline.metrics.formulas import mean_of_known
from leadline.models.learner import LearnerConfig, Space, make_learner
from leadline.models.training.journal import Journal
from leadline.models.training.training_data import TrainingData
from leadline.models.training.trials import Examiner, Params, Test, tests_by_part
from leadline.validation.folds import FULL_REFIT

MAX_CANDIDATES = 10_000
# For each part, its candidates with their scores on each of its tests.
Results = dict[str, list[tuple[Params, list[float]]]]


@dataclass
class Findings:
    chosen: dict[str, Params] = field(default_factory=dict)
    candidates: list[dict[str, Any]] = field(default_factory=list)


def search(work: TrainingData, workers: Workers, journal: Journal) -> Findings:
    settings, examiner, tests = (
        work.model.search,
        Examiner(work, workers, journal),
        tests_by_part(work),
    )
    assert settings
    space = settings.space or built_in_space(work)
    listed = [] if settings.method == "optuna" else list_candidates(settings, space, work.seed)
    total = len(listed) * sum(map(len, tests.values())) or settings.trials
    with progress_bar(f"{journal.model} search", total) as advance:
        if listed:
            results = score_all(listed, tests, examiner, advance)
        else:
            from leadline.models.training.studies import run_studies

            results = run_studies(space, settings.trials, tests, examiner, advance)
    ranked = {split_name: rank(found, work.task.sign) for split_name, found in results.items()}
    return Findings(
        {split_name: best[0]["params"] for split_name, best in ranked.items()}, ranked[FULL_REFIT]
    )


def built_in_space(work: TrainingData) -> Space:
    """The kind's space, less what params.yaml fixes and what this task's estimator lacks."""
    learner = make_learner(work.model, LearnerConfig.of(work.task.scorers[0]))
    free = set(learner.arguments()) - set(work.model.params)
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
    random, drawn = np.random.default_rng(seed), {}
    for _ in range(20 * settings.trials):
        candidate = {name: draw(span, random) for name, span in space.items()}
        drawn[repr(candidate)] = candidate
    return list(drawn.values())[: settings.trials]


def draw(span: list[Any] | Range, random: np.random.Generator) -> Any:
    if isinstance(span, list):
        return span[random.integers(len(span))]
    ends = np.array([span.low, span.high + span.is_whole], float)
    value = np.exp(random.uniform(*np.log(ends))) if span.log else random.uniform(*ends)
    return math.floor(value) if span.is_whole else float(f"{value:.4g}")


def score_all(
    candidates: list[Params],
    tests: dict[str, list[Test]],
    examiner: Examiner,
    advance: Callable[[], None],
) -> Results:
    asked = [(test, params) for own in tests.values() for params in candidates for test in own]
    scores = iter(examiner.scores(asked, advance))
    return {
        split_name: [(params, [next(scores) for _ in own]) for params in candidates]
        for split_name, own in tests.items()
    }


def rank(found: list[tuple[Params, list[float]]], sign: int) -> list[dict[str, Any]]:
    """Best first. Of equals, the earlier one leads."""
    scored = [{"params": params, "score": mean_of_known(scores)} for params, scores in found]
    return sorted(scored, key=lambda c: np.nan_to_num(-sign * round(c["score"], 12), nan=np.inf))
