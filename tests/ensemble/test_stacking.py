import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from leadline.ensemble.stacking import fit_stack
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target


@given(
    seed=st.integers(0, 1000), count=st.integers(2, 20), noise=st.sampled_from([0.3, 0.03, 0.003])
)
def test_a_stack_finds_the_best_weights_however_alike_its_members(seed, count, noise):
    random = np.random.default_rng(seed)
    truth = random.normal(size=(5000, 1))
    shared = truth + noise * random.normal(size=truth.shape)
    members = [
        shared + noise * random.uniform(0.1, 2) * random.normal(size=truth.shape)
        for _ in range(count)
    ]

    slopes, intercept = fit_stack(Scorer(Target("y", "regression"), "rmse"), truth, None, members)

    x = np.hstack(members)
    _, least = nnls(x - x.mean(axis=0), truth[:, 0] - truth.mean())
    assert min(slopes) >= 0
    assert np.linalg.norm(x @ slopes + intercept - truth[:, 0]) < 1.005 * least
