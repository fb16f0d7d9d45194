import json

import numpy as np
import pandas as pd
import pytest

from leadline.artifacts.tables import Schema, Tables
from leadline.data.audit.duplicates import find_duplicates
from leadline.data.audit.findings import run_audit
from leadline.metrics.target import Target
from leadline.validation.folds import Folds

ROWS, TRAIN = 900, 600
IN_TEST = np.arange(ROWS) >= TRAIN
TYPES = {"f": "number", "M": "date", "O": "category"}


def ordinary(seed=0, rows=ROWS):
    random = np.random.default_rng(seed)
    signal = random.normal(size=rows)
    return pd.DataFrame(
        {
            "id": np.arange(rows, dtype=float),
            "row": np.arange(rows) + 1000.0,
            "signal": signal,
            "year": random.integers(2000, 2020, rows).astype(float),
            "day": pd.Timestamp("2020") + pd.to_timedelta(random.integers(9000, size=rows), "h"),
            "name": [f"person {row}" for row in range(rows)],
            "ticket": random.integers(rows // 2, size=rows).astype(str),
            "empty": np.nan,
            "huge": random.choice([np.inf, 1e300, 0], rows),
            "y": (signal + random.normal(0, 0.5, rows) > 0).astype(float),
        }
    )


def audited(rows, classes=("a", "b"), only_in_train=(), folds=None):
    cut = len(rows) * TRAIN // ROWS
    train = rows.drop(columns="y")[:cut]
    test = rows.drop(columns=["y", *only_in_train])[cut:].reset_index(drop=True)
    target = Target("y", "multiclass" if classes else "regression", list(classes))
    schema = Schema(["id"], [target], None, {n: TYPES[test[n].dtype.kind] for n in test}, {})
    tables = Tables(schema, train, test, None, None, rows[["y"]][:cut])
    return run_audit(tables, folds or Folds(np.arange(cut)[None] % 5), find_duplicates(tables))


def findings(*arguments, **options):
    found = audited(*arguments, **options).findings
    return {finding["check"]: finding for finding in json.loads(json.dumps(found))}


@pytest.mark.parametrize("rows", [30, 90, 900])
@pytest.mark.parametrize("seed", range(6))
def test_a_random_split_raises_no_alarm(seed, rows):
    assert findings(ordinary(seed, rows)) == {}


def test_columns_that_give_classes_away():
    rows = ordinary()
    rows["refund"] = np.where(rows["y"] == 1, rows["signal"], np.nan)
    rows["status"] = rows["y"].map({0: "open", 1: "closed"})
    rows["score"] = rows["y"] + np.random.default_rng(1).random(ROWS)
    assert findings(rows)["leak"]["columns"] == ["refund", "status", "score"]


def test_a_column_that_gives_an_amount_away():
    rows = ordinary()
    rows["y"] = rows["signal"] + np.random.default_rng(1).normal(0, 0.4, ROWS)
    assert findings(rows.assign(tax=np.exp(rows["y"])), classes=())["leak"]["columns"] == ["tax"]


def test_duplicates_are_counted_exactly():
    rows = ordinary()
    same = rows.columns.drop(["id", "row"])
    for copy, original in {1: 0, 2: 0, 4: 3, 700: 5}.items():
        rows.loc[copy, same] = rows.loc[original, same]
    rows.loc[4, "y"] = 1 - rows.loc[3, "y"]
    assert findings(rows)["duplicates"]["message"] == (
        "Train has 3 duplicate rows, 1 with another label. Test has 1 row that train has too."
    )


def test_copies_do_not_make_noise_look_like_a_leak():
    rows = ordinary()
    same = rows.columns.drop(["id", "row"])
    rows[same] = rows[same].iloc[np.arange(ROWS) // 30].to_numpy()
    assert "leak" not in findings(rows.astype(ordinary().dtypes))


def test_a_shift_names_its_column():
    rows = ordinary().assign(drifted=np.random.default_rng(1).normal(size=ROWS) + 1.5 * IN_TEST)
    assert findings(rows)["shift"]["columns"] == ["drifted"]


def test_the_adversarial_auc_is_given_whenever_there_are_enough_rows():
    assert audited(ordinary()).adversarial_auc == pytest.approx(0.5, abs=0.1)
    assert audited(ordinary(rows=30)).adversarial_auc is None


def test_the_future_is_reported_once_with_advice():
    rows = ordinary().assign(day=pd.date_range("2020", periods=ROWS))
    found = findings(rows)
    assert list(found) == ["future"]
    assert "set validation.scheme to time" in found["future"]["message"]
    forward = Folds(np.arange(TRAIN)[None] // 200, times=np.arange(TRAIN))
    assert "to match" in findings(rows, folds=forward)["future"]["message"]


def test_unseen_groups_are_reported_with_advice():
    patients = np.random.default_rng(1).permutation(ROWS // 6).repeat(6)
    rows = ordinary().assign(patient=patients.astype(str))
    assert "set validation.scheme to group" in findings(rows)["groups"]["message"]
    found = findings(rows, folds=Folds(patients[None, :TRAIN] % 5))["groups"]
    assert (found["columns"], "to match" in found["message"]) == (["patient"], True)


def test_rare_classes_and_columns_only_in_train():
    rows = ordinary()
    rows.loc[:1, "y"] = 2
    found = findings(rows, classes="abc", only_in_train=["year"])
    assert "'c' (2 rows)" in found["rare_class"]["message"]
    assert found["only_in_train"]["columns"] == ["year"]
