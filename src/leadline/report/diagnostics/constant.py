"""The score to beat: one answer for every row."""

import numpy as np

from leadline.metrics.formulas import Weights, mean, mean_of_known
from leadline.metrics.scorer import Scorer
from leadline.metrics.task import Task
from leadline.validation.folds import Folds


def constant_score(task: Task, folds: Folds) -> float:
    """On the first repeat, with each fold's answer taken from its training rows."""
    scores = []
    for split in (split for split in folds.splits if not split.repeat):
        training, held = folds.training_rows(split), folds.scored_rows(split)
        guesses = [
            constant_guess(scorer, truth[training], task.weights_of(training))
            for scorer, truth in zip(task.scorers, task.labels.T, strict=True)
        ]
        guess = np.concatenate(guesses)
        scores.append(task.plain_score(held, np.broadcast_to(guess, (len(held), len(guess)))))
    return mean_of_known(scores)


def constant_guess(scorer: Scorer, truth: np.ndarray, weights: Weights) -> np.ndarray:
    target, weights = scorer.target, scorer.fitting_weights(truth, weights)
    if target.classes:
        sizes = np.bincount(truth.astype(np.intp), weights, len(target.classes))
        if not target.classifies:
            return np.array([sizes.argmax()], float)
        # A balanced metric weighs the classes afresh, and needs each to have some chance.
        shares = (sizes + 1e-9) / (sizes + 1e-9).sum()
        return shares[-target.width :]
    if scorer.objective == "absolute":
        return np.quantile(truth, [0.5], weights=weights, method="inverted_cdf")
    return np.array([mean(scorer.to_working_scale(truth), weights)])
