"""What could be submitted: each model, and their blend."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leadline.config.submit import Blend, Submit
from leadline.ensemble.blending import OofMatrix, fit_mix
from leadline.ensemble.blocks import Block, assemble, blocks_of
from leadline.ensemble.ensemble import BLEND, Ensemble, Mix
from leadline.ensemble.thresholds import tune_rules
from leadline.metrics.scorer import Rule
from leadline.metrics.task import Task
from leadline.metrics.truth import Truth
from leadline.validation.folds import Folds


@dataclass
class Candidate:
    """Its out-of-fold predictions and answers, each block's made from what that block knows."""

    name: str
    prediction: np.ndarray
    answers: list[np.ndarray]  # By target.


@dataclass
class CrossFitter:
    task: Task
    folds: Folds
    members: dict[str, np.ndarray]  # Each model's out-of-fold predictions.
    submit: Submit
    blend: Blend

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.folds)

    @cached_property
    def truths(self) -> list[Truth]:
        """By target, in the order of the out-of-fold predictions."""
        folds = self.folds
        rows = [(folds.scored_rows(split), folds.training_rows(split)) for split in folds.splits]
        return [
            Truth.joined([self.task.truth(index, *pair) for pair in rows])
            for index in range(len(self.task.scorers))
        ]

    @cached_property
    def plain_rules(self) -> list[list[Rule]]:
        """By block, then by target."""
        return [
            self.task.plain_rules(self.folds.training_rows(block.split)) for block in self.blocks
        ]

    def fit(self, name: str, known: np.ndarray, plain: list[Rule]) -> Ensemble:
        """With no known predictions, a blend has equal weights and the rules stay plain."""
        weights = self.truths[0].weights
        known = known if weights is None else known[weights[known] > 0]
        ensemble = Ensemble(name, [Mix({name: 1.0}) for _ in plain], plain)
        if name == BLEND:
            names = self.blend.members or list(self.members)
            names = [n for n in names if n not in self.blend.without] or names
            ensemble.mixes = []
            for truth, (scorer, span), rule in zip(
                self.truths, self.task.spans(), plain, strict=True
            ):
                oof = OofMatrix(scorer, truth, rule, {n: self.members[n][:, span] for n in names})
                ensemble.mixes.append(fit_mix(self.blend, oof, known))
        tunes = self.submit.tune_thresholds
        if len(known) and (self.task.tunes_thresholds if tunes is None else tunes):
            truths = [truth.take(known) for truth in self.truths]
            ensemble.rules = tune_rules(self.task, truths, self.predict(ensemble, known), plain)
        elif self.submit.whole_numbers:
            ensemble.rules = [Rule(whole_numbers=True) for _ in plain]
        return ensemble

    def predict(self, ensemble: Ensemble, positions: np.ndarray) -> np.ndarray:
        return ensemble.predict(self.task, {n: self.members[n][positions] for n in ensemble.shares})

    def ensemble(self, name: str) -> Ensemble:
        """The candidate fitted on every out-of-fold prediction, to be applied to test."""
        plain = self.task.plain_rules(self.folds.training_rows(None))
        return self.fit(name, np.arange(len(self.folds.oof_rows)), plain)

    def cross_fit(self, name: str) -> Candidate:
        predictions, answers = [], []
        for block, plain in zip(self.blocks, self.plain_rules, strict=True):
            ensemble = self.fit(name, block.known(), plain)
            predictions.append(self.predict(ensemble, block.positions))
            answers.append(ensemble.answers(self.task, predictions[-1]))
        by_target = [assemble(self.blocks, list(pieces)) for pieces in zip(*answers, strict=True)]
        return Candidate(name, assemble(self.blocks, predictions), by_target)

    def score(self, answers: list[np.ndarray], positions: np.ndarray) -> float:
        truths = [truth.take(positions) for truth in self.truths]
        return self.task.score(truths, [answer[positions] for answer in answers])

    def smooth_loss(self, prediction: np.ndarray, positions: np.ndarray) -> float:
        losses = [
            scorer.smooth_loss(truth.take(positions), prediction[positions, span])
            for truth, (scorer, span) in zip(self.truths, self.task.spans(), strict=True)
        ]
        return float(np.mean(losses))
