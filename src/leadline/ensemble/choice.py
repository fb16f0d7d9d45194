"""Choosing among candidates without chasing noise."""

from dataclasses import dataclass

import numpy as np

from leadline.ensemble.candidates import BLEND


@dataclass
class Contest:
    names: list[str]
    merits: np.ndarray  # (candidates, blocks): scores, signed so that higher is better.
    losses: np.ndarray | None  # The smooth stand-in, where the metric is jumpy.
    blocks_in_a_repeat: int

    def winner(self, blocks: np.ndarray) -> str:
        """The best score on these blocks, unless the metric is jumpy.

        Then all within one standard error of the best are tied, and the smooth loss, which is far
        less noisy, decides. A blend stands only if it outscores every single model.
        """
        merits = np.nan_to_num(self.merits[:, blocks])
        means, is_blend = merits.mean(axis=1), np.array(self.names) == BLEND
        stands = ~is_blend | (means > means[~is_blend].max() + 1e-12)
        best = np.argmax(np.where(stands, means, -np.inf))
        if self.losses is None or len(blocks) < 2:
            return self.names[best]
        # Repeats reuse the rows, so they do not shrink the error.
        independent = min(len(blocks), self.blocks_in_a_repeat)
        errors = (merits[best] - merits).std(axis=1, ddof=1) / np.sqrt(independent)
        tied = stands & (means[best] - means <= errors + 1e-12)
        return self.names[np.argmin(np.where(tied, self.losses[:, blocks].mean(axis=1), np.inf))]
