"""Optuna's side of a search.

Each part has a study. They advance in step, one trial at a time, so their fits run side by side
and the result does not depend on which finishes first.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import optuna

from leadline.metrics.formulas import mean_of_known
from leadline.models.learner import Space
from leadline.models.training.trials import Examiner, Params, Test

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
        split_name: optuna.create_study(
            direction="maximize" if sign > 0 else "minimize",
            sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_START, seed=seed),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=RANDOM_START // 2),
        )
        for split_name in tests
    }
    results: dict[str, list[tuple[Params, list[float]]]] = {split_name: [] for split_name in tests}
    for _ in range(count):
        trials = {split_name: study.ask() for split_name, study in studies.items()}
        params = {split_name: suggest(trial, space) for split_name, trial in trials.items()}
        scores: dict[str, list[float]] = {split_name: [] for split_name in tests}
        while trials:
            asked = [
                (tests[split_name][len(scores[split_name])], params[split_name])
                for split_name in trials
            ]
            for split_name, score in zip(list(trials), examiner.scores(asked), strict=True):
                scores[split_name].append(score)
                mean, done = mean_of_known(scores[split_name]), len(scores[split_name])
                trials[split_name].report(mean, done)
                if done == len(tests[split_name]):
                    results[split_name].append((params[split_name], scores[split_name]))
                    studies[split_name].tell(trials.pop(split_name), mean)
                elif not np.isnan(mean) and trials[split_name].should_prune():
                    studies[split_name].tell(
                        trials.pop(split_name), state=optuna.trial.TrialState.PRUNED
                    )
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
