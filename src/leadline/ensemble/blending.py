"""Fitting a mix of models to out-of-fold predictions."""

from dataclasses import dataclass, replace

import numpy as np

from leadline.config.submit import Blend
from leadline.ensemble.ensemble import Mix, ranks
from leadline.ensemble.stacking import fit_stack
from leadline.metrics.losses import indicators
from leadline.metrics.scorer import Rule, Scorer
from leadline.metrics.truth import Truth

# A fit reads at most this many cells of each member, and of all members together.
MAX_CELLS = 1_000_000
MAX_CELLS_IN_ALL = 40_000_000
SHORTLIST = 10
RANK_LEVELS = np.linspace(0, 1, 257)


@dataclass
class OofMatrix:
    """One target's labels, and each member's out-of-fold predictions of them."""

    scorer: Scorer
    truth: Truth
    rule: Rule  # The plain one.
    members: dict[str, np.ndarray]

    def take(self, positions: np.ndarray) -> "OofMatrix":
        members = {name: values[positions] for name, values in self.members.items()}
        return replace(self, truth=self.truth.take(positions), members=members)

    def ideal(self) -> np.ndarray:
        """The prediction that would be exactly right."""
        return indicators(self.scorer.to_working_scale(self.truth.labels), self.scorer.target.width)


def fit_mix(settings: Blend, oof: OofMatrix, positions: np.ndarray) -> Mix:
    names, cells = list(oof.members), len(positions) * oof.scorer.target.width
    mix = Mix(dict.fromkeys(names, 1 / len(names)))
    if not cells:
        return mix
    stride = max(cells // MAX_CELLS, cells * len(names) // MAX_CELLS_IN_ALL) + 1
    seen = oof.take(positions[::stride])
    if seen.truth.scales is not None and not seen.scorer.metric.reads_series:
        # Under `by_series`, so that a few large series do not choose the weights for all.
        seen.truth = replace(
            seen.truth, weights=seen.scorer.fitting_weights(seen.truth), scales=None
        )
    if settings.method == "stack":
        row_weights = seen.scorer.fitting_weights(seen.truth)
        found, intercept = fit_stack(seen.scorer, seen.ideal(), row_weights, seen.members.values())
        # A member of no weight need not be run on new rows.
        used = {name: weight for name, weight in zip(names, found, strict=True) if weight}
        mix = Mix(used or {names[0]: 0.0}, intercept=intercept)
    elif settings.method == "rank":
        knots = {name: np.quantile(p, RANK_LEVELS, axis=0) for name, p in seen.members.items()}
        ranked = {name: ranks(seen.members[name], knots[name]) for name in names}
        weights = hill_climb(replace(seen, members=ranked), settings.rounds)
        mix = Mix(weights, quantiles={name: knots[name].tolist() for name in weights})
    elif settings.method == "greedy":
        mix = Mix(hill_climb(seen, settings.rounds))
    if settings.calibrate:
        mixed = mix.apply(seen.scorer, seen.members)
        slope, intercept = fit_stack(seen.scorer, seen.ideal(), seen.truth.weights, [mixed])
        mix.calibration = slope + intercept
    return mix


def hill_climb(seen: OofMatrix, rounds: int) -> dict[str, float]:
    """Caruana's ensemble selection: each round adds the member that helps most, perhaps again.

    The errors' products give any mix's squared error at no cost. That settles a round where the
    loss is a squared error, and otherwise names the few members worth trying.
    """
    members, ideal = list(seen.members.values()), seen.ideal()
    weights = seen.scorer.fitting_weights(seen.truth)
    scale = 1 if weights is None else np.sqrt(weights)[:, None]
    errors = np.array([((member - ideal) * scale).ravel() for member in members])
    products, counts = errors @ errors.T, np.zeros(len(members))
    total, best, best_counts = np.zeros_like(ideal), np.inf, counts
    for size in range(1, rounds + 1):
        squared = (
            counts @ products @ counts + 2 * products @ counts + products.diagonal()
        ) / size**2
        tried = np.argsort(squared, kind="stable")[:SHORTLIST]
        losses = squared[tried]
        if not seen.scorer.metric.blends_by_squares:
            mixes = ((total + members[index]) / size for index in tried)
            losses = np.array([seen.scorer.loss(seen.truth, mix, seen.rule) for mix in mixes])
        chosen = tried[np.argmin(losses)]
        counts, total = counts + (np.arange(len(members)) == chosen), total + members[chosen]
        if size == 1 or losses.min() < best - 1e-12 * abs(best):
            best, best_counts = losses.min(), counts
    shares = best_counts / best_counts.sum()
    return {name: float(share) for name, share in zip(seen.members, shares, strict=True) if share}
