"""Keeping the signal of numbers that differ only in their last digits, such as timestamps.

Trees and networks work in float32, which has seven digits, and solvers stall on such columns.
Subtracting the mean is not enough beside a far outlier, or when the values come in bursts.
"""

from dataclasses import dataclass

import numpy as np

from leadline.models.preprocessing import thinned

MAX_KNOTS = 1024
# Relative to the value, or to 1 under which scikit-learn's trees tell nothing finer apart.
RESOLUTION = float(np.finfo(np.float32).eps)
MAX_SHARE_LOST = 0.02
# Closer than this, relative to their size, two fractions differ only as 0.1 + 0.2 and 0.3 do.
ROUNDING_ERROR = 1e-11
LIMIT = 1e9


@dataclass
class Respacing:
    """Standardises a column, once its widest gaps are narrowed and its narrowest widened.

    It keeps the order, and is linear unless the gaps are that uneven.
    """

    knots: np.ndarray
    images: np.ndarray
    slope: float  # Past the ends.

    @classmethod
    def if_needed(cls, values: np.ndarray) -> "Respacing | None":
        knots = np.unique(thinned(values))
        if len(knots) < 2:
            return None
        knots = knots[:: len(knots) // MAX_KNOTS + 1]
        knots = np.concatenate([[values.min()], knots, [values.max()]])
        noise = min(ROUNDING_ERROR * float(np.median(np.abs(knots))), 1e-3)
        knots = knots[np.append(True, np.diff(knots) > noise)]
        if len(knots) < 2 or not (is_blurred(knots) or is_far_from_zero(knots)):
            return None
        gaps = np.diff(knots)
        usual = np.median(gaps)
        respacing = cls.with_gaps(knots, np.minimum(gaps, usual * len(gaps)))
        if not is_blurred(respacing.images):
            return respacing
        return cls.with_gaps(knots, gaps.clip(usual / 64, usual * len(gaps)))

    @classmethod
    def with_gaps(cls, knots: np.ndarray, gaps: np.ndarray) -> "Respacing":
        images = np.cumsum(np.append(0, gaps))
        return cls(knots, (images - images.mean()) / images.std(), 1 / images.std())

    def __call__(self, values: np.ndarray) -> np.ndarray:
        beyond = (values - values.clip(self.knots[0], self.knots[-1])) * self.slope
        return np.interp(values, self.knots, self.images) + beyond.clip(-LIMIT, LIMIT)


def is_blurred(knots: np.ndarray) -> bool:
    """Whether float32 merges more than a few neighbours."""
    lost = np.diff(knots) < RESOLUTION * np.maximum(np.abs(knots[1:]), 1)
    return bool(lost.mean() > MAX_SHARE_LOST)


def is_far_from_zero(knots: np.ndarray) -> bool:
    """Whether the middle half are huge and within a tenth of each other."""
    low, high = knots[len(knots) // 4], knots[3 * len(knots) // 4]
    return abs(low) > 1 / RESOLUTION and high - low < abs(low) / 10
