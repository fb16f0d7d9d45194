"""Scoring every candidate on the folds, and the choice among them too."""

from dataclasses import dataclass, replace

import numpy as np

from leadline.core.errors import UserError
from leadline.ensemble.candidates import BLEND, Candidate, CrossFitter
from leadline.ensemble.choice import Contest
from leadline.ensemble.evaluation import CvResult
from leadline.metrics.formulas import mean_of_known
from leadline.validation.folds import Folds

ERROR_SLICES = 10


@dataclass
class ModelSelection:
    judge: CrossFitter
    folds: Folds

    def __post_init__(self) -> None:
        self.scorer = self.judge.evidence[0].scorer
        splits = range(len(self.folds.splits))
        self.splits = [np.flatnonzero(self.folds.oof_splits == number) for number in splits]

    def play(self, names: list[str]) -> tuple[list[CvResult], CvResult, Candidate]:
        """The ranking, the estimate, and the candidate to submit."""
        judge, blocks, sign = self.judge, self.judge.blocks, self.scorer.sign
        results, merits, losses, kept = {}, [], [], {}
        for name in names:
            candidate = judge.cross_fit(name)
            results[name] = self.result(name, candidate.answers)
            on_folds = len(blocks) == len(self.splits)
            scores = (
                results[name].fold_scores
                if on_folds
                else judge.scores(candidate.answers, blocks.positions)
            )
            merits.append(sign * np.asarray(scores))
            if not self.scorer.is_smooth:
                losses.append(judge.losses(candidate.predictions, blocks.positions))
            if name == BLEND:
                kept[name] = candidate
        ranking = sorted(results.values(), key=lambda result: -sign * result.score)

        def candidate_of(name: str) -> Candidate:
            # Hundreds of candidates would not fit in memory, and a model's is quickly remade.
            return kept.get(name) or kept.setdefault(name, judge.cross_fit(name))

        if judge.submit.model != "auto":
            return ranking, results[judge.submit.model], candidate_of(judge.submit.model)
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
        choosing = self.result(chosen, answers)
        estimate = min(results[chosen], choosing, key=lambda result: sign * result.score)
        return ranking, replace(estimate), candidate_of(chosen)

    def result(self, name: str, answers: list[np.ndarray]) -> CvResult:
        scores = self.judge.scores(answers, self.splits)
        if np.isnan(scores).all():
            raise UserError(
                f"{self.scorer.metric_name} is undefined on every fold: each holds only one "
                "label. Use fewer folds, or a stratified scheme."
            )
        spread, independent = scores, len(self.splits) / len(self.folds.assignment)
        if independent < ERROR_SLICES / 2:
            # Few folds say little of the error. Slices of the first repeat say more.
            first = np.concatenate(self.splits[: round(independent)])
            dealt = self.folds.assign_folds(self.folds.oof_rows[first], ERROR_SLICES, seed=0)
            slices = [first[dealt == hand] for hand in np.unique(dealt)]
            spread, independent = self.judge.scores(answers, slices), len(slices)
        spread = spread[~np.isnan(spread)]
        error = spread.std(ddof=1) / np.sqrt(independent) if len(spread) > 1 else 0.0
        return CvResult(name, "model", mean_of_known(scores), float(error), scores.tolist())
