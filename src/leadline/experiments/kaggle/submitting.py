"""Submitting an attempt's file at most once, however often the command is killed or repeated.

Kaggle's list says what it has, but may lag. So a note is written before the one call that spends
a submission, and that call is never repeated blindly.
"""

import math
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from leadline.core.dvc import opened_dvc
from leadline.core.errors import UserError
from leadline.core.files import read_json, write_json
from leadline.experiments.attempt import Attempt
from leadline.experiments.changes import changes_between
from leadline.experiments.contents import SUBMISSION, relative
from leadline.experiments.git import private_folder
from leadline.experiments.kaggle.choice import chosen_slug, remember
from leadline.experiments.kaggle.client import Competition, Refused, Unanswered, connect
from leadline.experiments.kaggle.syncing import attempt_named_in, description_of, store_scores
from leadline.experiments.ledger import Ledger, read_ledger
from leadline.experiments.recording import record
from leadline.experiments.snapshot import WORKSPACE, find_snapshot, missing_commit, of_attempt
from leadline.experiments.tracked import Store, tracked_files

MIN_POLL, MAX_POLL = 2.0, 15.0
# After this long, a submission that Kaggle does not list never arrived.
SECONDS_IN_DOUBT = 600


def record_and_submit(
    slug: str | None,
    name: str | None,
    message: str | None,
    add: list[str],
    wait: float,
    again: bool,
) -> Attempt:
    if name and (message or add):
        raise UserError("Name an attempt, or give a message to record a new one, but not both.")
    with connect(chosen_slug(slug)) as competition:
        ledger = read_ledger()
        attempt = ledger.find(name) if name else already_recorded(ledger)
        if attempt is None or attempt.private.keys() & map(relative, add):
            if message is None:
                raise UserError("These results are not recorded yet. Describe them with -m.")
            print(recorded := record(message, add))
            attempt = recorded.attempt
        return submit(competition, attempt, wait, again)


def already_recorded(ledger: Ledger) -> Attempt | None:
    """The attempt that the workspace still is, as it is when `submit` is repeated."""
    current, base = find_snapshot(WORKSPACE, ledger), ledger.base()
    if base is None or base.submission["md5"] != current.submission_md5:
        return None
    return None if changes_between(of_attempt(base, ledger), current) else base


def submit(competition: Competition, attempt: Attempt, wait: float, again: bool) -> Attempt:
    """Returns the attempt with whatever scores came within `wait` seconds."""
    note = private_folder() / "sent" / competition.slug / f"{attempt.submission['md5']}.json"
    with FileLock(private_folder() / "submitting"):
        ledger = read_ledger()
        ref = None if again else earlier_submission(competition, attempt, ledger, note)
        if ref:
            print("Kaggle has this file already, so no submission is spent. --again sends it anew.")
        else:
            ref = send(competition, attempt, file_of(attempt, ledger), note)
        remember(competition.slug)
    submission = await_score(competition, ref, wait)
    if submission is None:
        print("Kaggle has not scored it yet. `leadline kaggle sync` stores the score later.")
    elif submission.status.name == "ERROR":
        reason = competition.cleaned(submission.error_description or "no reason given")
        raise UserError(
            f'Kaggle rejected the file of attempt {attempt.number}: "{reason}" Check that '
            f"data.sample in params.yaml is the sample submission of '{competition.slug}'."
        )
    else:
        list(store_scores(attempt, submission))
    return read_ledger().find(attempt.id)


def earlier_submission(
    competition: Competition, attempt: Attempt, ledger: Ledger, note: Path
) -> int | None:
    noted = read_json(note) if note.exists() else None
    if noted and noted["ref"]:
        return noted["ref"]
    for submission in competition.submissions():
        named = attempt_named_in(submission, ledger)
        if named and named.submission == attempt.submission:
            return submission.ref
    if noted and (left := noted["time"] + SECONDS_IN_DOUBT - time.time()) > 0:
        raise UserError(
            "An earlier try was cut off, and Kaggle does not list it yet, though it may have it. "
            f"Try again in {math.ceil(left / 60)} min, or send it regardless with --again."
        )
    return None


def file_of(attempt: Attempt, ledger: Ledger) -> bytes:
    if (content := of_attempt(attempt, ledger).submission()) is not None:
        return content
    if SUBMISSION not in dict(tracked_files([attempt])):
        raise UserError(missing_commit(attempt))
    with opened_dvc() as dvc:
        return Store(dvc).retrieve({SUBMISSION: attempt.submission["md5"]})[SUBMISSION].read_bytes()


def send(competition: Competition, attempt: Attempt, content: bytes, note: Path) -> int:
    limits = competition.limits()
    if limits and limits.num_allowed_now < 1 and limits.limited_by_total:
        raise UserError(f"Your team has used all of its {limits.num_total} submissions.")
    if limits and limits.num_allowed_now < 1 and limits.num_today:
        raise UserError(
            f"You have reached the daily limit, with {limits.num_today} submitted. It renews at "
            f"00:00 UTC. Then run `leadline kaggle submit {attempt.id} -c {competition.slug}`."
        )
    token = competition.upload(f"attempt-{attempt.number}.csv", content)
    noted = {"time": time.time(), "ref": None}
    write_json(note, noted)
    try:
        created = competition.create_submission(token, description_of(attempt))
    except Refused:
        note.unlink()
        raise
    except Unanswered as error:
        raise UserError(
            f"{error} Kaggle may have taken the submission. The same command finds out, and never "
            "sends it twice."
        ) from None
    if not created.ref:
        reason = competition.cleaned(created.message)
        raise UserError(f'Kaggle did not confirm the submission. It says: "{reason}"')
    write_json(note, noted | {"ref": created.ref})
    allowed = limits.num_allowed_now if limits else 0
    left = f" Submissions left today: {allowed - 1}." if allowed else ""
    print(f"Submitted attempt {attempt.number} to {competition.slug}.{left}")
    return created.ref


def await_score(competition: Competition, ref: int, wait: float) -> Any:
    """None if it is still pending."""
    deadline, pause = time.monotonic() + wait, MIN_POLL
    while True:
        submission = competition.submission(ref)
        if submission is not None and submission.status.name != "PENDING":
            return submission
        if (left := deadline - time.monotonic()) <= 0:
            return None
        time.sleep(min(pause, left))
        pause = min(pause * 1.5, MAX_POLL)
