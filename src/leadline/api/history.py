"""The attempts, as data."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from leadline.experiments.attempt import FORMAT, Attempt
from leadline.experiments.ledger import Ledger
from leadline.experiments.tracking import track

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = [
    *("number", "message", "score", "error", "verdict", "public", "private", "changes"),
    *("metric", "submitted", "recorded", "branch", "id"),
]


@dataclass
class AttemptHistory:
    ledger: Ledger
    base: Attempt | None  # The attempt that the workspace builds on.

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            attempt_json(attempt) | {"verdict": (attempt.previous or {}).get("verdict")}
            for attempt in self.ledger.attempts
        ]
        table = pd.DataFrame(rows, columns=COLUMNS).astype({"public": float, "private": float})
        return table.assign(recorded=pd.to_datetime(table["recorded"])).set_index("number")

    def as_json(self) -> dict[str, Any]:
        found, tracking = track(self.ledger.attempts), None
        if found:
            figures = ("rank_correlation", "low", "high", "offset")
            tracking = {
                "verdict": found.verdict,
                "submissions": len(found.attempts),
                **{key: getattr(found, key) for key in figures},
                "finals": [{"id": a.id, "number": a.number, "reason": r} for a, r in found.finals],
            }
        attempts = list(map(attempt_json, self.ledger.attempts))
        return {"format": FORMAT, "attempts": attempts, "tracking": tracking}


def attempt_json(attempt: Attempt) -> dict[str, Any]:
    results, boards = attempt.results, attempt.leaderboard
    return (
        {key: getattr(attempt, key) for key in ("number", "id", "recorded", "message", "branch")}
        | {"commit": attempt.commits[0]}
        | {
            key: getattr(results, key)
            for key in ("metric", "higher_is_better", "score", "error", "submitted")
        }
        | {"public": boards.get("public"), "private": boards.get("private")}
        | {key: getattr(attempt, key) for key in ("previous", "changes", "submission", "versions")}
    )
