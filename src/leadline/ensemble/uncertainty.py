"""How much of a CV score is luck, by a jackknife over blocks of rows.

A block's *influence* is how far its rows move the score. The influences give the standard error,
and those of two runs on the same blocks give the error of their difference, with no row stored.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from leadline.metrics.fingerprints import digest
from leadline.metrics.formulas import mean_of_known
from leadline.validation.folds import Folds

ROW_BLOCKS = 100
# Long blocks, since neighbouring times share their luck.
TIME_BLOCKS = 20
MIN_BLOCKS = 3

ScoreAt = Callable[[np.ndarray], float]  # Of positions in the out-of-fold predictions.


def partition(
    ties: np.ndarray, count: int, folds: np.ndarray | None = None, in_order: bool = False
) -> np.ndarray:
    """Number the rows' blocks: at most `count`, of about one size, and never parting tied rows.

    They are drawn at random or follow the order of `ties`, and mostly lie within one of the folds.
    """
    _, first, units, sizes = np.unique(
        ties, return_index=True, return_inverse=True, return_counts=True
    )
    # RandomState gives the same numbers in every version of NumPy.
    order = np.arange(len(sizes)) if in_order else np.random.RandomState(0).permutation(len(sizes))
    if folds is not None:
        order = order[np.argsort(folds[first][order], kind="stable")]
    blocks = np.empty(len(sizes), np.intp)
    blocks[order] = (np.cumsum(sizes[order]) - sizes[order]) * count // len(ties)
    return np.unique(blocks, return_inverse=True)[1][units]


@dataclass
class Jackknife:
    folds: Folds
    unit: str  # What a block holds whole.
    blocks: np.ndarray  # Of each out-of-fold prediction. A row's is the same in every repeat.
    # Set where the metric is a mean over groups that blocks hold whole: a block's own score is
    # then as good as that of all the others, and far quicker.
    averaged: np.ndarray | None = None

    @classmethod
    def of(cls, folds: Folds, scored_groups: np.ndarray | None = None) -> "Jackknife":
        """Over times or groups where those tie the rows, and there are enough of them."""
        choices = [("times", folds.times), ("groups", folds.groups), ("groups", scored_groups)]
        for unit, ties in choices:
            if ties is not None and (found := cls.over(folds, unit, ties)).count >= MIN_BLOCKS:
                if scored_groups is not None and found.keeps_whole(scored_groups):
                    found.averaged = scored_groups[folds.oof_rows]
                return found
        return cls.over_rows(folds)

    @classmethod
    def over_rows(cls, folds: Folds) -> "Jackknife":
        return cls.over(folds, "rows", np.arange(folds.assignment.shape[1]))

    @classmethod
    def over(cls, folds: Folds, unit: str, ties: np.ndarray) -> "Jackknife":
        rows, positions = np.unique(folds.oof_rows, return_inverse=True)
        count = TIME_BLOCKS if unit == "times" else ROW_BLOCKS
        blocks = partition(ties[rows], count, folds.assignment[0, rows], unit == "times")
        return cls(folds, unit, blocks[positions])

    @property
    def count(self) -> int:
        return int(self.blocks.max()) + 1

    def describe(self) -> dict[str, Any]:
        """What a comparison needs to know of the blocks."""
        folds, total = self.folds, self.folds.assignment.shape[1]
        rows = len(np.unique(folds.oof_rows))
        training = np.mean([len(folds.training_rows(split)) for split in folds.splits])
        return {
            "unit": self.unit,
            "fingerprint": digest([self.blocks.astype(np.uint8)]),
            "rows": rows,
            "overlap": round(float(rows / total * training / total), 3),
        }

    def keeps_whole(self, groups: np.ndarray) -> bool:
        own = groups[self.folds.oof_rows].astype(np.int64)
        return len(np.unique(own * self.count + self.blocks)) == len(np.unique(own))

    @cached_property
    def splits(self) -> list[np.ndarray]:
        numbers = range(len(self.folds.splits))
        return [np.flatnonzero(self.folds.oof_splits == number) for number in numbers]

    def influences(self, score_at: ScoreAt, fold_scores: list[float]) -> np.ndarray:
        """On the first splits, as many as have a score here.

        For a mean over rows, each is the block's share times its distance from the CV score.
        """
        found, cv_score = np.zeros(self.count), mean_of_known(fold_scores)
        for positions, whole in zip(self.splits, fold_scores, strict=False):
            if np.isnan(whole):
                continue
            own = counted = self.blocks[positions]
            if self.averaged is not None:
                counted = own[np.unique(self.averaged[positions], return_index=True)[1]]
            shares = np.bincount(counted) / len(counted)
            for block in np.flatnonzero(shares):
                inside, share = own == block, shares[block]
                if self.averaged is not None or share == 1:
                    moved = share * (score_at(positions[inside]) - whole)
                else:
                    moved = (1 - share) * (whole - score_at(positions[~inside]))
                found[block] += share * (whole - cv_score) + (moved if np.isfinite(moved) else 0)
        return (found - found.mean()) / max(np.sum(~np.isnan(fold_scores)), 1)


def standard_error(influences: np.ndarray) -> float:
    return float(np.sqrt(influences @ influences * len(influences) / max(len(influences) - 1, 1)))
