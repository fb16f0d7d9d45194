"""Scoring candidate params, without ever showing a fold's choice the rows that will score it."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from leadline.core.parallel.workers import Workers
from leadline.models.learner import LearnerConfig, make_learner
from leadline.models.training.fitting import FitOptions, fit_model
from leadline.models.training.journal import Journal
from leadline.models.training.training_data import TrainingData
from leadline.validation.folds import FULL_REFIT

Params = dict[str, Any]
# With `search.folds: 1`, one of this many parts of the training rows is held out.
HOLDOUT_PARTS = 4


class Test(NamedTuple):
    """One split to score candidates on: a part's own, or an inner one of its training rows."""

    split_name: str
    inner: int | None = None


@dataclass
class Trial:
    """One fit. It scores `params` at each of `sizes`, or just as they are if that is [None]."""

    test: Test
    params: Params
    sizes: list[int | None]

    @property
    def key(self) -> str:
        return json.dumps([self.test, self.params, self.sizes])


def tests_by_part(work: TrainingData) -> dict[str, list[Test]]:
    """A fold chooses on splits of its training rows. The refit chooses on the folds themselves."""
    inner = range(work.model.search.folds if work.model.search else 0)
    tests = {split.name: [Test(split.name, i) for i in inner] for split in work.folds.splits}
    return tests | {FULL_REFIT: [Test(split.name) for split in work.folds.splits]}


def run_trial(work: TrainingData, trial: Trial) -> list[float]:
    split = work.folds.by_name[trial.test.split_name]
    assert split and work.model.search
    rows, held = work.folds.training_rows(split), work.folds.scored_rows(split)
    if trial.test.inner is not None:
        n_splits = work.model.search.folds if work.model.search.folds > 1 else HOLDOUT_PARTS
        rows, held = work.folds.inner_split(
            rows, trial.test.inner, n_splits, work.seed, work.strata(rows)
        )
    features = work.matrix(trial.test.split_name)
    fitted = fit_model(work, features, rows, FitOptions(trial.params))
    predictions = (fitted.predict(features.take(held), size) for size in trial.sizes)
    return [work.task.plain_score(held, prediction) for prediction in predictions]


@dataclass
class Examiner:
    work: TrainingData
    workers: Workers
    journal: Journal

    def scores(
        self, asked: list[tuple[Test, Params]], advance: Callable[[], None] = lambda: None
    ) -> list[float]:
        """Each candidate's score on its test. `advance` is called as each becomes known."""
        families: dict[str, list[tuple[int, int | None]]] = defaultdict(list)
        trials = {}
        for position, (test, params) in enumerate(asked):
            argument = self.shared_argument(params)
            family = Trial(test, {k: v for k, v in params.items() if k != argument}, []).key
            families[family].append((position, params.get(argument or "")))
            sizes = [size for _, size in families[family]]
            largest = {argument: max(filter(None, sizes))} if argument else {}
            trials[family] = Trial(test, params | largest, sizes)

        known = self.journal.scores
        fresh = self.workers.map(run_trial, [t for t in trials.values() if t.key not in known])
        scores = [0.0] * len(asked)
        for family, trial in trials.items():
            if trial.key not in known:
                self.journal.add(trial.key, next(fresh))
            for (position, _), score in zip(families[family], known[trial.key], strict=True):
                scores[position] = score
                advance()
        return scores

    def shared_argument(self, params: Params) -> str | None:
        """The size argument, if candidates that differ only in it can share one fit."""
        model = self.work.model.model_copy(update={"params": self.work.model.params | params})
        if model.early_stopping or model.pseudo_labels:
            return None
        learner = make_learner(model, LearnerConfig.of(self.work.task.scorers[0]))
        shares = learner.holds_smaller_fits and learner.size_argument in params
        return learner.size_argument if shares else None
