"""Optuna's side of a search.

Each fold has a study, as does the refit. They advance in step, one trial at a time, so their
fits run side by side and the result does not depend on which finishes first.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import optuna

from leadline.metrics.formulas import mean_of_known
from leadline.models.learner import Space
from leadline.models.training.trials import CandidateEvaluator, Params, SearchSplit

RANDOM_START = 6


def random_candidates(space: Space, count: int, seed: int) -> list[Params]:
    """No two are the same, so a small space may give fewer."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study, drawn = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed)), {}
    for _ in range(20 * count):
        candidate = suggest(study.ask(), space)
        drawn[repr(candidate)] = candidate
        if len(drawn) == count:
            break
    return list(drawn.values())


def run_studies(
    space: Space,
    count: int,
    splits: dict[str, list[SearchSplit]],
    evaluator: CandidateEvaluator,
    advance: Callable[[], None],
) -> dict[str, list[tuple[Params, list[float]]]]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sign, seed = evaluator.data.task.sign, evaluator.data.seed
    studies = {
        name: optuna.create_study(
            direction="maximize" if sign > 0 else "minimize",
            sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_START, seed=seed),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=RANDOM_START // 2),
        )
        for name in splits
    }
    results: dict[str, list[tuple[Params, list[float]]]] = {name: [] for name in splits}
    for _ in range(count):
        trials = {name: study.ask() for name, study in studies.items()}
        params = {name: suggest(trial, space) for name, trial in trials.items()}
        scores: dict[str, list[float]] = {name: [] for name in splits}
        while trials:
            asked = [(splits[name][len(scores[name])], params[name]) for name in trials]
            for name, score in zip(list(trials), evaluator.scores(asked), strict=True):
                scores[name].append(score)
                mean, done = mean_of_known(scores[name]), len(scores[name])
                trials[name].report(mean, done)
                if done == len(splits[name]):
                    results[name].append((params[name], scores[name]))
                    studies[name].tell(trials.pop(name), mean)
                elif not np.isnan(mean) and trials[name].should_prune():
                    studies[name].tell(trials.pop(name), state=optuna.trial.TrialState.PRUNED)
        advance()
    return results


def suggest(trial: Any, space: Space) -> Params:
    params = {}
    for name, span in space.items():
        if isinstance(span, list):
            # By position, since Optuna's choices cannot be lists or mappings.
            params[name] = span[trial.suggest_categorical(name, range(len(span)))]
        elif span.is_whole:
            params[name] = trial.suggest_int(name, span.low, span.high, log=span.log)
        else:
            params[name] = float(
                f"{trial.suggest_float(name, span.low, span.high, log=span.log):.4g}"
            )
    return params
