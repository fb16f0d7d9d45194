"""Windows over all groups at once give what pandas gives group by group."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leadline.features.windows import exponential_mean, rolling


def grouped(seed):
    """Groups that differ vastly in size of value, with blanks."""
    random = np.random.default_rng(seed)
    groups = np.sort(random.integers(12, size=random.integers(1, 90)))
    values = pd.Series(random.integers(-2, 5, len(groups)) * 1e6 ** (groups % 3))
    return values.mask(random.random(len(groups)) < 0.2), groups


@pytest.mark.parametrize("statistic", ["mean", "median", "min", "max", "std", "sum", "count"])
@given(seed=st.integers(0, 999), size=st.sampled_from([1, 3, None]))
def test_rolling(statistic, seed, size):
    values, groups = grouped(seed)

    alone = [own.rolling(size or 99, 1).agg(statistic) for _, own in values.groupby(groups)]
    np.testing.assert_allclose(rolling(values, groups, statistic, size), pd.concat(alone))


@given(seed=st.integers(0, 999), halflife=st.floats(0.3, 50))
def test_exponential_mean(seed, halflife):
    values, groups = grouped(seed)

    unit, expected = 1e6 ** (groups % 3), values.groupby(groups).ewm(halflife=halflife).mean()
    made = exponential_mean(values, groups, halflife)
    np.testing.assert_allclose(made / unit, expected / unit, atol=1e-12)
