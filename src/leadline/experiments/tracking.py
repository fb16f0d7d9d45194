"""How well validation tracks the public leaderboard, and which two submissions to end with."""

import itertools
import math
import statistics
from dataclasses import dataclass

from leadline.experiments.attempt import Attempt

MIN_SCORES = 5


@dataclass
class Tracking:
    attempts: list[Attempt]  # Scored, comparable, and each with a submission of its own.
    left_out: int  # Scored, but on other folds, labels or metric.
    rank_correlation: float | None  # None when either side never varies.
    low: float | None
    high: float | None
    offset: float  # The leaderboard minus the CV score, on average.
    finals: list[tuple[Attempt, str]]  # Each with the reason.
    untried: Attempt | None  # A better CV score than any of them, never scored.

    @property
    def verdict(self) -> str:
        if self.low is None or self.high is None or self.rank_correlation is None:
            return "too early to tell"
        if self.low > 0:
            return "closely" if self.rank_correlation >= 0.8 else "loosely"
        return "poorly" if self.high < 0.5 else "too early to tell"


def public(attempt: Attempt) -> float:
    return attempt.leaderboard["public"]


def track(attempts: list[Attempt]) -> Tracking | None:
    """Private scores play no part: they come when nothing is left to choose."""
    scored = [attempt for attempt in attempts if "public" in attempt.leaderboard]
    if not scored:
        return None
    latest = scored[-1].results
    comparable = [attempt for attempt in scored if not attempt.results.obstacle(latest)]
    distinct = list({attempt.submission["md5"]: attempt for attempt in comparable}.values())
    if len(distinct) < MIN_SCORES:
        return None
    cv_scores, boards = [a.results.score for a in distinct], list(map(public, distinct))
    correlation = low = high = None
    if len(set(cv_scores)) > 1 and len(set(boards)) > 1:
        correlation = statistics.correlation(ranks(cv_scores), ranks(boards))
        low, high = interval(correlation, len(distinct))
    offset = statistics.fmean(boards) - statistics.fmean(cv_scores)

    best = max(distinct, key=merit)
    sent = {attempt.submission["md5"] for attempt in scored}
    unsent = [
        a for a in attempts if a.submission["md5"] not in sent and not a.results.obstacle(latest)
    ]
    untried = max((a for a in unsent if merit(a) > merit(best)), key=merit, default=None)
    left_out = len(scored) - len(comparable)
    return Tracking(distinct, left_out, correlation, low, high, offset, finals(distinct), untried)


def merit(attempt: Attempt) -> float:
    return attempt.results.sign * attempt.results.score


def finals(attempts: list[Attempt]) -> list[tuple[Attempt, str]]:
    """One for the case that validation is right, and one for the case that the leaderboard is."""

    def on_board(attempt: Attempt) -> float:
        return attempt.results.sign * public(attempt)

    first = max(attempts, key=lambda attempt: (merit(attempt), on_board(attempt)))
    others = [attempt for attempt in attempts if attempt is not first]
    second = max(others, key=lambda attempt: (on_board(attempt), merit(attempt)))
    if on_board(second) > on_board(first):
        return [(first, "the best CV score"), (second, "the best public score")]
    second = max(others, key=lambda attempt: merit(attempt) + on_board(attempt))
    return [
        (first, "the best CV score and public score"),
        (second, "the next best on both together"),
    ]


def ranks(values: list[float]) -> list[float]:
    """Ties share their mean rank. SciPy would take longer to import than the whole command."""
    rank_of, below = {}, 0
    for value, ties in itertools.groupby(sorted(values)):
        count = len(list(ties))
        rank_of[value], below = below + (count + 1) / 2, below + count
    return [rank_of[value] for value in values]


def interval(correlation: float, count: int) -> tuple[float, float]:
    """95%, by Fisher's transformation with the variance for ranks."""
    # A perfect order of few attempts is no proof, so it counts as one swap short of perfect.
    most = 1 - 12 / (count**3 - count)
    centre = math.atanh(max(-most, min(most, correlation)))
    reach = 1.96 * math.sqrt(1.06 / (count - 3))
    return min(math.tanh(centre - reach), correlation), max(math.tanh(centre + reach), correlation)
