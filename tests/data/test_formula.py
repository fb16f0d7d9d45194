import numpy as np
import pandas as pd
import pytest

from leadline.core.errors import UserError
from leadline.data.formula import calculate

ROWS = pd.DataFrame({"x": [1.234, 1000.0], "kind": ["a", "b"]})


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("round(x, 2)", [1.23, 1000]),
        ("round(x)", [1, 1000]),
        ("log(x, 10)", np.log10(ROWS["x"])),
        ("log(x)", np.log(ROWS["x"])),
        ("max(x, 2, 3)", [3, 1000]),
        ("kind not in ['a']", [0, 1]),
        (" + ".join(["x"] * 200), ROWS["x"] * 200),
    ],
    ids=lambda value: str(value)[:20],
)
def test_values(formula, values):
    np.testing.assert_allclose(calculate(formula, ROWS), values)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("sqrt(x, x)", "does not take 2 arguments"),
        ("round(x, x)", "one whole number"),
        ("where(x, 1, 2)", "a if condition else b"),
        ("(x > 1) & (x < 2)", " and "),
        (" + ".join(["x"] * 600), "formulas of up to 200"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_told_with_its_fix(formula, advice):
    with pytest.raises(UserError, match=advice):
        calculate(formula, ROWS)


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("day > '2024-02-01'", [0, 0, 1, 0]),
        ("'2024-02-01' < day", [0, 0, 1, 0]),
        ("'2024-02-01' >= day", [1, 1, 0, 0]),
        ("'2024-02-01' == day", [0, 1, 0, 0]),
        ("'2024-02-01' <= day < '2024-03-01'", [0, 1, 0, 0]),
        ("day < due", [1, 0, 0, 0]),
    ],
)
def test_a_date_in_quotes_compares_on_either_side(formula, values):
    days = pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01", None])
    rows = pd.DataFrame({"day": days, "due": days[1]})
    assert calculate(formula, rows).tolist() == values
