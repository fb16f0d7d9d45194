"""Scoring every candidate on the folds, choosing one, and scoring that choice too."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from leadline.core.errors import UserError
from leadline.ensemble.blocks import Block, assemble
from leadline.ensemble.candidates import Candidate, CrossFitter
from leadline.ensemble.ensemble import BLEND
from leadline.ensemble.evaluation import CvResult
from leadline.ensemble.uncertainty import TIME_BLOCKS, Jackknife, standard_error
from leadline.metrics.formulas import mean_of_known


@dataclass
class BlockScores:
    """How the candidates did on one block, or on as much of it as another block knows."""

    block: Block
    positions: np.ndarray
    merits: list[float] = field(default_factory=list)  # Scores, signed so that higher is better.
    losses: list[float] = field(default_factory=list)  # The stand-in for a threshold metric.


@dataclass
class ModelSelection:
    fitter: CrossFitter
    names: list[str]
    winners: list[str] = field(init=False)  # What each block would have chosen.
    tied: dict[str, float] = field(init=False)  # See `Evaluation.tied`.

    def run(self) -> tuple[list[CvResult], CvResult, Candidate]:
        """The ranking, the submission's CV score, and the candidate to submit."""
        fitter, blocks, sign = self.fitter, self.fitter.blocks, self.fitter.task.sign
        whole = [BlockScores(block, block.positions) for block in blocks]
        known = [known_to(block, whole) for block in blocks]
        pieces = {id(piece): piece for each in (whole, *known) for piece in each}.values()
        results, remembered = {}, {}
        for name in self.names:
            candidate = fitter.cross_fit(name)
            results[name] = self.result(name, candidate.answers)
            for piece in pieces:
                piece.merits.append(sign * fitter.score(candidate.answers, piece.positions))
                if not fitter.task.scorers[0].is_smooth:
                    piece.losses.append(fitter.smooth_loss(candidate.prediction, piece.positions))
            if name == BLEND:
                remembered[name] = candidate
        ranking = sorted(results.values(), key=lambda result: -sign * result.score)

        def candidate_of(name: str) -> Candidate:
            # Hundreds of candidates would not fit in memory, and a model's is quickly remade.
            return remembered.get(name) or remembered.setdefault(name, fitter.cross_fit(name))

        self.winners = [self.choose(pieces)[0] for pieces in known]
        chosen, self.tied = self.choose(whole)
        # The best of many scores is optimistic. Choosing anew for each block is not.
        choices = zip(map(candidate_of, self.winners), blocks, strict=True)
        by_block = [[each[block.positions] for each in won.answers] for won, block in choices]
        nested = [assemble(blocks, list(each)) for each in zip(*by_block, strict=True)]
        is_worse = sign * mean_of_known(self.fold_scores(nested)) < sign * results[chosen].score
        answers = nested if is_worse else candidate_of(chosen).answers
        cv_score = self.result(chosen, answers, every_repeat=True)
        if not is_worse:
            results[chosen].error = cv_score.error
        return ranking, cv_score, candidate_of(chosen)

    def choose(self, pieces: list[BlockScores]) -> tuple[str, dict[str, float]]:
        """The best score on these pieces, unless params.yaml names one. A blend must beat them all.

        Under a threshold metric, all within one standard error of the best are tied, and the smooth
        loss, which is far less noisy, decides. Those are returned too, with their losses.
        """
        if self.fitter.submit.model != "auto":
            return self.fitter.submit.model, {}
        if not pieces:
            return BLEND if BLEND in self.names else self.names[0], {}
        merits = np.nan_to_num(np.array([piece.merits for piece in pieces]).T)
        losses = np.array([piece.losses for piece in pieces]).T
        is_blend = np.array(self.names) == BLEND
        single = np.argmax(np.where(is_blend, -np.inf, merits.mean(axis=1)))
        # Equal weights, where none could be fitted, say little of the blend that would be sent.
        unfitted = np.array([piece.block.knows_nothing for piece in pieces])
        if not unfitted.all():
            for table in (merits, losses) if losses.size else (merits,):
                table[np.ix_(is_blend, unfitted)] = table[single, unfitted]
        means = merits.mean(axis=1)
        eligible = ~is_blend | (means > means[single] + 1e-12)
        best = np.argmax(np.where(eligible, means, -np.inf))
        if not losses.size or len(pieces) < 2:
            return self.names[best], {}
        # Repeats reuse the rows, so they do not shrink the error.
        repeats = [piece.block.split.repeat for piece in pieces]
        independent = repeats.count(repeats[0])
        errors = (merits[best] - merits).std(axis=1, ddof=1) / np.sqrt(independent)
        tied = eligible & (means[best] - means <= errors + 1e-12)
        loss_of = {self.names[at]: float(losses[at].mean()) for at in np.flatnonzero(tied)}
        return self.names[np.argmin(np.where(tied, losses.mean(axis=1), np.inf))], loss_of

    @cached_property
    def jackknife(self) -> Jackknife:
        return Jackknife.of(self.fitter.folds, self.fitter.task.groups)

    def fold_scores(self, answers: list[np.ndarray]) -> list[float]:
        return [self.fitter.score(answers, positions) for positions in self.jackknife.splits]

    def result(self, name: str, answers: list[np.ndarray], every_repeat: bool = False) -> CvResult:
        def score_at(positions: np.ndarray) -> float:
            try:
                return self.fitter.score(answers, positions)
            except (UserError, ArithmeticError):
                # A user's metric may refuse a fold once a rare class has been left out of it.
                return np.nan

        scores = self.fold_scores(answers)
        if np.isnan(scores).all():
            raise UserError(
                f"{self.fitter.task.metric_name} is undefined on every fold, as it is where a fold "
                "or a group holds only one label. Use fewer folds, or a stratified scheme."
            )
        # A first repeat that scores every row gives nearly the same error, in far fewer steps.
        first = self.fitter.folds.assignment[0]
        used = scores if every_repeat or first.min() < 0 else scores[: first.max() + 1]
        influences = self.jackknife.influences(score_at, used)
        error = standard_error(influences)
        if self.jackknife.count < TIME_BLOCKS:
            # A few blocks may agree by chance, but tied rows are no surer than independent ones.
            by_rows = Jackknife.over_rows(self.fitter.folds).influences(score_at, used)
            error = max(error, standard_error(by_rows))
        return CvResult(name, "model", mean_of_known(scores), error, scores, influences.tolist())


def known_to(block: Block, whole: list[BlockScores]) -> list[BlockScores]:
    """The pieces that a block may choose on. A gap in time can cut one short."""
    is_known = np.zeros(sum(len(piece.positions) for piece in whole), bool)
    is_known[block.known()] = True
    found = [(piece, piece.positions[is_known[piece.positions]]) for piece in whole]
    return [
        piece if len(known) == len(piece.positions) else BlockScores(piece.block, known)
        for piece, known in found
        if len(known)
    ]
