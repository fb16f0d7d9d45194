"""The out-of-fold predictions, cut into the blocks over which choices are cross-fitted."""

from dataclasses import dataclass

import numpy as np

from leadline.validation.folds import Folds

HOLDOUT_BLOCKS = 5


@dataclass
class Blocks:
    """A block is a fold, or a slice of a lone holdout.

    A choice for one block is fitted on the others of its repeat: other repeats hold its rows.
    """

    positions: list[np.ndarray]
    repeats: np.ndarray

    @classmethod
    def of(cls, folds: Folds) -> "Blocks":
        positions, repeats = [], []
        for number, split in enumerate(folds.splits):
            own = np.flatnonzero(folds.oof_splits == number)
            n_splits = 1 if folds.assignment[split.repeat].max() else HOLDOUT_BLOCKS
            dealt = folds.assign_folds(folds.oof_rows[own], n_splits, seed=0)
            positions += [own[dealt == hand] for hand in np.unique(dealt)]
            repeats += [split.repeat] * len(np.unique(dealt))
        return cls(positions, np.array(repeats))

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def in_a_repeat(self) -> int:
        return int(np.sum(self.repeats == 0))

    def others(self, block: int) -> np.ndarray:
        siblings = np.flatnonzero(self.repeats == self.repeats[block])
        return siblings[siblings != block] if len(siblings) > 1 else siblings

    def rest(self, block: int) -> np.ndarray:
        return np.concatenate([self.positions[other] for other in self.others(block)])

    def assemble(self, pieces: list[np.ndarray]) -> np.ndarray:
        """One array for each block, put back in the order of the out-of-fold predictions."""
        stacked = np.concatenate(pieces)
        whole = np.empty_like(stacked)
        whole[np.concatenate(self.positions)] = stacked
        return whole
