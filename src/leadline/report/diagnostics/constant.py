"""The score to beat: one answer for every row."""

import numpy as np

from leadline.metrics.formulas import mean, mean_of_known
from leadline.metrics.scorer import Scorer
from leadline.metrics.task import Task
from leadline.metrics.truth import Truth
from leadline.validation.folds import Folds


def constant_score(task: Task, folds: Folds) -> float:
    """On the first repeat, with each fold's answer taken from its training rows."""
    scores, all_positive = [], []
    # F1 is 0 for the commoner class, and not for the rarer one.
    tries_positive = task.tunes_thresholds and all(s.target.task == "binary" for s in task.scorers)
    for split in (split for split in folds.splits if not split.repeat):
        training, scored = folds.training_rows(split), folds.scored_rows(split)
        guesses = [
            constant_guess(scorer, task.truth(index, training, training))
            for index, scorer in enumerate(task.scorers)
        ]
        prediction = np.tile(np.concatenate(guesses), (len(scored), 1))
        scores.append(task.plain_score(scored, prediction, training))
        if tries_positive:
            all_positive.append(task.plain_score(scored, np.ones_like(prediction), training))
    return max(map(mean_of_known, filter(None, (scores, all_positive))))


def constant_guess(scorer: Scorer, truth: Truth) -> np.ndarray:
    target, weights = scorer.target, scorer.fitting_weights(truth)
    if target.classes:
        sizes = np.bincount(truth.labels.astype(np.intp), weights, len(target.classes))
        if not target.classifies:
            return np.array([sizes.argmax()], float)
        # A balanced metric weighs the classes afresh, and needs each to have some chance.
        shares = (sizes + 1e-9) / (sizes + 1e-9).sum()
        return shares[-target.width :]
    values = scorer.to_working_scale(truth.labels)
    if scorer.objective in ("absolute", "quantile"):
        return np.quantile(values, [scorer.quantile], weights=weights, method="inverted_cdf")
    return np.array([mean(values, weights)])
