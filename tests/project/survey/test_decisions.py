import numpy as np
import pandas as pd
import pytest

from leadline.config.validation import Validation
from leadline.core.errors import UserError


@pytest.mark.parametrize(
    ("metric", "labels", "sample", "task"),
    [
        ("auc", [0, 1], {"Y": 0}, "binary"),
        ("accuracy", [1, 2, 3], None, "multiclass"),
        ("qwk", [3, 4, 5], None, "ordinal"),
        ("map@3", list("wxyz"), {"y": "w x y"}, "multiclass"),
        ("logloss", ["C", "CL", "D"], {"y_C": 0.3, "y_CL": 0.3, "y_D": 0.4}, "multiclass"),
        ("rmse", [1, 2, 3], {"Prediction": 0.5}, "regression"),
    ],
)
def test_the_task_follows_the_metric_and_labels(surveyed, rows, metric, labels, sample, task):
    data = surveyed(rows.assign(y=np.resize(labels, 600)), metric, sample=sample).data
    assert (data.target, data.task) == ("y", task)


def test_the_sample_picks_the_targets(surveyed, rows):
    rows = rows.assign(z=rows["a"] * 2, casual=1)
    found = surveyed(rows, "rmse", ["y", "z", "casual"], {"y": 0.5, "z": 0.5})
    assert found.data.target == ["y", "z"]
    assert "Left out, as only train has them: casual" in found.decisions


def test_class_columns_pick_the_target(surveyed, rows):
    rows = rows.rename(columns={"y": "subtype"}).assign(outcome_kind=np.resize(["in", "out"], 600))
    found = surveyed(rows, "logloss", ["subtype", "outcome_kind"], {"in": 1, "out": 0})
    assert found.data.target == "outcome_kind"


def test_an_unclear_target_is_asked_for(surveyed, rows):
    given = rows.rename(columns={"y": "won"}).assign(lost=1 - rows["y"]), "auc", ["won", "lost"]
    with pytest.raises(UserError, match=r"won, lost.*--target"):
        surveyed(*given)
    assert surveyed(*given, target=["WON"]).data.target == "won"


def test_a_negation_is_the_negative_class(surveyed, rows):
    rows["y"] = rows["y"].map({0: "Not_Canceled", 1: "Canceled"})
    assert surveyed(rows, "auc").data.classes == ["Not_Canceled", "Canceled"]


@pytest.mark.parametrize(
    ("metric", "labels", "options", "message"),
    [
        ("acuracy", [0, 1], {}, "Did you mean 'accuracy'"),
        ("auc", np.linspace(0, 1, 50), {}, "--metric such as rmse"),
        ("f1", [0, 1, 2], {}, "f1_macro"),
        ("rmse", [0, 1], {"task": "binary"}, "--task is binary"),
        ("rmsle", [-1, 1], {}, "no value below 0"),
        ("qwk", ["low", "mid", "high"], {}, "--classes"),
        ("auc", [0, 1], {"id": ["idd"]}, "--id is 'idd'"),
        ("auc", [0, 1], {"id": ["b"]}, "more than once"),
        ("auc", [0, 1], {"decimal": "coma"}, "Did you mean 'comma'"),
    ],
)
def test_what_cannot_work_is_refused(surveyed, rows, metric, labels, options, message):
    with pytest.raises(UserError, match=message):
        surveyed(rows.assign(y=np.resize(labels, 600)), metric, **options)


@pytest.mark.parametrize(
    ("metric", "scale", "shown", "expected"),
    [("mae", 1, 0, True), ("mae", 1, 0.5, False), ("rmse", 1, 0, False), ("rmse", 500, 0, True)],
)
def test_whole_numbers(surveyed, rows, metric, scale, shown, expected):
    found = surveyed(rows.assign(y=rows["y"] * scale), metric, sample={"y": shown})
    assert found.whole_numbers is expected


@pytest.mark.parametrize("seed", range(3))
def test_codes_are_told_from_counts_and_years(surveyed, seed):
    random, size = np.random.default_rng(seed), 6000
    role = (random.zipf(1.3, size) - 1) % 80
    rows = pd.DataFrame(
        {
            "id": range(size),
            "role": random.choice(np.arange(117_000, 119_000), 80, replace=False)[role],
            "store_id": random.integers(40, size=size),
            "visits": random.poisson(3, size),
            "built": random.choice(range(1900, 2020), size, p=random.dirichlet(np.ones(120))),
            "steps": random.poisson(8000, size),
            "rent": random.choice(range(3000, 9000, 100), size, p=random.dirichlet(np.ones(60))),
            "age_group": random.integers(6, size=size),
        }
    )
    effect = random.normal(size=80)[role] + (rows["visits"] + rows["rent"] / 1000) / 3
    found = surveyed(rows.assign(y=effect + random.normal(size=size)), "rmse")
    assert found.data.columns == {"role": "category", "store_id": "category"}
    assert found.levels["store_id"] == 40
    assert found.validation == {"scheme": "plain"}


def test_a_count_with_the_name_of_a_code_stays_a_number(surveyed):
    random, size = np.random.default_rng(0), 4000
    rows = pd.DataFrame(
        {
            "id": range(size),
            "lines_of_code": random.lognormal(3, 1, size).round(),
            "store_id": random.integers(60, size=size),
            "product_code": random.geometric(0.05, size),
        }
    )
    effect = np.log1p(rows.lines_of_code) + rows.store_id / 20  # The stores are numbered by size.
    effect += random.normal(size=1000)[rows.product_code]

    found = surveyed(rows.assign(y=effect + random.normal(size=size)), "rmse")

    assert found.data.columns == {"store_id": "category", "product_code": "category"}


def test_text_and_compound_codes(surveyed, rows):
    random = np.random.default_rng(0)
    rows["id"] = [f"{row // 2:04}_{row % 2:02}" for row in range(600)]
    rows["cabin"] = [f"{'ABC'[row % 3]}/{row}/P" for row in range(600)]
    rows["review"] = [" ".join(random.choice(["so", "very", "good", "bad"], 8)) for _ in range(600)]
    rows["level"] = random.choice(["has a college degree", "left school at sixteen"], 600)
    rows["token"] = [f"user_{row}" for row in range(600)]
    found = surveyed(rows)
    assert found.data.columns == {"review": "text"}
    assert found.codes == {"id": ("_", 2), "cabin": ("/", 3)}


def test_unparsable_cells_are_settled_and_said(surveyed, rows):
    rows = rows.astype({"a": object}).assign(rooms=np.resize(list("1234"), 600))
    rows.loc[7, ["a", "rooms"]] = "ask", "5+"
    found = surveyed(rows)
    assert found.data.columns == {"a": "number", "rooms": "category"}
    assert any("'ask'" in line for line in found.decisions)


DAYS, HOURS = pd.date_range("2020", periods=600), pd.date_range("2020", periods=600, freq="6h")
SHUFFLED = np.random.default_rng(0).permutation(600)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"at": DAYS[SHUFFLED], "shop": SHUFFLED % 50}, {"scheme": "stratified"}),
        ({"at": HOURS[SHUFFLED], "serial": range(600)}, {"scheme": "stratified"}),
        ({"at": DAYS}, {"scheme": "time", "column": "at", "horizon": 200}),
        ({"week": np.arange(600) // 9}, {"scheme": "time", "column": "week", "horizon": 22}),
        (
            {"at": DAYS + pd.to_timedelta(np.resize([0, 3000], 600), "D"), "b": ["p", "q"] * 300},
            {"scheme": "time", "column": "at", "within": "b", "horizon": 100},
        ),
        (
            {"at": HOURS[np.argsort(np.arange(600) // 4 % 3, kind="stable")]},
            {"scheme": "time", "column": "at"},
        ),
        (
            {"patient": [f"p{row // 10}" for row in range(600)], "visit": np.arange(600) // 2},
            {"scheme": "stratified_group", "column": "patient"},
        ),
        (
            {"seat": [f"{row // 4:04}_{row % 4:02}" for row in range(600)]},
            {"scheme": "stratified_group", "column": "seat", "pattern": "^[^_]+"},
        ),
        ({"seat": [f"{row // 4:04}_{row % 4:02}" for row in SHUFFLED]}, {"scheme": "stratified"}),
    ],
)
def test_validation_mirrors_the_split(surveyed, rows, columns, expected):
    found = surveyed(rows.assign(**columns)).validation
    # The rest describe a panel, and are tested with forecasting.
    keys = ("scheme", "column", "within", "pattern", "horizon")
    assert {k: v for k, v in Validation(**found).given().items() if k in keys} == expected
