"""The out-of-fold predictions, cut into the blocks over which choices are cross-fitted."""

from dataclasses import dataclass

import numpy as np

from leadline.ensemble.uncertainty import partition
from leadline.validation.folds import Folds

HOLDOUT_BLOCKS = 5


@dataclass
class Block:
    """A fold, or a slice of a lone random holdout.

    Its blend, thresholds and model are chosen on the `known` predictions alone: those of rows that
    its models trained on, and of a holdout's other slices. In time, that is the earlier folds up
    to the gap, so the first fold knows none.
    """

    positions: np.ndarray  # In the out-of-fold predictions.
    known: np.ndarray
    training_rows: np.ndarray
    repeat: int


def blocks_of(folds: Folds) -> list[Block]:
    blocks, repeats = [], np.array([split.repeat for split in folds.splits])[folds.oof_splits]
    for number, split in enumerate(folds.splits):
        own, training = np.flatnonzero(folds.oof_splits == number), folds.training_rows(split)
        # Other repeats' models were trained on this block's rows and others alike.
        known = np.flatnonzero(np.isin(folds.oof_rows, training) & (repeats == split.repeat))
        if len(known) or folds.times is not None:
            blocks.append(Block(own, known, training, split.repeat))
            continue
        rows = folds.oof_rows[own]
        slices = partition(rows if folds.groups is None else folds.groups[rows], HOLDOUT_BLOCKS)
        blocks += [
            Block(own[slices == each], own[slices != each], training, split.repeat)
            for each in np.unique(slices)
        ]
    return blocks


def assemble(blocks: list[Block], pieces: list[np.ndarray]) -> np.ndarray:
    """One array for each block, put back in the order of the out-of-fold predictions."""
    stacked = np.concatenate(pieces)
    whole = np.empty_like(stacked)
    whole[np.concatenate([block.positions for block in blocks])] = stacked
    return whole
