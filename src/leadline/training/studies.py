"""Optuna's side of a search.

Each part has a study. They advance in step, one trial at a time, so their fits run side by side
and the result does not depend on which finishes first.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import optuna

from leadline.models.learner import Space
from leadline.task.formulas import mean_of_known
from leadline.training.trials import Examiner, Params, Test

RANDOM_START = 6


def run_studies(
    space: Space,
    count: int,
    tests: dict[str, list[Test]],
    examiner: Examiner,
    advance: Callable[[], None],
) -> dict[str, list[tuple[Params, list[float]]]]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sign, seed = examiner.work.task.sign, examiner.work.seed
    studies = {
        part: optuna.create_study(
            direction="maximize" if sign > 0 else "minimize",
            sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_START, seed=seed),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=RANDOM_START // 2),
        )
        for part in tests
    }
    results: dict[str, list[tuple[Params, list[float]]]] = {part: [] for part in tests}
    for _ in range(count):
        trials = {part: study.ask() for part, study in studies.items()}
        params = {part: suggest(trial, space) for part, trial in trials.items()}
        scores: dict[str, list[float]] = {part: [] for part in tests}
        while trials:
            asked = [(tests[part][len(scores[part])], params[part]) for part in trials]
            for part, score in zip(list(trials), examiner.scores(asked), strict=True):
                scores[part].append(score)
                mean, done = mean_of_known(scores[part]), len(scores[part])
                trials[part].report(mean, done)
                if done == len(tests[part]):
                    results[part].append((params[part], scores[part]))
                    studies[part].tell(trials.pop(part), mean)
                elif not np.isnan(mean) and trials[part].should_prune():
                    studies[part].tell(trials.pop(part), state=optuna.trial.TrialState.PRUNED)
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
