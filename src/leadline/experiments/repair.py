"""Remaking what is derived from the history: its tags, and DVC's pointer to its large files."""

from leadline.core.dvc import opened_dvc
from leadline.experiments.commits import writing_history
from leadline.experiments.ledger import read_ledger
from leadline.experiments.snapshot import original_commit
from leadline.experiments.tags import tag_attempt
from leadline.experiments.tracked import Store, tracked_files


def repair() -> list[str]:
    """Returns the tag of each attempt whose commit is in this clone."""
    with writing_history():
        attempts = read_ledger().attempts
        if tracked := tracked_files(attempts):
            with opened_dvc() as dvc:
                Store(dvc).gather(tracked)
        commits = [(attempt.number, original_commit(attempt)) for attempt in attempts]
        return [tag_attempt(number, commit) for number, commit in commits if commit]
