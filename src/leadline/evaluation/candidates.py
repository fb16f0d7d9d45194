"""What could be submitted: each model, and their blend."""

from dataclasses import dataclass

import numpy as np

from leadline.evaluation.blending import Evidence, fit_mix
from leadline.evaluation.blocks import Blocks
from leadline.evaluation.thresholds import TUNED_BY_DEFAULT, tune_rule
from leadline.settings.submit import Blend, Submit
from leadline.task.entry import Entry, Mix
from leadline.task.goal import Rule

BLEND = "blend"


@dataclass
class Candidate:
    """By target: its predictions and answers, each block's made without that block's labels."""

    name: str
    predictions: list[np.ndarray]
    answers: list[np.ndarray]


@dataclass
class Judge:
    evidence: list[Evidence]  # By target.
    blocks: Blocks
    submit: Submit
    blend: Blend
    blended: list[str]

    @property
    def tunes(self) -> bool:
        goal, asked = self.evidence[0].goal, self.submit.tune_thresholds
        by_default = goal.takes == "label" and (
            goal.metric in TUNED_BY_DEFAULT or not isinstance(goal.metric, str)
        )
        return by_default if asked is None else asked

    def fit(self, name: str, evidence: Evidence, positions: np.ndarray) -> tuple[Mix, Rule]:
        mix, goal = Mix({name: 1.0}), evidence.goal
        if name == BLEND:
            mix = fit_mix(self.blend, evidence.only(self.blended), positions)
        seen = evidence.only(list(mix.weights) if self.tunes else []).take(positions)
        if self.tunes:
            return mix, tune_rule(goal, seen.truth, mix.apply(goal, seen.members), seen.weights)
        rule = goal.plain_rule(seen.truth, seen.weights)
        rule.whole_numbers = self.submit.whole_numbers
        return mix, rule

    def entry(self, name: str) -> Entry:
        """The candidate fitted on every out-of-fold prediction, to be applied to test."""
        everything = np.arange(len(self.evidence[0].truth))
        fits = [self.fit(name, evidence, everything) for evidence in self.evidence]
        return Entry(name, [mix for mix, _ in fits], [rule for _, rule in fits])

    def cross_fit(self, name: str) -> Candidate:
        candidate = Candidate(name, [], [])
        for evidence in self.evidence:
            predictions, answers = [], []
            for block, positions in enumerate(self.blocks.positions):
                mix, rule = self.fit(name, evidence, self.blocks.rest(block))
                members = evidence.only(list(mix.weights)).take(positions).members
                predictions.append(mix.apply(evidence.goal, members))
                answers.append(evidence.goal.answer(predictions[-1], rule))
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
                row[column] = getattr(seen.goal, how)(seen.truth, values[piece], seen.weights)
        return found.mean(axis=0)
