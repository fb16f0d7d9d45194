"""What could be submitted: each model, and their blend."""

from dataclasses import dataclass

import numpy as np

from leadline.config.submit import Blend, Submit
from leadline.ensemble.blending import OofMatrix, fit_mix
from leadline.ensemble.blocks import Blocks
from leadline.ensemble.ensemble import Ensemble, Mix
from leadline.ensemble.thresholds import TUNED_BY_DEFAULT, tune_rule
from leadline.metrics.scorer import Rule

BLEND = "blend"


@dataclass
class Candidate:
    """By target: its predictions and answers, each block's made without that block's labels."""

    name: str
    predictions: list[np.ndarray]
    answers: list[np.ndarray]


@dataclass
class CrossFitter:
    evidence: list[OofMatrix]  # By target.
    blocks: Blocks
    submit: Submit
    blend: Blend
    blended: list[str]

    @property
    def tunes(self) -> bool:
        scorer, asked = self.evidence[0].scorer, self.submit.tune_thresholds
        by_default = scorer.takes == "label" and (
            scorer.metric in TUNED_BY_DEFAULT or not isinstance(scorer.metric, str)
        )
        return by_default if asked is None else asked

    def fit(self, name: str, evidence: OofMatrix, positions: np.ndarray) -> tuple[Mix, Rule]:
        mix, scorer = Mix({name: 1.0}), evidence.scorer
        if name == BLEND:
            mix = fit_mix(self.blend, evidence.only(self.blended), positions)
        seen = evidence.only(list(mix.weights) if self.tunes else []).take(positions)
        if self.tunes:
            return mix, tune_rule(scorer, seen.truth, mix.apply(scorer, seen.members), seen.weights)
        rule = scorer.plain_rule(seen.truth, seen.weights)
        rule.whole_numbers = self.submit.whole_numbers
        return mix, rule

    def ensemble(self, name: str) -> Ensemble:
        """The candidate fitted on every out-of-fold prediction, to be applied to test."""
        everything = np.arange(len(self.evidence[0].truth))
        fits = [self.fit(name, evidence, everything) for evidence in self.evidence]
        return Ensemble(name, [mix for mix, _ in fits], [rule for _, rule in fits])

    def cross_fit(self, name: str) -> Candidate:
        candidate = Candidate(name, [], [])
        for evidence in self.evidence:
            predictions, answers = [], []
            for block, positions in enumerate(self.blocks.positions):
                mix, rule = self.fit(name, evidence, self.blocks.rest(block))
                members = evidence.only(list(mix.weights)).take(positions).members
                predictions.append(mix.apply(evidence.scorer, members))
                answers.append(evidence.scorer.answer(predictions[-1], rule))
            candidate.predictions.append(self.blocks.assemble(predictions))
            candidate.answers.append(self.blocks.assemble(answers))
        return candidate

    def scores(self, answers: list[np.ndarray], pieces: list[np.ndarray]) -> np.ndarray:
        return self.measure("score", answers, pieces)

    def losses(self, predictions: list[np.ndarray], pieces: list[np.ndarray]) -> np.ndarray:
        return self.measure("loss", predictions, pieces)

    def measure(self, how: str, given: list[np.ndarray], pieces: list[np.ndarray]) -> np.ndarray:
        """For each piece of the out-of-fold rows, the mean over the targets."""
        found = np.empty((len(self.evidence), len(pieces)))
        for row, evidence, values in zip(found, self.evidence, given, strict=True):
            for column, piece in enumerate(pieces):
                seen = evidence.only([]).take(piece)
                row[column] = getattr(seen.scorer, how)(seen.truth, values[piece], seen.weights)
        return found.mean(axis=0)
