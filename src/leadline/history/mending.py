"""Remaking what is derived from the history: its tags, and DVC's pointer to its large files."""

from leadline.history.commits import writing_history
from leadline.history.dvc_repo import opened_dvc
from leadline.history.held import Store, held_by
from leadline.history.ledger import read_ledger
from leadline.history.tags import place_tag


def mend() -> int:
    """Returns how many attempts have a tag."""
    with writing_history():
        attempts = read_ledger().attempts
        if held := {md5 for _, md5 in held_by(attempts)}:
            with opened_dvc() as repo:
                Store(repo).gather(held)
        return sum(place_tag(attempt) is not None for attempt in attempts)
