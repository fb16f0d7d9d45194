"""Predicting each row by a Gaussian process on its nearest neighbours alone."""

import numpy as np

from leadline.core.parallel.threads import in_threads, slices
from leadline.models.gaussian_process import by_points, distances

Groups = tuple[np.ndarray, ...]  # Of the asked rows and of the known ones, or empty.
PAIRS_AT_ONCE, BLOCK = 2**19, 8
ROWS_PER_ANCHOR, SHORTLIST = 128, 8192
# On this grid distances are exact, so ties fall alike whichever rows are asked for together.
GRID = 2.0**-16
MIN_DISTANCE = 1e-3  # The kernel has a corner at 0, and no derivative.


def nearest(
    asked: np.ndarray, known: np.ndarray, count: int, groups: Groups = (), threads: int = 1
) -> np.ndarray:
    """(asked, count) positions in `known`. With `groups`, none is of a row's own group."""
    asked, known = np.rint(asked / GRID), np.rint(known / GRID)
    # With these last columns, one product gives the squared distance, less a constant for each row.
    asked = np.column_stack([-2 * asked, np.ones(len(asked))])
    known = np.column_stack([known, (known**2).sum(axis=1)])

    def search(piece: slice) -> np.ndarray:
        squares = asked[piece] @ known.T
        if groups:
            squares[groups[0][piece, None] == groups[1]] = np.inf
        return np.sort(smallest(squares, count))

    pieces = slices(len(asked), max(PAIRS_AT_ONCE // len(known), 32))
    return np.vstack(in_threads(search, pieces, threads))


def smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Where each row's smallest values are. They lie in the blocks with the smallest minima."""
    (rows, width), blocks = values.shape, values.shape[1] // BLOCK
    if blocks < 4 * count:
        return np.argpartition(values, count - 1)[:, :count]
    minima = values[:, : BLOCK * blocks].reshape(rows, BLOCK, blocks).min(axis=1)
    inside = (smallest(minima, count)[..., None] + blocks * np.arange(BLOCK)).reshape(rows, -1)
    places = np.hstack([inside, np.tile(np.arange(BLOCK * blocks, width), (rows, 1))])
    return np.take_along_axis(places, smallest(np.take_along_axis(values, places, 1), count), 1)


def nearly_nearest(
    asked: np.ndarray, known: np.ndarray, count: int, groups: Groups = (), threads: int = 1
) -> np.ndarray:
    """As `nearest`. Among many rows, each looks only around the anchor that is nearest to it."""
    if len(known) < 2 * (shortlist := max(SHORTLIST, count)):
        return nearest(asked, known, count, groups, threads)
    anchors = known[np.random.default_rng(0).permutation(len(known))[::ROWS_PER_ANCHOR]]
    used, cells = np.unique(nearest(asked, anchors, 1, (), threads)[:, 0], return_inverse=True)
    shortlists = nearest(anchors[used], known, shortlist, (), threads)
    found = np.empty((len(asked), count), np.intp)

    def search(cell: int) -> None:
        own, around = np.flatnonzero(cells == cell), shortlists[cell]
        theirs = groups and (groups[0][own], groups[1][around])
        found[own] = around[nearest(asked[own], known[around], count, theirs)]

    in_threads(search, range(len(used)), threads)
    return found


class Kriging:
    """Under an exponential kernel. Unlike in a mean of neighbours, a cluster counts about once."""

    def __init__(self, points: np.ndarray, values: np.ndarray, noise: np.ndarray) -> None:
        """`points` is (rows, 1 + neighbours, dimensions), each row's own first. The neighbours'
        `values` are (rows, neighbours, width), and their `noise` is (rows, neighbours).
        """
        self.points, self.noise, self.distance = points, noise, distances(points, points)
        self.kernel = np.exp(-self.distance)
        covariance = self.kernel[:, 1:, 1:] + noise[:, None] * np.eye(noise.shape[1])
        solved = np.linalg.solve(covariance, np.concatenate([self.kernel[:, 1:, :1], values], 2))
        self.weights, self.solved_values = solved[..., 0], solved[..., 1:]
        self.mean = np.einsum("rn,rnw->rw", self.weights, values)

    def gradient(self, by_mean: np.ndarray) -> tuple[np.ndarray, float]:
        """From a derivative by `mean`, those by each point and by the log of all the noise."""
        by_kernel = np.einsum("rnw,rw->rn", self.solved_values, by_mean)
        # The mean grows with a row's kernel to its neighbours, and shrinks with theirs among them.
        signed = np.insert(-self.weights, 0, 1, axis=1)
        by_cell = signed[..., None] * np.insert(by_kernel, 0, 0, axis=1)[:, None]
        pull = (by_cell + by_cell.mT) * self.kernel / np.maximum(self.distance, MIN_DISTANCE)
        return by_points(pull, self.points), -(self.weights * by_kernel * self.noise).sum()
