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
# With `search.folds: 1`, one training row in this many is held out.
HOLDOUT_SPLITS = 4


class SearchSplit(NamedTuple):
    """One split to score candidates on: a fold's own, or an inner one of its training rows."""

    name: str
    inner: int | None = None


@dataclass
class TrialFit:
    """One fit. It scores `params` at each of `sizes`, or just as they are if that is [None]."""

    split: SearchSplit
    params: Params
    sizes: list[int | None]
    threads: int = 1

    @property
    def key(self) -> str:
        return json.dumps([self.split, self.params, self.sizes])


def search_splits(data: TrainingData) -> dict[str, list[SearchSplit]]:
    """A fold chooses on splits of its training rows. The refit chooses on the folds themselves."""
    inner = range(data.model.search.folds if data.model.search else 0)
    splits = {
        split.name: [SearchSplit(split.name, i) for i in inner] for split in data.folds.splits
    }
    return splits | {FULL_REFIT: [SearchSplit(split.name) for split in data.folds.splits]}


def run_trial(data: TrainingData, trial: TrialFit) -> list[float]:
    split = data.folds.by_name[trial.split.name]
    assert split and data.model.search
    rows, validation_rows = data.folds.training_rows(split), data.folds.scored_rows(split)
    if trial.split.inner is not None:
        n_splits = data.model.search.folds if data.model.search.folds > 1 else HOLDOUT_SPLITS
        rows, validation_rows = data.folds.inner_split(
            rows, trial.split.inner, n_splits, data.seed, data.strata(rows)
        )
    features = data.matrix(trial.split.name)
    fitted = fit_model(data, features, rows, FitOptions(trial.params, threads=trial.threads))
    predictions = (fitted.predict(features.take(validation_rows), size) for size in trial.sizes)
    return list(map(data.task.plain_scoring(validation_rows, rows), predictions))


@dataclass
class CandidateEvaluator:
    data: TrainingData
    workers: Workers
    journal: Journal

    def scores(
        self, asked: list[tuple[SearchSplit, Params]], advance: Callable[[], None] = lambda: None
    ) -> list[float]:
        """Each candidate's score on its split. `advance` is called as each becomes known."""
        families: dict[str, list[tuple[int, int | None]]] = defaultdict(list)
        trials = {}
        for position, (split, params) in enumerate(asked):
            argument = self.shared_argument(params)
            family = TrialFit(split, {k: v for k, v in params.items() if k != argument}, []).key
            families[family].append((position, params.get(argument or "")))
            sizes = [size for _, size in families[family]]
            largest = {argument: max(filter(None, sizes))} if argument else {}
            trials[family] = TrialFit(split, params | largest, sizes)

        known = self.journal.scores
        jobs = [trial for trial in trials.values() if trial.key not in known]
        for job, threads in zip(jobs, self.workers.threads(len(jobs)), strict=True):
            job.threads = threads
        fresh = self.workers.map(run_trial, jobs)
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
        model = self.data.model.model_copy(update={"params": self.data.model.params | params})
        if model.early_stopping or model.pseudo_labels:
            return None
        config = LearnerConfig.of(self.data.task.scorers[0])
        learner = make_learner(model, config)
        # A fit that is shifted to its quantile would lend that shift to the smaller ones.
        is_shifted = config.objective == "quantile" and learner.config.objective != "quantile"
        if is_shifted or not learner.holds_smaller_fits:
            return None
        return next((n for n in params if learner.main_name(n) == learner.size_argument), None)
