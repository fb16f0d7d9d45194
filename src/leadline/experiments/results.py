"""What a run scored, read from its metrics files."""

import json
from dataclasses import MISSING, dataclass, fields
from typing import Any

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.text import decimal_places

FOLDS_FORMAT = 1
# The last one follows from the others too, so it is named only if they agree.
SCORING = ("row weights", "metric's groups", "metric's columns", "metric's versions")


@dataclass
class Results:
    metric: str
    higher_is_better: bool
    score: float
    error: float
    submitted: str
    kept: list[str]  # The kept predictions that stood for the blend.
    basis: dict[str, str]  # Fingerprints of the labels, the folds and the test rows.
    test_rows: int
    grouped: bool
    repeats: int
    training_rows: list[int]
    scored_rows: list[int]
    scores: list[float | None]  # By fold. None where the metric is undefined.
    # The first release stored none of these.
    scoring: dict[str, str] | None = None  # Fingerprints of what else the metric reads.
    blocks: dict[str, Any] | None = None  # See ensemble/uncertainty.py for these two.
    influences: list[float] | None = None

    @classmethod
    def parse(cls, summary: bytes, folds: bytes) -> "Results":
        given = json.loads(summary) | json.loads(folds)
        if given["format"] > FOLDS_FORMAT:
            raise UserError(f"A newer leadline wrote {layout.FOLD_SCORES}. Upgrade this one.")
        if given["score"] is None:
            raise UserError(f"{layout.SUMMARY} has no finite score. Check the metric and labels.")
        given |= {"error": given["error"] or 0.0, "kept": list(given.get("kept", []))}
        names = [f.name for f in fields(cls) if f.default is MISSING or f.name in given]
        return cls(**{name: given[name] for name in names})

    @classmethod
    def of_workspace(cls) -> "Results":
        return cls.parse(layout.SUMMARY.read_bytes(), layout.FOLD_SCORES.read_bytes())

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def places(self) -> int:
        """The decimal places that show three figures of the error."""
        return decimal_places(self.error)

    @property
    def with_error(self) -> str:
        return f"{self.score:,.{self.places}f} ± {self.error:,.{self.places}f}"

    @property
    def heading(self) -> str:
        return f"{self.metric}, {'higher' if self.higher_is_better else 'lower'} is better"

    def obstacle(self, other: "Results") -> str | None:
        """Why the two scores cannot be compared, if they cannot."""
        if (self.metric, self.sign) != (other.metric, other.sign):
            return f"the metrics differ ({self.metric} and {other.metric})"
        if self.basis["labels"] != other.basis["labels"]:
            return "the training rows or their labels differ"
        if self.basis["folds"] != other.basis["folds"] or self.training_rows != other.training_rows:
            return "the folds differ"
        if self.scoring is None or other.scoring is None:
            return None
        differing = [key for key in SCORING if self.scoring.get(key) != other.scoring.get(key)]
        return f"the {differing[0]} differ" if differing else None
