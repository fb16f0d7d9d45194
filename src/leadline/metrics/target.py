"""A column to predict."""

from dataclasses import dataclass, field

import numpy as np

from leadline.config.data import TaskName

MIN_PROBABILITY = 1e-6


@dataclass
class Target:
    """Labels are held as numbers: the value itself, or the class's position in `classes`.

    `classes` are spelled as train spells them. Of two, the second is the positive one.
    """

    name: str
    task: TaskName
    classes: list[str] = field(default_factory=list)
    # Where a competition asks for several quantiles of one column, each is a target of its own.
    quantile: float | None = None
    column: str | None = None  # The column that its labels are read from, where that is not `name`.
    # Between labels, if that column lists them. This target's own label is then classes[1].
    separator: str | None = None

    @property
    def classifies(self) -> bool:
        """Whether predictions are probabilities. An ordinal target's is a position to cut."""
        return self.task in ("binary", "multiclass")

    @property
    def width(self) -> int:
        """Columns in a prediction. Two classes need only the positive one's probability."""
        return len(self.classes) if self.classifies and len(self.classes) > 2 else 1

    @property
    def prediction_columns(self) -> list[str]:
        return [self.name] if self.width == 1 else [f"{self.name}={c}" for c in self.classes]

    def spell(self, codes: np.ndarray) -> np.ndarray:
        return np.array(self.classes, dtype=object)[codes.astype(int)]


def by_class(probabilities: np.ndarray) -> np.ndarray:
    """(rows, width) as (rows, classes)."""
    if probabilities.shape[1] > 1:
        return probabilities
    return np.hstack([1 - probabilities, probabilities])


def normalised(by_class: np.ndarray) -> np.ndarray:
    """Non-negative (rows, classes) as a (rows, width) prediction."""
    shares = by_class / by_class.sum(axis=1, keepdims=True)
    return shares[:, 1:] if shares.shape[1] == 2 else shares


def softmax(scores: np.ndarray) -> np.ndarray:
    """Scores as probabilities of the same shape. A single column holds log-odds."""
    if scores.shape[1] == 1:
        return 0.5 + 0.5 * np.tanh(scores / 2)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """The inverse of `softmax`, kept finite."""
    clipped = np.clip(probabilities, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    return np.log(clipped) if clipped.shape[1] > 1 else np.log(clipped / (1 - clipped))
