"""Fitting a mix of models to out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np

from leadline.config.submit import Blend
from leadline.ensemble.ensemble import Mix, ranks
from leadline.ensemble.stacking import fit_stack
from leadline.metrics.formulas import Weights
from leadline.metrics.losses import indicators
from leadline.metrics.scorer import Scorer

# A fit reads at most this many cells of each member, and of all members together.
MAX_CELLS = 1_000_000
MAX_CELLS_IN_ALL = 40_000_000
SHORTLIST = 10
RANK_LEVELS = np.linspace(0, 1, 257)


@dataclass
class OofMatrix:
    """One target's labels, and each member's predictions of them."""

    scorer: Scorer
    truth: np.ndarray
    weights: Weights
    members: dict[str, np.ndarray]

    def take(self, positions: np.ndarray) -> "OofMatrix":
        weights = None if self.weights is None else self.weights[positions]
        members = {name: values[positions] for name, values in self.members.items()}
        return OofMatrix(self.scorer, self.truth[positions], weights, members)

    def only(self, names: list[str]) -> "OofMatrix":
        return OofMatrix(self.scorer, self.truth, self.weights, {n: self.members[n] for n in names})

    def ideal(self) -> np.ndarray:
        """The prediction that would be exactly right."""
        return indicators(self.scorer.to_working_scale(self.truth), self.scorer.target.width)


def fit_mix(settings: Blend, evidence: OofMatrix, positions: np.ndarray) -> Mix:
    cells = len(positions) * evidence.scorer.target.width
    stride = max(cells // MAX_CELLS, cells * len(evidence.members) // MAX_CELLS_IN_ALL) + 1
    seen = evidence.take(positions[::stride])
    names, row_weights = list(seen.members), seen.scorer.fitting_weights(seen.truth, seen.weights)
    if settings.method == "mean":
        mix = Mix(dict.fromkeys(names, 1 / len(names)))
    elif settings.method == "stack":
        slopes, intercept = fit_stack(seen.scorer, seen.ideal(), row_weights, seen.members.values())
        # A member of no weight need not be run on new rows.
        used = {name: slope for name, slope in zip(names, slopes, strict=True) if slope}
        mix = Mix(used or {names[0]: 0.0}, intercept=intercept)
    elif settings.method == "rank":
        knots = {name: np.quantile(p, RANK_LEVELS, axis=0) for name, p in seen.members.items()}
        ranked = {name: ranks(seen.members[name], knots[name]) for name in names}
        weights = greedy_weights(
            OofMatrix(seen.scorer, seen.truth, seen.weights, ranked), settings.rounds
        )
        mix = Mix(weights, quantiles={name: knots[name].tolist() for name in weights})
    else:
        mix = Mix(greedy_weights(seen, settings.rounds))
    if settings.calibrate:
        mixed = mix.apply(seen.scorer, seen.members)
        slope, intercept = fit_stack(seen.scorer, seen.ideal(), seen.weights, [mixed])
        mix.calibration = slope + intercept
    return mix


def greedy_weights(seen: OofMatrix, rounds: int) -> dict[str, float]:
    """Caruana's ensemble selection: each round adds the member that helps most, perhaps again.

    The errors' products give any mix's squared error at no cost. That settles a round where the
    loss is a squared error, and otherwise names the few members worth trying.
    """
    members, ideal = list(seen.members.values()), seen.ideal()
    scale = 1 if seen.weights is None else np.sqrt(seen.weights)[:, None]
    errors = np.array([((member - ideal) * scale).ravel() for member in members])
    products, counts = errors @ errors.T, np.zeros(len(members))
    total, best, best_counts = np.zeros_like(ideal), np.inf, counts
    for size in range(1, rounds + 1):
        squared = (
            counts @ products @ counts + 2 * products @ counts + products.diagonal()
        ) / size**2
        tried = np.argsort(squared, kind="stable")[:SHORTLIST]
        losses = squared[tried]
        if not seen.scorer.loss_is_squared:
            mixes = ((total + members[index]) / size for index in tried)
            losses = np.array([seen.scorer.loss(seen.truth, mix, seen.weights) for mix in mixes])
        chosen = tried[np.argmin(losses)]
        counts, total = counts + (np.arange(len(members)) == chosen), total + members[chosen]
        if size == 1 or losses.min() < best - 1e-12 * abs(best):
            best, best_counts = losses.min(), counts
    shares = best_counts / best_counts.sum()
    return {name: float(share) for name, share in zip(seen.members, shares, strict=True) if share}
