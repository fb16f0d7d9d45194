"""Early stopping, for the kinds that run their own epochs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class EarlyStopper:
    """Keeps the model's state at its lowest loss so far."""

    snapshot: Callable[[], Any]
    patience: int | None
    losses: list[float] = field(default_factory=list)
    best_loss: float = math.inf
    best_round: int = 0
    best_state: Any = None

    def should_stop(self, loss: float) -> bool:
        """Record a round, and say whether `patience` rounds in a row have brought no gain."""
        self.losses.append(loss)
        if loss < self.best_loss or self.best_state is None:
            self.best_loss, self.best_round = loss, len(self.losses)
            self.best_state = self.snapshot()
        return self.rounds_without_gain == self.patience

    @property
    def rounds_without_gain(self) -> int:
        return len(self.losses) - self.best_round
