"""Scoring every candidate on the folds, and the choice among them too."""

from dataclasses import dataclass, replace

import numpy as np

from leadline.core.errors import UserError
from leadline.evaluation.candidates import BLEND, Candidate, Judge
from leadline.evaluation.selection import Contest
from leadline.store.evaluation import Standing
from leadline.task.folds import Folds
from leadline.task.formulas import mean_of_known

ERROR_SLICES = 10


@dataclass
class Tournament:
    judge: Judge
    folds: Folds

    def __post_init__(self) -> None:
        self.goal = self.judge.evidence[0].goal
        splits = range(len(self.folds.splits))
        self.splits = [np.flatnonzero(self.folds.oof_splits == number) for number in splits]

    def play(self, names: list[str]) -> tuple[list[Standing], Standing, Candidate]:
        """The ranking, the estimate, and the candidate to submit."""
        judge, blocks, sign = self.judge, self.judge.blocks, self.goal.sign
        standings, merits, losses, kept = {}, [], [], {}
        for name in names:
            candidate = judge.cross_fit(name)
            standings[name] = self.standing(name, candidate.answers)
            on_folds = len(blocks) == len(self.splits)
            scores = (
                standings[name].fold_scores
                if on_folds
                else judge.scores(candidate.answers, blocks.positions)
            )
            merits.append(sign * np.asarray(scores))
            if not self.goal.is_smooth:
                losses.append(judge.losses(candidate.predictions, blocks.positions))
            if name == BLEND:
                kept[name] = candidate
        ranking = sorted(standings.values(), key=lambda standing: -sign * standing.score)

        def candidate_of(name: str) -> Candidate:
            # Hundreds of candidates would not fit in memory, and a model's is quickly remade.
            return kept.get(name) or kept.setdefault(name, judge.cross_fit(name))

        if judge.submit.model != "auto":
            return ranking, standings[judge.submit.model], candidate_of(judge.submit.model)
        contest = Contest(
            names, np.array(merits), np.array(losses) if losses else None, blocks.in_a_repeat
        )
        chosen = contest.winner(np.arange(len(blocks)))
        # The winner's score is the best of many. Choosing for each block without it is honest.
        winners = [candidate_of(contest.winner(blocks.others(b))) for b in range(len(blocks))]
        answers = [
            blocks.assemble(
                [w.answers[i][own] for w, own in zip(winners, blocks.positions, strict=True)]
            )
            for i in range(len(judge.evidence))
        ]
        choosing = self.standing(chosen, answers)
        estimate = min(standings[chosen], choosing, key=lambda standing: sign * standing.score)
        return ranking, replace(estimate), candidate_of(chosen)

    def standing(self, name: str, answers: list[np.ndarray]) -> Standing:
        scores = self.judge.scores(answers, self.splits)
        if np.isnan(scores).all():
            raise UserError(
                f"{self.goal.metric_name} is undefined on every fold: each holds only one "
                "label. Use fewer folds, or a stratified scheme."
            )
        spread, independent = scores, len(self.splits) / len(self.folds.assignment)
        if independent < ERROR_SLICES / 2:
            # Few folds say little of the error. Slices of the first repeat say more.
            first = np.concatenate(self.splits[: round(independent)])
            dealt = self.folds.deal(self.folds.oof_rows[first], ERROR_SLICES, seed=0)
            slices = [first[dealt == hand] for hand in np.unique(dealt)]
            spread, independent = self.judge.scores(answers, slices), len(slices)
        spread = spread[~np.isnan(spread)]
        error = spread.std(ddof=1) / np.sqrt(independent) if len(spread) > 1 else 0.0
        return Standing(name, "model", mean_of_known(scores), float(error), scores.tolist())
