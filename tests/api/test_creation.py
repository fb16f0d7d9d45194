import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import leadline
from leadline.config.load import load_params
from leadline.data.reading.ingestion import ingest


@pytest.fixture
def rows():
    numbers = np.arange(120)
    return pd.DataFrame(
        {
            "plan": pd.Categorical(numbers % 3),
            "branch": (numbers % 7).astype(str),
            "visits": pd.array([None, *numbers[1:] % 5], dtype="Int64"),
            "wait": pd.to_timedelta(numbers % 9, "min"),
            "note": [1, "a", None] * 40,
            3: numbers % 4 / 2,
            "mood": pd.Categorical.from_codes(numbers % 3, ["sad", "fine", "glad"], ordered=True),
        },
        index=pd.Index(numbers * 7 % 120 + 500, name="customer"),
    )


def test_dataframes_keep_their_dtypes_and_index(tmp_path, monkeypatch, rows, capsys):
    before, copy = (Path.cwd(), dict(os.environ)), rows.copy()
    train, test = rows[:90], rows[90:].drop(columns="mood")

    workspace = leadline.init(tmp_path / "w", train=train, test=test, metric="qwk", preset="fast")

    assert (Path.cwd(), dict(os.environ)) == before
    assert rows.equals(copy)
    assert "Target: mood, ordinal (sad, fine, glad)" in capsys.readouterr().out
    monkeypatch.chdir(workspace.path)
    tables = ingest(load_params(Path("params.yaml")).data).tables
    assert list(tables.test_ids["customer"]) == list(map(str, test.index))
    assert list(tables.train) == ["customer", "plan", "branch", "visits", "wait", "note", "3"]
    assert tables.train.iloc[1].tolist() == [507, "1", "1", 1, 60, "a", 0.5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "mod"}, "`target` is 'mod', but train has no such column"),
        ({"metric": None}, "Give the competition's `metric`"),
        ({"date_oder": "day_first"}, "Did you mean 'date_order'"),
        ({"preset": "quick"}, "There is no preset 'quick'"),
        ({"test": np.zeros(3)}, "`test` must be a DataFrame or a file"),
        ({"source": "."}, "DataFrames go with `train`"),
        ({"columns": {"note": "date"}}, "columns={'note': 'category'}"),
    ],
)
def test_errors_name_arguments_and_leave_nothing(tmp_path, rows, options, message):
    given = {"train": rows, "test": rows.drop(columns="mood"), "metric": "accuracy"} | options
    with pytest.raises(leadline.UserError, match=message):
        leadline.init(tmp_path / "w", **given)
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_workspaces_place_is_refused_and_stays(tmp_path):
    (file := tmp_path / "train.csv").write_bytes(b"id,y\n")

    with pytest.raises(leadline.UserError, match="never overwrites"):
        leadline.init(file)

    assert file.read_bytes() == b"id,y\n"
