"""Remaking what is derived from the history: its tags, and DVC's pointer to its large files."""

from leadline.experiments.commits import writing_history
from leadline.experiments.dvc_repo import opened_dvc
from leadline.experiments.ledger import read_ledger
from leadline.experiments.tags import place_tag
from leadline.experiments.tracked import Store, held_by


def mend() -> int:
    """Returns how many attempts have a tag."""
    with writing_history():
        attempts = read_ledger().attempts
        if held := {md5 for _, md5 in held_by(attempts)}:
            with opened_dvc() as repo:
                Store(repo).gather(held)
        return sum(place_tag(attempt) is not None for attempt in attempts)
