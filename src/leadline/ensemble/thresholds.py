"""Tuning the rule that turns predictions into labels: a threshold, class weights or cut points."""

import numpy as np

from leadline.metrics.scorer import Rule, Scorer
from leadline.metrics.task import Task
from leadline.metrics.truth import Truth

OFFSETS = np.array([1, -1, 2, -2, 3, -3, 4, -4]) / 4
MAX_CELLS = 300_000
MAX_CLASSES_TUNED_ALONE = 10
GRID = 512


def tune_rules(
    task: Task, truths: list[Truth], prediction: np.ndarray, plain: list[Rule]
) -> list[Rule]:
    if task.is_multilabel and task.metric.average in ("micro", "samples"):
        # A hit is worth the same in every column, so the best threshold is the same too.
        pooled = Truth.joined([Truth(truth.labels, truth.weights) for truth in truths])
        f1 = Scorer(task.scorers[0].target, "f1")
        return [tune_rule(f1, pooled, prediction.T.reshape(-1, 1), plain[0])] * len(plain)
    return [
        tune_rule(
            Scorer(scorer.target, "f1") if task.is_multilabel else scorer,
            truth,
            prediction[:, span],
            rule,
        )
        for (scorer, span), truth, rule in zip(task.spans(), truths, plain, strict=True)
    ]


def tune_rule(scorer: Scorer, truth: Truth, prediction: np.ndarray, plain: Rule) -> Rule:
    """Climb from the plain rule along a few directions, in ever shorter steps."""
    labels, classes = truth.labels, len(scorer.target.classes)
    alone = list(np.eye(classes - 1, classes - bool(plain.cuts), int(not plain.cuts)))
    if plain.cuts:
        point = np.array(plain.cuts)
        stretch = (point - labels.mean()) / max(np.abs(point - labels.mean()).max(), 1)
        directions, spans = [stretch, *alone], [1.0, 0.4, 0.15, 0.05]
    else:
        point = np.log(plain.class_weights or np.ones(classes))
        # Along this direction rare classes gain on common ones, all at once.
        rarity = -np.log(np.bincount(labels.astype(np.intp), minlength=classes) + 1) / 3
        few = classes <= MAX_CLASSES_TUNED_ALONE
        directions = ([rarity] if classes > 2 else []) + (alone if few else [])
        spans = [3.0, 0.75, 0.2]

    def rule_at(point: np.ndarray) -> Rule:
        if plain.cuts:
            return Rule(cuts=np.sort(point).tolist())
        return Rule(class_weights=np.exp(point - point.max()).tolist())

    truth, prediction = condensed(scorer, truth, prediction)

    def merit(point: np.ndarray) -> float:
        return scorer.sign * scorer.score(truth, scorer.answer(prediction, rule_at(point)))

    best = merit(point)
    for span in spans:
        for direction in directions:
            for moved in point + span * OFFSETS[:, None] * direction:
                if (found := merit(moved)) > best + 1e-12:
                    best, point = found, moved
    return rule_at(point)


def condensed(scorer: Scorer, truth: Truth, prediction: np.ndarray) -> tuple[Truth, np.ndarray]:
    """Few enough rows to score hundreds of times: a histogram where one will do, else a sample."""
    reads_rows = scorer.metric.is_custom or scorer.metric.by
    if prediction.shape[1] > 1 or reads_rows or len(truth) < 4 * GRID:
        kept = slice(None, None, prediction.size // MAX_CELLS + 1)
        return truth.take(kept), prediction[kept]
    values, classes = prediction[:, 0], len(scorer.target.classes)
    low, high = np.clip([values.min(), values.max()], -1, classes)
    width = (high - low) / GRID or 1.0
    bins = np.clip((values - low) / width, 0, GRID - 1).astype(np.intp)
    mass = np.bincount(truth.labels.astype(np.intp) * GRID + bins, truth.weights)
    [cells] = np.nonzero(mass)
    middles = np.minimum(low + (cells % GRID + 0.5) * width, high)
    return Truth(cells // GRID, mass[cells]), middles[:, None]
