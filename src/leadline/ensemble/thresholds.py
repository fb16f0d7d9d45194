"""Tuning the rule that turns predictions into labels: a threshold, class weights or cut points."""

import numpy as np

from leadline.metrics.formulas import Weights
from leadline.metrics.scorer import Rule, Scorer

# For the other label metrics the plain rule is already the best, and tuning only adds noise.
TUNED_BY_DEFAULT = ("f1", "f1_macro", "mcc", "qwk")
OFFSETS = np.array([1, -1, 2, -2, 3, -3, 4, -4]) / 4
MAX_CELLS = 300_000
MAX_CLASSES_TUNED_ALONE = 10
GRID = 512


def tune_rule(scorer: Scorer, truth: np.ndarray, prediction: np.ndarray, weights: Weights) -> Rule:
    """Climb from the plain rule along a few directions, in ever shorter steps."""
    plain, classes = scorer.plain_rule(truth, weights), len(scorer.target.classes)
    alone = list(np.eye(classes - 1, classes - bool(plain.cuts), int(not plain.cuts)))
    if plain.cuts:
        point = np.array(plain.cuts)
        stretch = (point - truth.mean()) / max(np.abs(point - truth.mean()).max(), 1)
        directions, spans = [stretch, *alone], [1.0, 0.4, 0.15, 0.05]
    else:
        point = np.log(plain.class_weights or np.ones(classes))
        # Along this direction rare classes gain on common ones, all at once.
        rarity = -np.log(np.bincount(truth.astype(np.intp), minlength=classes) + 1) / 3
        few = classes <= MAX_CLASSES_TUNED_ALONE
        directions, spans = [rarity] * (classes > 2) + alone * few, [3.0, 0.75, 0.2]

    def rule_at(point: np.ndarray) -> Rule:
        if plain.cuts:
            return Rule(cuts=np.sort(point).tolist())
        return Rule(class_weights=np.exp(point - point.max()).tolist())

    truth, prediction, weights = condensed(scorer, truth, prediction, weights)

    def merit(point: np.ndarray) -> float:
        return scorer.sign * scorer.score(truth, scorer.answer(prediction, rule_at(point)), weights)

    best = merit(point)
    for span in spans:
        for direction in directions:
            for moved in point + span * OFFSETS[:, None] * direction:
                if (found := merit(moved)) > best + 1e-12:
                    best, point = found, moved
    return rule_at(point)


def condensed(
    scorer: Scorer, truth: np.ndarray, prediction: np.ndarray, weights: Weights
) -> tuple[np.ndarray, np.ndarray, Weights]:
    """Few enough rows to score hundreds of times: a histogram where one will do, else a sample."""
    if prediction.shape[1] > 1 or not isinstance(scorer.metric, str) or len(truth) < 4 * GRID:
        kept = slice(None, None, prediction.size // MAX_CELLS + 1)
        return truth[kept], prediction[kept], None if weights is None else weights[kept]
    values, classes = prediction[:, 0], len(scorer.target.classes)
    low, high = np.clip([values.min(), values.max()], -1, classes)
    width = (high - low) / GRID or 1.0
    bands = np.clip((values - low) / width, 0, GRID - 1).astype(np.intp)
    mass = np.bincount(truth.astype(np.intp) * GRID + bands, weights)
    [cells] = np.nonzero(mass)
    middles = np.minimum(low + (cells % GRID + 0.5) * width, high)
    return cells // GRID, middles[:, None], mass[cells]
