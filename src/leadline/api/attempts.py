"""A workspace's methods for its history and for Kaggle."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from leadline.api.base import PathLike, WorkspaceBase, isolated
from leadline.core.imports import import_extra

if TYPE_CHECKING:
    import pandas as pd

    from leadline.api.history import AttemptHistory
    from leadline.experiments.attempt import Attempt
    from leadline.experiments.comparison import Comparison
    from leadline.experiments.kaggle.downloading import Downloaded
    from leadline.experiments.kaggle.syncing import Synced
    from leadline.experiments.recording import Recorded
    from leadline.experiments.restoring import Restored
    from leadline.experiments.scoring import StoredScore

# An attempt's number, id or tag.
AttemptName = int | str


class Attempts(WorkspaceBase):
    @isolated
    def record(self, message: str, *, add: PathLike | Sequence[PathLike] = ()) -> Recorded:
        """Commit the current results as a numbered attempt.

        A file that is new to git, and that params.yaml does not name, stays on this machine unless
        it is among `add`. Those paths start at the workspace.
        """
        from leadline.experiments.recording import record

        return record(message, as_paths(add))

    @isolated
    def score(
        self, attempt: AttemptName, value: float | str, *, private: bool = False
    ) -> StoredScore:
        """Store an attempt's leaderboard score. Give it again to correct it."""
        from leadline.experiments.scoring import store_typed_score

        return store_typed_score(str(attempt), "private" if private else "public", str(value))

    def history(self) -> pd.DataFrame:
        """A row for each attempt, on every branch."""
        return self.attempts().table()

    @isolated
    def attempts(self) -> AttemptHistory:
        """All that is stored of each attempt."""
        from leadline.api.history import AttemptHistory
        from leadline.experiments.ledger import read_ledger

        ledger = read_ledger()
        return AttemptHistory(ledger, ledger.base())

    @isolated
    def compare(self, old: AttemptName | None = None, new: AttemptName = "workspace") -> Comparison:
        """Whether `new` is better than `old`, by default the last attempt, or within noise."""
        from leadline.experiments.comparison import compare

        return compare(None if old is None else str(old), str(new))

    @isolated
    def restore(self, attempt: AttemptName, *, set_aside: bool = False) -> Restored:
        """Bring back an attempt's files. Uncommitted work stops it, unless it is set aside."""
        from leadline.experiments.restoring import restore

        return restore(str(attempt), set_aside, upgrade_restored)

    @isolated
    def repair_history(self) -> list[str]:
        """Remake the tags, which it returns, and DVC's pointer to the attempts' large files."""
        from leadline.experiments.repair import repair

        return repair()

    @isolated
    def clean(self) -> int:
        """Delete earlier runs' models and features, but no attempt. Returns the bytes freed."""
        from leadline.experiments.cleaning import clean

        return clean()

    @isolated
    def kaggle_submit(
        self,
        attempt: AttemptName | None = None,
        *,
        message: str | None = None,
        competition: str | None = None,
        wait: float = 300,
        again: bool = False,
        add: PathLike | Sequence[PathLike] = (),
    ) -> Attempt:
        """Upload an attempt, or else record the workspace and upload that, and store the score.

        It waits `wait` seconds for the score, and sends no file twice unless `again` is true.
        """
        require_sdk()
        from leadline.experiments.kaggle.submitting import record_and_submit

        name = None if attempt is None else str(attempt)
        return record_and_submit(competition, name, message, as_paths(add), wait, again)

    @isolated
    def kaggle_sync(self, competition: str | None = None) -> Synced:
        """Store the scores of all your submissions, public and private."""
        require_sdk()
        from leadline.experiments.kaggle.syncing import sync

        return sync(competition)


def kaggle_download(competition: str, out: PathLike | None = None) -> Downloaded:
    """Fetch a competition's files for `init`, into `out` or else COMPETITION.zip."""
    require_sdk()
    from leadline.experiments.kaggle.downloading import download

    return download(competition, None if out is None else Path(out).expanduser())


def upgrade_restored() -> list[str]:
    """An attempt holds the pipeline of its day, with the user's edits."""
    from leadline.project.upgrade import upgrade_pipeline

    if done := upgrade_pipeline():
        from leadline.experiments.kept import fingerprint_old_kept

        fingerprint_old_kept()
    return done


def require_sdk() -> None:
    import_extra("kagglesdk", "kaggle", "Reaching Kaggle")


def as_paths(paths: PathLike | Sequence[PathLike]) -> list[str]:
    return [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
