"""Learning (label - offset) / unit, so that series of any level and size can share one model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from leadline.config.models import Model
from leadline.core.errors import UserError
from leadline.core.names import find_column
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target
from leadline.models.matrix import Matrix, Sample


@dataclass(frozen=True)
class Offsets:
    """The columns that a model's `offset` and `unit` name. With neither, it changes nothing."""

    offset: str | None
    unit: str | None
    withheld: set[str | None]  # From the learner: every target's offset and unit.

    @classmethod
    def by_target(cls, model: Model, scorers: list[Scorer], features: Matrix) -> list["Offsets"]:
        def column(setting: str, name: str | None, target: Target) -> str | None:
            if name is None:
                return None
            if target.classes:
                raise UserError(f"`{setting}` is for regression, not for classes. Remove it.")
            name = name.replace("{target}", target.name)
            found = find_column(name, features.columns, f"its {setting}", f"recipe {model.recipe}")
            if features.columns[found].levels is not None:
                raise UserError(f"its {setting}, '{found}', holds text. Name a column of numbers.")
            return found

        offsets = [column("offset", model.offset, scorer.target) for scorer in scorers]
        units = [column("unit", model.unit, scorer.target) for scorer in scorers]
        return [cls(*own, {*offsets, *units}) for own in zip(offsets, units, strict=True)]

    def read(self, features: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's offset and unit, and whether it has both. If not, they are 0 and 1."""
        offsets = features.unscaled(self.offset) if self.offset else np.zeros(len(features))
        units = features.unscaled(self.unit) if self.unit else np.ones(len(features))
        usable = np.isfinite(offsets) & np.isfinite(units) & (units > 0)
        return np.where(usable, offsets, 0), np.where(usable, units, 1), usable

    def shown(self, columns: Iterable[str]) -> list[str]:
        return [name for name in columns if name not in self.withheld]

    def usable(self, features: Matrix, rows: np.ndarray) -> np.ndarray:
        """Those of the rows that can train."""
        if not (usable := self.read(features.take(rows))[2]).any():
            raise UserError(
                "no training row of a fold has a known offset and a unit above 0. "
                "Name other columns, or fill their gaps in the recipe."
            )
        return rows[usable]

    def remove(self, sample: Sample, unit_power: float) -> Sample:
        """The rows as the learner gets them."""
        if not (self.offset or self.unit):
            return sample
        offsets, units, _ = self.read(sample.features)
        labels, weights = (sample.labels - offsets) / units, sample.weights
        if self.unit and unit_power:
            weights = units**unit_power * (1 if weights is None else weights)
            weights = weights / weights.mean()
        shown = self.shown(sample.features.columns)
        return Sample(sample.features.select(shown), labels, weights, sample.folds)

    def restore(self, prediction: np.ndarray, features: Matrix) -> np.ndarray:
        offsets, units, _ = self.read(features)
        return prediction * units[:, None] + offsets[:, None]
