"""The kernel model's hand-written derivatives, and what it learns with them."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from leadline.models.feature_map import JITTER, FeatureMap, distances, matern


@pytest.mark.parametrize("part", range(4))
def test_slopes_are_the_likelihoods(part):
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=(40, 2)), np.eye(2)[random.integers(2, size=40)]])
    ideal, chart = random.normal(size=(40, 3)), FeatureMap.start(x, [1, 1, 2], 3, 2, random)
    for values in chart.shape:
        values += random.normal(0, 0.3, values.shape)

    def likelihood():
        signal, noise = np.exp(chart.shape.log_variances)
        covariance = signal * matern(distances(chart(x), chart(x)))
        covariance += (noise + JITTER * signal) * np.eye(40)
        return multivariate_normal(cov=covariance).logpdf(ideal.T).sum()

    slopes = chart.slopes(chart.squash(x), chart.ramps(x) - 0.5, ideal)[part]
    nudge, before, values = random.normal(0, 1e-6, slopes.shape), likelihood(), chart.shape[part]
    values += nudge
    assert likelihood() - before == pytest.approx(np.vdot(slopes, nudge), rel=0.01)


def test_the_chart_widens_at_a_step_and_shrinks_along_noise():
    random = np.random.default_rng(0)
    x = random.uniform(size=(300, 2))
    ideal = (x[:, :1] > 0.55) + random.normal(0, 0.1, (300, 1))
    chart = FeatureMap.start(x, [1, 1], 10, 0, random)

    chart.learn(x, ideal, [np.arange(300)] * 40, rate=0.15)

    start, across, along, aside = chart(np.array([[0.5, 0.5], [0.6, 0.5], [0.4, 0.5], [0.5, 0.6]]))
    gaps = [np.linalg.norm(place - start) for place in (across, along, aside)]
    assert gaps[0] > 3 * gaps[1] and gaps[0] > 10 * gaps[2]
