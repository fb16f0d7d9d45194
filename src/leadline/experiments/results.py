"""What a run scored, read from its metrics files."""

import json
from dataclasses import dataclass, fields

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.text import decimal_places

FOLDS_FORMAT = 1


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

    @classmethod
    def parse(cls, summary: bytes, folds: bytes) -> "Results":
        given = json.loads(summary) | json.loads(folds)
        if given["format"] > FOLDS_FORMAT:
            raise UserError(f"A newer leadline wrote {layout.FOLD_SCORES}. Upgrade this one.")
        if given["score"] is None:
            raise UserError(f"{layout.SUMMARY} has no finite score. Check the metric and labels.")
        given |= {"error": given["error"] or 0.0, "kept": list(given.get("kept", []))}
        return cls(**{field.name: given[field.name] for field in fields(cls)})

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

    estimate = with_error  # Until its users have moved.

    @property
    def heading(self) -> str:
        return f"{self.metric}, {'higher' if self.higher_is_better else 'lower'} is better"

    def obstacle(self, other: "Results") -> str | None:
        """Why the two scores cannot be compared, if they cannot."""
        if (self.metric, self.sign) != (other.metric, other.sign):
            return f"the metrics differ ({self.metric} and {other.metric})"
        if self.basis["labels"] != other.basis["labels"]:
            return "the training rows or their labels differ"
        same_folds = self.basis["folds"] == other.basis["folds"]
        return (
            None if same_folds and self.training_rows == other.training_rows else "the folds differ"
        )
