import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leadline.config.validation import Validation
from leadline.core.errors import UserError
from leadline.metrics.target import Target
from leadline.validation.folds import Folds
from leadline.validation.schemes import make_folds
from leadline.validation.timeline import Timeline

ROWS = np.arange(80)


def folds_of(train, copies=None, **settings):
    labels = pd.Series(np.arange(len(train)) % 2.0)
    target = Target("y", "binary", ["0", "1"])
    return make_folds(Validation(**settings), train, target, labels, copies)


@given(seed=st.integers(0, 100), n_splits=st.integers(2, 30))
def test_inner_splits_keep_groups_whole(seed, n_splits):
    groups = np.random.default_rng(seed).integers(12, size=80)

    fit_on, held_out = Folds(np.zeros((1, 80)), groups).inner_split(ROWS, 0, n_splits, seed)
    assert sorted([*fit_on, *held_out]) == list(ROWS) and len(fit_on) and len(held_out)
    assert not set(groups[fit_on]) & set(groups[held_out])


@given(
    seed=st.integers(0, 100),
    times=st.integers(5, 40),
    index=st.integers(0, 4),
    gap=st.integers(0, 2),
)
def test_inner_splits_in_time_look_forward_over_whole_times(seed, times, index, gap):
    times = np.random.default_rng(seed).permutation(80) % times

    folds = Folds(np.zeros((1, 80)), times=times, gap=gap)
    fit_on, held_out = folds.inner_split(ROWS, index, 5, seed)
    assert times[fit_on].max() + gap < times[held_out].min()
    assert np.isin(times, times[held_out]).sum() == len(held_out)


def test_rows_of_one_time_can_still_be_split():
    fit_on, held_out = Folds(np.zeros((1, 80)), times=np.zeros(80)).inner_split(ROWS, 0, 4, 0)

    assert (len(fit_on), len(held_out)) == (60, 20)


@pytest.mark.parametrize(
    "settings",
    [
        {"scheme": "stratified", "repeats": 2},
        {"scheme": "plain"},
        {"scheme": "holdout"},
        {"scheme": "group", "column": "g"},
        {"scheme": "stratified_group", "column": "g"},
    ],
)
def test_copies_stay_in_one_fold_and_one_inner_fold(settings):
    copies = ROWS % 60

    folds = folds_of(pd.DataFrame({"g": ROWS // 2}), copies, **settings)
    assert (folds.assignment[:, :20] == folds.assignment[:, 60:]).all()
    fit_on, held_out = folds.inner_split(ROWS, 0, 3, 0)
    assert not set(copies[fit_on]) & set(copies[held_out])
    assert "column" not in settings or (folds.assignment[:, ::2] == folds.assignment[:, 1::2]).all()


def test_folds_replay_tests_gap_and_length():
    train = pd.DataFrame({"month": pd.date_range("2018-01-31", periods=40, freq="ME").repeat(2)})

    folds = folds_of(
        train, scheme="time", column="month", frequency="month", folds=2, gap=2, horizon=6
    )
    spans = [
        (folds.training_rows(split).max() // 2, *folds.scored_rows(split)[[0, -1]] // 2)
        for split in folds.splits
    ]
    assert spans == [(25, 28, 33), (31, 34, 39)]


def test_each_series_may_end_at_its_own_time():
    train = pd.DataFrame({"t": [*range(30), *range(100, 150)], "s": [0] * 30 + [1] * 50})

    folds = folds_of(train, scheme="time", column="t", within="s", folds=1, horizon=4)
    assert train.t[folds.oof_rows].tolist() == [26, 27, 28, 29, 146, 147, 148, 149]


def test_a_horizon_longer_than_train_shrinks_to_fit():
    folds = folds_of(pd.DataFrame({"t": ROWS}), scheme="time", column="t", folds=1, horizon=500)

    assert folds.oof_rows.tolist() == list(range(40, 80))


def test_training_rows_get_the_spread_of_horizons_that_test_has():
    validation = Validation(scheme="time", column="t", gap=2, horizon=3)

    timeline = Timeline.of(validation, pd.DataFrame({"t": ROWS})).known_from(ROWS[:70])
    assert set((timeline.periods - timeline.origin_periods)[:70]) == {3, 4, 5}
    assert set(timeline.origins[70:]) == {69}


def test_a_frequency_must_suit_the_column():
    with pytest.raises(UserError, match="frequency is day, but 't' holds 0"):
        folds_of(pd.DataFrame({"t": ROWS}), scheme="time", column="t", frequency="day")
