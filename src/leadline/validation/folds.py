"""Which rows train and which are scored."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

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
        return np.flatnonzero(folds != split.fold if self.times is None else folds < split.fold)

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
        return hashlib.sha256(self.assignment.astype("<i2").tobytes()).hexdigest()[:16]

    def with_extra_rows(self, peers: np.ndarray) -> "Folds":
        """These folds with rows appended, each of which trains wherever its peer in train does.

        One without a peer always trains: it is a group of its own, and the oldest.
        """
        if not len(peers):
            return self

        def extended(values: np.ndarray, alone: np.ndarray | int) -> np.ndarray:
            theirs = np.where(peers == NO_PEER, alone, values[..., peers])
            return np.concatenate([values, theirs], axis=-1)

        groups, times = self.groups, self.times
        if groups is not None:
            groups = extended(groups, groups.max() + 1 + np.arange(len(peers)))
        if times is not None:
            times = extended(times, -1)
        return Folds(extended(self.assignment, NEVER_SCORED), groups, times, len(peers))

    def assign_folds(
        self, rows: np.ndarray, n_splits: int, seed: int, strata: np.ndarray | None = None
    ) -> np.ndarray:
        """Give each row a number under `hands`, keeping groups whole and strata even."""
        random = np.random.default_rng(seed)
        if self.groups is not None:
            groups, members = np.unique(self.groups[rows], return_inverse=True)
            if len(groups) > 1:
                return random.permutation(len(groups))[members] % n_splits
        order = random.permutation(len(rows))
        if strata is not None:
            order = order[np.argsort(strata[order], kind="stable")]
        dealt = np.empty(len(rows), dtype=np.intp)
        dealt[order] = np.arange(len(rows)) % n_splits
        return dealt

    def inner_split(
        self,
        rows: np.ndarray,
        hand: int,
        n_splits: int,
        seed: int,
        strata: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Split training rows again in the manner of the outer folds: (fit on, hold out)."""
        if self.times is None:
            held = self.assign_folds(rows, n_splits, seed, strata)
            held = held == hand % (held.max() + 1)
            return rows[~held], rows[held]
        by_time = rows[np.argsort(self.times[rows], kind="stable")]
        size = max(len(rows) // (n_splits + 1), 1)
        end = len(rows) - hand * size
        return np.sort(by_time[: end - size]), np.sort(by_time[end - size : end])
