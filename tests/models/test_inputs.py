"""What every kind must be able to see in its input."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from models.test_kinds import BOOSTERS, TABULAR, spec_of
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from leadline.config.models import Estimator
from leadline.models.encoding import Encoder
from leadline.models.fit import Fit
from leadline.models.learner import LearnerConfig
from leadline.models.matrix import Matrix, Sample
from leadline.models.respacing import Respacing

BINARY = LearnerConfig("classes", 2, seed=0)
# These two read only what they are pointed at: a group, and text.
GENERAL = [kind for kind in TABULAR if kind not in ("group_majority", "text")]
ROWS = np.arange(400)
SCORED = ROWS % 4 == 1
EPOCH = 1.7e12


def accuracy(spec, values, labels):
    features = Matrix.of(pd.DataFrame({"a b": values}))
    fit = Fit(spec, BINARY, Sample(features, labels.astype(float)).take(ROWS[~SCORED]))
    return np.mean((fit.predict(features.take(ROWS[SCORED]))[:, 0] > 0.5) == labels[SCORED])


@pytest.mark.parametrize("kind", [*GENERAL, "group_majority"])
def test_a_blank_category_is_not_a_rare_or_unseen_one(kind):
    if kind in ("random_forest", "extra_trees") and sklearn.__version__.startswith("1.6."):
        pytest.skip("Its trees never split a column that is constant but for missing values.")
    blank = (3 if kind != "group_majority" else 2) > ROWS % 5
    lockers = np.where(blank, None, ROWS.astype(str))

    assert accuracy(spec_of(kind), lockers, blank) == 1


@pytest.mark.parametrize("kind", BOOSTERS)
def test_a_blank_category_is_seen_among_many_small_ones(kind):
    blank = ROWS % 5 > 0
    lockers = np.where(blank, None, (ROWS % 35).astype(str))

    assert accuracy(spec_of(kind), lockers, blank) == 1


@pytest.mark.parametrize("kind", GENERAL)
def test_a_missing_number_can_be_the_signal(kind):
    blank = ROWS % 5 < 2

    assert accuracy(spec_of(kind), np.where(blank, np.nan, ROWS % 3), blank) == 1


def crowded(shape):
    """Numbers that differ in their last digits, of which the later half have the label."""
    values = EPOCH + 100.0 * ROWS
    if shape == "outlier":
        values[0] = 0
    if shape == "wide":
        values[:40], values[-40:] = np.linspace(0, 1e12, 40), np.linspace(2e12, 4e12, 40)
    if shape == "days":
        values = EPOCH + 8.64e7 * ROWS
    return 1e-12 * ROWS if shape == "tiny" else values


@pytest.mark.parametrize("shape", ["close", "outlier", "wide", "days", "tiny"])
@pytest.mark.parametrize("kind", [*GENERAL, "sklearn.tree.DecisionTreeClassifier"])
def test_numbers_that_differ_in_their_last_digits_keep_their_signal(kind, shape):
    assert accuracy(spec_of(kind), crowded(shape), ROWS >= 200) >= 0.93


def test_a_line_through_timestamps_stays_a_line():
    features = Matrix.of(pd.DataFrame({"time": EPOCH + 1000.0 * ROWS}))
    sample = Sample(features, 3.0 * ROWS).take(ROWS[:200])

    fit = Fit(Estimator(kind="linear"), LearnerConfig("squared", 0, seed=0), sample)
    np.testing.assert_allclose(fit.predict(features)[:, 0], 3 * ROWS, atol=1e-6)


def test_minutes_between_two_timestamps_outlast_a_range_of_years():
    random = np.random.default_rng(0)
    start, minutes = EPOCH + random.uniform(0, 6e10, 400), random.uniform(0, 9, 400)
    features = Matrix.of(pd.DataFrame({"start": start, "end": start + 6e4 * minutes}))

    fit = Fit(Estimator(kind="linear"), LearnerConfig("squared", 0, 0), Sample(features, minutes))
    np.testing.assert_allclose(fit.predict(features)[:, 0], minutes, atol=0.01)


@given(st.lists(st.integers(0, 10**13), min_size=2, max_size=60), st.integers(0, 10**13))
def test_respacing_keeps_whole_numbers_in_order_in_float32(anywhere, start):
    values = np.unique([*anywhere, *range(start, start + 30)]).astype(float)

    respacing = Respacing.if_needed(values) or (lambda same: same)
    kept = np.diff(respacing(values).astype(np.float32))
    assert (kept >= 0).all() and (kept > 0).mean() > 0.97


def test_ordinary_numbers_are_left_as_they_are():
    random = np.random.default_rng(0)
    tenths = random.integers(9, size=(2, 5000)) / 10

    for values in random.normal(size=5000), random.lognormal(0, 3, 5000), tenths[0] - tenths[1]:
        assert Respacing.if_needed(values) is None


def test_a_table_keeps_unseen_text_and_the_codes_of_known_text():
    texts = [f"{'good' if row % 2 else 'bad'} day {row}" for row in ROWS]
    features = Matrix.of(pd.DataFrame({"note": texts}))
    words = make_column_transformer((CountVectorizer(), "note"))
    steps = make_pipeline(words, LogisticRegression()).steps
    spec = Estimator(kind="sklearn.pipeline.Pipeline", params={"steps": steps}, input="table")

    fit = Fit(spec, BINARY, Sample(features, ROWS % 2.0).take(ROWS[:200]))

    assert ((fit.predict(features)[:, 0] > 0.5) == ROWS % 2).all()
    known, mixed = (fit.encoder.encode(features.take(ROWS[:end])).note for end in (200, 400))
    assert list(mixed) == texts and list(mixed.cat.codes[:200]) == list(known.cat.codes)


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("xgboost.XGBClassifier", {"enable_categorical": True}),
        ("lightgbm.LGBMClassifier", {"verbose": -1}),
        ("sklearn.ensemble.HistGradientBoostingClassifier", {"max_iter": 20}),
    ],
)
def test_libraries_that_read_pandas_categories_bear_an_unseen_one(kind, params):
    values = np.where(ROWS == 1, "new", np.where(ROWS % 5 < 2, "yes", "no"))

    spec = Estimator(kind=kind, params=params, input="table")
    assert accuracy(spec, values, ROWS % 5 < 2) >= 0.99


@pytest.mark.parametrize("needs", ["one_hot", "codes", "native"])
def test_blank_known_and_unseen_values_are_encoded_apart(needs):
    features = Matrix.of(pd.DataFrame({"c": ["a", "a", None, "new"]}))

    encoded = Encoder.fit(needs, features.take(slice(3))).encode(features)
    assert len(np.unique(np.nan_to_num(encoded, nan=99), axis=0)) == 3
