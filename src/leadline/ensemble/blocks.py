"""The out-of-fold predictions, cut into the blocks over which choices are cross-fitted."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from leadline.ensemble.uncertainty import partition
from leadline.validation.folds import Folds, Split

HOLDOUT_BLOCKS = 5


@dataclass
class Block:
    """A fold, or a slice of a lone random holdout."""

    folds: Folds
    split: Split
    positions: np.ndarray  # In the out-of-fold predictions.
    other_slices: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))

    def known(self) -> np.ndarray:
        """The predictions on which its blend, thresholds and model may be chosen.

        They are of rows that its models trained on. In time, those are the earlier folds up to the
        gap, so the first fold knows none. Other repeats' predictions are left out.
        """
        folds, repeat = self.folds, self.split.repeat
        trains = np.zeros(folds.assignment.shape[1], bool)
        trains[folds.training_rows(self.split)] = True
        in_repeat = np.array([split.repeat == repeat for split in folds.splits])[folds.oof_splits]
        return np.append(np.flatnonzero(trains[folds.oof_rows] & in_repeat), self.other_slices)

    @cached_property
    def knows_nothing(self) -> bool:
        return not len(self.known())


def blocks_of(folds: Folds) -> list[Block]:
    blocks = []
    for number, split in enumerate(folds.splits):
        block = Block(folds, split, np.flatnonzero(folds.oof_splits == number))
        if folds.times is not None or not block.knows_nothing:
            blocks.append(block)
            continue
        own, rows = block.positions, folds.oof_rows[block.positions]
        slices = partition(rows if folds.groups is None else folds.groups[rows], HOLDOUT_BLOCKS)
        blocks += [
            Block(folds, split, own[slices == s], own[slices != s]) for s in np.unique(slices)
        ]
    return blocks


def assemble(blocks: list[Block], pieces: list[np.ndarray]) -> np.ndarray:
    """One array for each block, put back in the order of the out-of-fold predictions."""
    stacked = np.concatenate(pieces)
    whole = np.empty_like(stacked)
    whole[np.concatenate([block.positions for block in blocks])] = stacked
    return whole
