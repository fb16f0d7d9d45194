"""Storing what the leaderboard gave an attempt."""

import math
from dataclasses import dataclass

from leadline.config.metric import find
from leadline.core.errors import UserError
from leadline.experiments.attempt import Attempt, Board, Score, as_text, new_id, now
from leadline.experiments.commits import Draft, writing_history
from leadline.experiments.ledger import read_ledger
from leadline.experiments.tags import create_tag


@dataclass
class StoredScore:
    attempt: Attempt
    board: Board
    replaced: float | None

    def __repr__(self) -> str:
        value = self.attempt.leaderboard[self.board]
        before = "" if self.replaced in (None, value) else f", in place of {self.replaced}"
        return (
            f"Attempt {self.attempt.number} scored {value} on the {self.board} leaderboard"
            f"{before}. Its CV score was {self.attempt.results.with_error}."
        )


def parse_value(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f"The score '{text}' is not a number. Write it like 0.78468.")
    return value


def store_typed_score(name: str, board: Board, text: str) -> StoredScore:
    """A person can mistype a score. One that Kaggle sent stands as it is."""
    value, attempt = parse_value(text), read_ledger().find(name)
    metric = find(attempt.results.metric.partition("@")[0])
    if metric and metric.is_share and not 0 <= value <= 1:
        hint = f"Did you mean {value / 100:.10g}?" if 1 < value <= 100 else "Check the score."
        raise UserError(
            f"{attempt.results.metric} lies between 0 and 1, and {value:g} does not. {hint}"
        )
    return store_score(attempt.id, board, value)


def store_score(name: str, board: Board, value: float) -> StoredScore:
    with writing_history():
        attempt = read_ledger().find(name)
        before = attempt.leaderboard.get(board)
        if before == value:
            return StoredScore(attempt, board, before)
        sequence = max((score.sequence for score in attempt.scores), default=0) + 1
        score = Score(attempt.id, sequence, now(), board, value, new_id())
        attempt.scores.append(score)
        message = f"Score attempt {attempt.number}: {board} {value}"
        draft = Draft.of(message, {score.path(attempt): as_text(score)})
        create_tag(f"attempt-{attempt.number}-scored", draft.commit)
        draft.land()
        return StoredScore(attempt, board, before)
