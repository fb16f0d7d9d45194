"""Matching Kaggle's submissions with attempts, and storing their scores."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from leadline.core.errors import UserError
from leadline.experiments.attempt import Attempt, Board
from leadline.experiments.contents import md5_of
from leadline.experiments.kaggle.choice import chosen_slug, remember
from leadline.experiments.kaggle.client import Competition, Refused, connect
from leadline.experiments.kaggle.downloading import fetch
from leadline.experiments.ledger import Ledger, read_ledger
from leadline.experiments.scoring import parse_value, store_score

MAX_SUBJECT_LENGTH = 200


@dataclass
class Synced:
    seen: int = 0
    pending: int = 0
    unmatched: int = 0
    stored: list[tuple[Attempt, Board, float]] = field(default_factory=list)


def description_of(attempt: Attempt) -> str:
    subject = attempt.subject[:MAX_SUBJECT_LENGTH]
    return f"Attempt {attempt.number}: {subject} [leadline {attempt.id}]"


def attempt_named_in(submission: Any, ledger: Ledger) -> Attempt | None:
    marks = re.findall(r"\[leadline ([0-9a-f]+)\]", submission.description or "")
    return ledger.by_id.get(marks[-1]) if marks else None


def scores_of(submission: Any) -> dict[Board, float]:
    """They come as text, which is empty while a score is hidden."""
    given: dict[Board, str] = {
        "public": submission.public_score,
        "private": submission.private_score,
    }
    scores = {}
    for board, text in given.items():
        with suppress(UserError):
            scores[board] = parse_value(text or "")
    return scores


def store_scores(attempt: Attempt, submission: Any) -> Iterator[tuple[Attempt, Board, float]]:
    for board, value in scores_of(submission).items():
        if attempt.leaderboard.get(board) != value:
            yield store_score(attempt.id, board, value).attempt, board, value


def sync(slug: str | None) -> Synced:
    with connect(chosen_slug(slug)) as competition:
        return store_all_scores(competition)


def store_all_scores(competition: Competition) -> Synced:
    submissions, ledger, done = list(competition.submissions()), read_ledger(), Synced()
    remember(competition.slug)
    newest: dict[str, Any] = {}
    # Those that name their attempt come first, as they spare downloading the others.
    for submission in sorted(submissions, key=lambda s: attempt_named_in(s, ledger) is None):
        done.seen += 1
        done.pending += submission.status.name == "PENDING"
        if submission.status.name != "COMPLETE":
            continue
        if attempt := attempt_named_in(submission, ledger):
            newest.setdefault(attempt.submission["md5"], submission)
            continue
        remaining = [a for a in ledger.attempts if a.submission["md5"] not in newest]
        if md5 := identify(competition, submission, remaining):
            newest[md5] = submission
        else:
            done.unmatched += 1
    for attempt in ledger.attempts:
        if submission := newest.get(attempt.submission["md5"]):
            done.stored += store_scores(attempt, submission)
    return done


def identify(competition: Competition, submission: Any, attempts: list[Attempt]) -> str | None:
    """The md5 of a file that was uploaded by hand, if it is one of these attempts'."""
    alike = [a for a in attempts if a.submission["bytes"] == submission.total_bytes]
    if not alike:
        return None
    with tempfile.TemporaryDirectory() as folder:
        try:
            file = fetch(
                competition,
                Path(folder, "file"),
                "DownloadSubmission",
                submission_id=submission.ref,
            )
        except Refused as refusal:
            if refusal.status in (401, 429):
                raise
            return None
        md5 = md5_of(file)
    return md5 if any(attempt.submission["md5"] == md5 for attempt in alike) else None
