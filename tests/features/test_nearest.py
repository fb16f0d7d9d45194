import numpy as np
import pandas as pd

from leadline.features.step import Labels
from leadline.features.steps.nearest import NearestOutcome
from leadline.metrics.target import Target
from leadline.validation.folds import Folds

TRAIN = 800


def fitted(label):
    """Two columns that matter, among eight of noise."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.uniform(size=(1000, 10)).round(1)).add_prefix("x")
    truth = label(rows, random).to_numpy()
    labels = Labels(
        np.arange(TRAIN),
        truth[:TRAIN, None],
        [Target("y", "regression")],
        Folds(np.zeros((1, TRAIN), int)),
    )
    step = NearestOutcome()
    return step, step.fit_transform(rows, labels), truth


def test_neighbours_are_found_by_the_columns_that_matter():
    _, made, truth = fitted(lambda rows, _: np.sin(6 * rows.x0) + np.cos(6 * rows.x1))

    assert np.corrcoef(made.nearest4[TRAIN:], truth[TRAIN:])[0, 1] > 0.9


def test_a_training_row_is_not_its_own_neighbour():
    _, made, truth = fitted(lambda rows, random: pd.Series(random.normal(size=len(rows))))

    assert abs(np.corrcoef(made.nearest1[:TRAIN], truth[:TRAIN])[0, 1]) < 0.12


def test_ties_fall_alike_whichever_rows_are_asked_for():
    step, made, _ = fitted(lambda rows, _: rows.x0 + rows.x1)

    some = made.iloc[:TRAIN:-7]
    pd.testing.assert_frame_equal(step.transform(some.filter(like="x")), some, check_exact=True)
