"""Everything that `leadline compare` finds."""

from dataclasses import asdict, dataclass, field
from typing import Any

from leadline.core.errors import UserError
from leadline.experiments.attempt import FORMAT
from leadline.experiments.changes import Change, changes_between
from leadline.experiments.comparable import obstacle_between
from leadline.experiments.ledger import read_ledger
from leadline.experiments.predictions import PredictionChanges, Unmatched, compare_submissions
from leadline.experiments.significance import Finding, leaderboard_noise, one_line, paired_test
from leadline.experiments.snapshot import Snapshot, find_snapshot


@dataclass(repr=False)
class Comparison:
    old: Snapshot
    new: Snapshot
    changes: list[Change]
    obstacle: str | None
    finding: Finding | None = None
    predictions: PredictionChanges | None = None
    leaderboard_noise: float | None = None
    remarks: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        """Of the new against the old: better, worse, within noise or not comparable."""
        return self.finding.verdict if self.finding else "not comparable"

    @property
    def difference(self) -> float | None:
        return self.finding.difference if self.finding else None

    def __repr__(self) -> str:
        verdict = one_line(self.old.results, self.new.results, self.old.name, self.obstacle)
        return "\n  ".join([verdict, *map(str, self.changes)])

    def as_json(self) -> dict[str, Any]:
        test = asdict(self.finding) if self.finding else {}
        test.pop("verdict", None)
        return {
            "format": FORMAT,
            "a": side_as_json(self.old),
            "b": side_as_json(self.new),
            "verdict": self.verdict,
            "obstacle": self.obstacle,
            "test": test or None,
            "leaderboard_noise": self.leaderboard_noise,
            "changes": list(map(asdict, self.changes)),
            "predictions": self.predictions and asdict(self.predictions),
            "remarks": self.remarks,
        }


def side_as_json(side: Snapshot) -> dict[str, Any]:
    scores = {key: getattr(side.results, key) for key in ("metric", "score", "error", "submitted")}
    boards = side.attempt.leaderboard if side.attempt else {}
    return {
        "name": side.name,
        **scores,
        "public": boards.get("public"),
        "private": boards.get("private"),
    }


def compare(old_name: str | None, new_name: str) -> Comparison:
    ledger = read_ledger()
    if old_name is None:
        if (base := ledger.base()) is None:
            raise UserError(f"There is no attempt to compare with. {ledger.choices()}")
        old_name = base.id
    old, new = find_snapshot(old_name, ledger), find_snapshot(new_name, ledger)
    found = Comparison(old, new, changes_between(old, new), obstacle_between(old, new))
    found.remarks = [*old.remarks, *new.remarks]
    try:
        found.predictions = compare_predictions(old, new)
    except Unmatched as reason:
        found.remarks.append(f"The test predictions were not compared: {reason}.")
    if not found.obstacle:
        found.finding = paired_test(old.results, new.results)
        changed = found.predictions.changed if found.predictions else None
        found.leaderboard_noise = leaderboard_noise(found.finding, new.results, changed)
    return found


def compare_predictions(old: Snapshot, new: Snapshot) -> PredictionChanges:
    files = []
    for side in (old, new):
        if (file := side.submission()) is None:
            raise Unmatched(
                f"the submission of {side.name} is not on this machine. Try `dvc fetch`"
            )
        files.append(file)
    return compare_submissions(files[0], files[1], new.params or old.params or {})
