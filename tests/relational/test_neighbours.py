import numpy as np
import pandas as pd
import pytest

NAN = np.nan
# A path 0-1-2-3, with one link given twice, one from a row to itself, and one to a stranger.
LINKS = pd.DataFrame({"a": [0, 1, 1, 2, 2, 3], "b": [1, 0, 2, 3, 2, 9]})
ARGUMENTS = {"path": "links.csv", "by": "id"}


def test_neighbours_are_averaged_and_their_texts_strung_together(fit):
    rows = pd.DataFrame({"id": np.arange(5.0), "x": [1, 2, 4, NAN, 7], "words": list("abcde")})

    made = fit({"neighbours": ARGUMENTS | {"columns": ["x", "words"]}}, rows, links=LINKS)

    assert made.neighbours.tolist() == [1, 2, 2, 2, 0]
    assert made.x_neighbours.tolist() == pytest.approx([2, 2.5, 2, 4, NAN], nan_ok=True)
    assert made.x_second_neighbours.tolist() == pytest.approx([4, NAN, 1, 2, NAN], nan_ok=True)
    assert [sorted(text.split()) for text in made.words_neighbours] == [
        *(["b"], ["a", "c"], ["b", "d"], ["c"], [])
    ]


def test_only_other_training_rows_lend_their_labels(fit):
    random = np.random.default_rng(0)
    rows, labels = pd.DataFrame({"id": np.arange(30.0)}), random.integers(2, size=20)
    links = pd.DataFrame(random.integers(30, size=(80, 2)), columns=["a", "b"])
    step = {"neighbour_outcome": ARGUMENTS}

    made = fit(step, rows, labels, links=links)

    for row in range(30):
        mates = {*links.b[links.a == row], *links.a[links.b == row]} - {row}
        known = pd.Series([labels[mate] for mate in mates if mate < 20], dtype=float)
        assert made.neighbours_target[row] == pytest.approx(known.mean(), nan_ok=True)
    for row in range(5):
        flipped = fit(step, rows, np.where(np.arange(20) == row, 1 - labels, labels))
        pd.testing.assert_series_equal(made.loc[row], flipped.loc[row])


def test_in_time_later_rows_and_later_links_are_unknown(fit):
    rows = pd.DataFrame({"id": np.arange(4.0), "day": np.arange(4.0), "x": [1.0, 2, 4, 8]})
    links = pd.DataFrame({"a": [0, 1, 0, 3], "b": [1, 2, 2, 1], "day": [0, 0, 5, 0]})
    in_time = {"column": "day", "horizon": 1}

    features = fit(
        {"neighbours": ARGUMENTS | {"columns": "x"}}, rows, [1, 0, 1], in_time, links=links
    )
    outcomes = fit({"neighbour_outcome": ARGUMENTS}, rows, [1, 0, 1], in_time)

    assert features.x_neighbours.tolist() == pytest.approx([NAN, 1, 2, 2], nan_ok=True)
    assert outcomes.neighbours_target.tolist() == pytest.approx([NAN, 1, 0, 0], nan_ok=True)
