"""Which rows train and which are scored."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

NEVER_SCORED = -1
NO_PEER = -1
# The name of the split that trains on every row and scores none.
FULL_REFIT = "all"


@dataclass(frozen=True)
class Split:
    repeat: int
    fold: int

    @property
    def name(self) -> str:
        return f"r{self.repeat}f{self.fold}"


@dataclass
class Folds:
    assignment: np.ndarray  # (repeats, rows): the fold that scores each row
    groups: np.ndarray | None = None  # Rows of one group are never split.
    times: np.ndarray | None = None  # When set, a fold trains on earlier folds only.
    extra: int = 0  # So many of the last rows are never scored, whatever their fold.
    gap: int = 0  # In time, the periods between a fold's training rows and those that it scores.

    @classmethod
    def single(cls, rows: int) -> "Folds":
        """One fold, for work that needs no cross-validation."""
        return cls(np.zeros((1, rows), np.int16))

    @property
    def per_repeat(self) -> int:
        return len(self.splits) // len(self.assignment)

    @cached_property
    def splits(self) -> list[Split]:
        return [
            Split(repeat, fold)
            for repeat, folds in enumerate(self.assignment)
            for fold in range(int(folds.max()) + 1)
        ]

    @cached_property
    def by_name(self) -> dict[str, Split | None]:
        """Everything that gets a fit of its own, by name."""
        return {FULL_REFIT: None} | {split.name: split for split in self.splits}

    def training_rows(self, split: Split | None) -> np.ndarray:
        if split is None:
            return np.arange(self.assignment.shape[1])
        folds = self.assignment[split.repeat]
        if self.times is None:
            return np.flatnonzero(folds != split.fold)
        earlier = folds < split.fold
        if self.gap:
            earlier &= self.times < self.times[folds == split.fold].min() - self.gap
        return np.flatnonzero(earlier)

    def scored_rows(self, split: Split) -> np.ndarray:
        return np.flatnonzero(self.assignment[split.repeat, : -self.extra or None] == split.fold)

    @cached_property
    def oof_rows(self) -> np.ndarray:
        """The train row behind each out-of-fold prediction: each split's scored rows in turn."""
        return np.concatenate([self.scored_rows(split) for split in self.splits])

    @cached_property
    def oof_splits(self) -> np.ndarray:
        """The position in `splits` of each out-of-fold prediction."""
        sizes = [len(self.scored_rows(split)) for split in self.splits]
        return np.repeat(np.arange(len(sizes)), sizes)

    def fingerprint(self) -> str:
        content = self.assignment.astype("<i2").tobytes() + str(self.gap or "").encode()
        return hashlib.sha256(content).hexdigest()[:16]

    def with_extra_rows(self, peers: np.ndarray) -> "Folds":
        """These folds with rows appended, each of which trains wherever its peer in train does.

        One without a peer always trains: it is a group of its own, and the oldest.
        """
        if not len(peers):
            return self

        def extended(values: np.ndarray, alone: np.ndarray | float) -> np.ndarray:
            theirs = np.where(peers == NO_PEER, alone, values[..., peers])
            return np.concatenate([values, theirs], axis=-1)

        groups, times = self.groups, self.times
        if groups is not None:
            groups = extended(groups, groups.max() + 1 + np.arange(len(peers)))
        if times is not None:
            times = extended(times, times.min() - 1)
        return Folds(extended(self.assignment, NEVER_SCORED), groups, times, len(peers), self.gap)

    def take(self, rows: np.ndarray) -> "Folds":
        """What ties these rows together, for splitting them as a table of their own."""
        groups, times = (None if ties is None else ties[rows] for ties in (self.groups, self.times))
        return replace(self, assignment=self.assignment[:, rows], groups=groups, times=times)

    def assign_folds(
        self, rows: np.ndarray, n_splits: int, seed: int, strata: np.ndarray | None = None
    ) -> np.ndarray:
        """Give each row a random fold, keeping groups whole, or else strata even."""
        from leadline.validation.splitters import k_fold

        random, groups = np.random.RandomState(seed), self.take(rows).groups
        if groups is not None and np.ptp(groups):
            return k_fold(len(rows), n_splits, random, groups=groups)
        return k_fold(len(rows), n_splits, random, strata)

    def inner_splits(
        self, rows: np.ndarray, n_splits: int, seed: int, strata: np.ndarray | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Split training rows again as the outer folds do: positions to fit on and to hold out.

        In time the latest block comes first, and those with no past to fit on are left out.
        """
        from leadline.validation.splitters import forward_splits

        if self.times is not None:
            return (s for s in forward_splits(self.times[rows], n_splits, self.gap) if len(s[0]))
        folds = self.assign_folds(rows, n_splits, seed, strata)
        return (
            (np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
            for fold in range(folds.max() + 1)
        )

    def inner_split(
        self,
        rows: np.ndarray,
        index: int,
        n_splits: int,
        seed: int,
        strata: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows of one inner split, or of the last if there are too few.

        Rows too close in time to be split forward are split at random.
        """
        splits = list(islice(self.inner_splits(rows, n_splits, seed, strata), index + 1))
        if not splits:
            return replace(self, times=None).inner_split(rows, index, n_splits, seed, strata)
        fit_on, held_out = splits[-1]
        return rows[fit_on], rows[held_out]
