"""The kernel model's hand-written derivatives, and what it learns with them."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from leadline.models.feature_map import Batch, FeatureMap
from leadline.models.gaussian_process import JITTER, distances, likelihood_gradient, matern


def whole(targets):
    return Batch(np.arange(len(targets)), partial(likelihood_gradient, targets), 1)


@pytest.mark.parametrize("group", range(4))
def test_the_gradient_is_the_likelihoods(group):
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=(40, 2)), np.eye(2)[random.integers(2, size=40)]])
    targets, feature_map = (
        random.normal(size=(40, 3)),
        FeatureMap.start(x, [1, 1, 2], 3, 2, np.zeros(2), random),
    )
    for values in feature_map.parameters:
        values += random.normal(0, 0.3, values.shape)

    def likelihood():
        signal, noise = np.exp(feature_map.parameters.likelihood)
        covariance = signal * matern(distances(feature_map(x), feature_map(x)))
        covariance += (noise + JITTER * signal) * np.eye(40)
        return multivariate_normal(cov=covariance).logpdf(targets.T).sum()

    inputs = feature_map.scaler(x), feature_map.piecewise(x) - 0.5
    gradient = feature_map.gradient(*inputs, whole(targets))[group]
    nudge, before, values = (
        random.normal(0, 1e-6, gradient.shape),
        likelihood(),
        feature_map.parameters[group],
    )
    values += nudge
    assert likelihood() - before == pytest.approx(np.vdot(gradient, nudge), rel=0.01)


def test_the_map_widens_at_a_step_and_shrinks_along_noise():
    random = np.random.default_rng(0)
    x = random.uniform(size=(300, 2))
    targets = (x[:, :1] > 0.55) + random.normal(0, 0.1, (300, 1))
    feature_map = FeatureMap.start(x, [1, 1], 10, 0, np.array([0, -1.5]), random)

    feature_map.learn(x, [whole((targets - targets.mean()) / targets.std())] * 40, 40, rate=0.15)

    start, across, along, aside = feature_map(
        np.array([[0.5, 0.5], [0.6, 0.5], [0.4, 0.5], [0.5, 0.6]])
    )
    gaps = [np.linalg.norm(place - start) for place in (across, along, aside)]
    assert gaps[0] > 3 * gaps[1] and gaps[0] > 10 * gaps[2]
