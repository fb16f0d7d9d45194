"""A table, and arguments for every registered step that suit it."""

import numpy as np
import pandas as pd


def table(rows=160, seed=0):
    random = np.random.default_rng(seed)
    made = pd.DataFrame(
        {
            "a": random.normal(size=rows),
            "b": random.integers(4, size=rows).astype(float),
            "code": [
                f"{c}/{n}"
                for c, n in zip(
                    random.choice(list("xyz"), rows), random.integers(9, size=rows), strict=True
                )
            ],
            "words": random.choice(["red fox", "blue fox", "red hen", "a"], rows),
            "when": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(900, size=rows), "D"),
        }
    )
    return made.mask(random.random(made.shape) < 0.1)


EXAMPLES = {
    "extract": {"column": "code", "pattern": "^(.)/", "into": "letter"},
    "split": {"column": "code", "separator": "/", "into": ["letter", "digit"]},
    "tfidf": {"column": "words", "components": 2},
    "compute": {"into": "ratio", "formula": "a / b"},
    "map": {"column": "b", "values": {"0": "none"}, "other": "some"},
    "merge_rare": {"columns": "code", "fewer_than": 6},
    "as_category": "b",
    "cross": ["b", "words"],
    "bins": {"column": "a", "quantiles": 3},
    "date_parts": "all dates",
    "index": "code",
    "one_hot": "all categories",
    "fill": {"columns": ["a", "words"], "by": "b"},
    "count": ["code", ["b", "words"]],
    "aggregate": {"columns": "a", "by": "words", "statistics": ["mean", "std"]},
    "link": {"keys": ["code", ["b", "when"]], "into": "group"},
    "target_encode": ["code", ["b", "words"]],
    "group_outcome": {"by": "code", "into": "mates"},
    "generate": {"top": 2},
    "select": ["w*", "a"],
    "drop": "when",
    "select_best": 1,
    "similarity": ["code", "words"],
    "items": {"column": "words", "separator": " "},
    "custom": {"use": "sklearn.preprocessing.TargetEncoder", "columns": "words", "labels": True},
    "select_by_gain": {"columns": ["a", "b"], "k": 1},
}
WITH_FILES = {
    "join": {"path": "data/raw/events.csv", "by": "code", "aggregates": {"amount": ["mean"]}},
    "neighbours": {"path": "data/raw/links.csv", "by": "id", "columns": "a"},
    "neighbour_outcome": {"path": "data/raw/links.csv", "by": "id"},
    "add_rows": "data/raw/extra.csv",
}
IN_TIME = {
    "lags": {"lags": [1, 2], "columns": ["y", "a"]},
    "rolling": {"windows": [3, "all"], "statistics": ["mean", "std"], "by": "words", "season": 2},
    "time_since": {},
    "leads": "holiday",
    "smooth": {"season": 2},
    "relative": {},
    "calendar": {"harmonics": 1},
    "timeline": {},
}


def add_group_size(rows):
    return rows.assign(size=rows.groupby("words")["words"].transform("size"))


def add_shop_mean(rows, history):
    return rows.assign(usual=history.mean(axis=1).groupby(rows.shop).transform("mean"))


class GroupSize:
    def fit(self, rows, labels):
        return self

    def transform(self, rows):
        return add_group_size(rows)
