import numpy as np
import pandas as pd
import pytest

from leadline.features.relational.copies import find_copies


def table(seed, rows=400):
    random = np.random.default_rng(seed)
    made = pd.DataFrame(
        {
            "small": random.normal(size=rows),
            "wide": random.lognormal(3, 3, rows),
            "eighths": random.integers(800, size=rows) / 8,
            "stamp": 1.7e12 + random.integers(10**10, size=rows),
            "count": random.integers(3, size=rows) * 1.0,
            "kind": random.choice(list("ab"), rows),
        }
    )
    return made.mask(random.random(made.shape) < 0.02)


def with_numbers(convert):
    return lambda rows: rows.apply(
        lambda c: c if c.name == "kind" else c.map(convert).astype(float)
    )


COARSER = {
    "exact": lambda rows: rows,
    "float32": with_numbers(np.float32),
    "float32 as text": with_numbers(lambda x: str(np.float32(x))),
    "two places": lambda rows: rows.round(2),
    "halves up": with_numbers(lambda x: np.floor(x * 100 + 0.5) / 100),
    "four digits": with_numbers(lambda x: f"{x:.4g}"),
    "places by column": lambda rows: rows.round({"small": 4, "wide": 0, "eighths": 1}),
    "rounded, then float32": with_numbers(lambda x: np.float32(round(x, 2))),
}


@pytest.mark.parametrize("form", COARSER)
@pytest.mark.parametrize("coarse_side", ["file", "train"])
def test_copies_are_found_and_other_rows_are_not(form, coarse_side):
    train = table(0)
    rows = pd.concat([train[:100], table(1)], ignore_index=True)
    if coarse_side == "file":
        rows = COARSER[form](rows)
    else:
        train = COARSER[form](train)

    assert np.flatnonzero(find_copies(rows, train, list(train))).tolist() == list(range(100))


@pytest.mark.parametrize("form", ["float32", "two places", "four digits"])
def test_coarse_copies_are_found_among_precise_rows(form):
    train = table(0)
    rows = pd.concat([COARSER[form](train[:100]), table(1)], ignore_index=True)

    assert np.flatnonzero(find_copies(rows, train, list(train))).tolist() == list(range(100))


def test_a_row_that_differs_in_its_last_digit_is_no_copy():
    train = pd.DataFrame({"a": [1.5, 2.5, 7.0], "b": [0.1, 0.2, 3.1]})
    rows = pd.DataFrame({"a": [1.6, 2.5, 7.0], "b": [0.1, 0.3, 3.1]})

    assert find_copies(rows, train, ["a", "b"]).tolist() == [False, False, True]
