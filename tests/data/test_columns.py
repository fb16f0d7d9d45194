import json

import numpy as np
import pandas as pd

from leadline.artifacts.tables import Schema, Tables
from leadline.data.digest import MAX_VOCABULARY, describe


def described(kind, train, test):
    dtype = {"number": "float64", "date": "datetime64[us]"}.get(kind, "str")
    rows = [pd.DataFrame({"x": pd.Series(values, dtype=dtype)}) for values in (train, test)]
    digest = describe(Tables(Schema([], [], None, {"x": kind}, {}), *rows, None, None, None))
    assert digest["rows"] == {"train": len(train), "test": len(test)}
    return json.loads(json.dumps(digest, allow_nan=False))["columns"]["x"]


def test_numbers_are_summarised_without_the_infinite():
    column = described("number", [1, 2, 3, np.inf, None], [1e308, -1e308])
    assert column["missing"] == {"train": 1, "test": 0}
    assert {"mean": 2, "median": 2, "max": 3, "infinite": 1}.items() <= column["train"].items()
    assert column["test"]["std"] == 1e308


def test_a_category_has_its_vocabulary_and_unseen_rows():
    column = described("category", ["NA", "b", "b", None], ["b", "new", "new"])
    assert list(column["vocabulary"].items()) == [("b", 2), ("NA", 1)]
    assert column["test"] == {"distinct": 2, "unseen": 2}


def test_the_vocabulary_is_capped():
    column = described("category", list(map(str, range(500))), ["1"])
    assert (len(column["vocabulary"]), column["train"]["distinct"]) == (MAX_VOCABULARY, 500)


def test_dates_have_a_range():
    column = described("date", ["2024-03-01", "2024-01-02"], [None])
    assert (column["train"]["min"], column["train"]["has_time"]) == ("2024-01-02 00:00:00", False)


def test_empty_and_constant_columns_are_told_apart():
    assert described("number", [None, None], [1])["kind"] == "empty"
    assert described("category", [None, None], [None])["kind"] == "empty"
    assert described("category", ["a", "a"], ["b"])["kind"] == "constant"
    # Whether the value is there may tell something.
    assert described("category", ["a", None], ["a"])["kind"] == "category"
