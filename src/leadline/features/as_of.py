"""Looking up each group's entries as they stood at a given time."""

import numpy as np


class AsOf:
    """Entries sorted by group, then by time. Positions count in that `order`."""

    def __init__(self, groups: np.ndarray, times: np.ndarray) -> None:
        self.times, ranks = np.unique(times, return_inverse=True)
        keys = self.key(groups, ranks + 1)
        self.order = np.argsort(keys, kind="stable")
        self.keys = keys[self.order]

    def key(self, groups: np.ndarray, ranks: np.ndarray | int) -> np.ndarray:
        return groups.astype(np.int64) * (len(self.times) + 1) + ranks

    def start(self, groups: np.ndarray) -> np.ndarray:
        """The position of each group's first entry."""
        return np.searchsorted(self.keys, self.key(groups, 0))

    def stop(self, groups: np.ndarray, times: np.ndarray, strict: bool = False) -> np.ndarray:
        """The position after each group's last entry up to the time, or before it if `strict`."""
        ranks = np.searchsorted(self.times, times, side="left" if strict else "right")
        return np.searchsorted(self.keys, self.key(groups, ranks), side="right")

    def last(self, groups: np.ndarray, times: np.ndarray, strict: bool = False) -> np.ndarray:
        """The position of that last entry, or -1 if there is none."""
        stop = self.stop(groups, times, strict)
        return np.where(stop > self.start(groups), stop - 1, -1)
