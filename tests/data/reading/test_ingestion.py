from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from leadline.artifacts.parquet import read_frame
from leadline.artifacts.tables import read_schema, read_tables, write_tables
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.data.reading.more_rows import (
    open_side_table,
    read_extra_rows,
    read_new_rows,
    read_side_table,
)
from leadline.pipeline.stages.ingest import main as run_stage

TRAIN = "id,x,w,y\n1,0.5,2,no\n2,1.5,1,yes\n"


def with_labels(labels):
    return "id,x,y\n" + "".join(f"{row},1,{label}\n" for row, label in enumerate(labels))


def test_the_schema_holds_what_both_tables_have(tables_of):
    tables = tables_of(
        ',id,a b,a_b,"[x]<,:""",casual,w,y\n0,007,1,2,p,5,2,no\n1,NA,3,4,q,6,1,yes\n',
        ',a_b,A B,"[x]<,:""",id,spare\n0,8,7,r,1e5,0\n',
        weight="w",
    )
    columns = {"id": "category", "a b": "number", "a_b": "number", '[x]<,:"': "category"}
    assert list(tables.schema.columns.items()) == list(columns.items())
    assert list(tables.train) == [*columns, "casual"]
    assert tables.test.iloc[0].tolist() == ["1e5", 7, 8, "r"]
    assert [*tables.train_ids["id"], *tables.test_ids["id"]] == ["007", "NA", "1e5"]
    assert tables.labels.to_dict("list") == {"y": [0, 1], "w": [2, 1]}


@pytest.mark.parametrize(
    ("labels", "classes", "codes"),
    [
        (["True", "False", "TRUE"], ["False", "True"], [1, 0, 1]),
        (["1", "-1"], ["-1", "1"], [1, 0]),
        (["10", "9", "9.0", "1"], ["1", "9", "10"], [2, 1, 1, 0]),
        (["1.0", "0.0"], ["0.0", "1.0"], [1, 0]),
        (["None", "NA", "Low"], ["Low", "NA", "None"], [2, 1, 0]),
        (["007", "7", "08"], ["007", "7", "08"], [0, 1, 2]),
    ],
)
def test_classes_are_spelled_as_train_spells_them(tables_of, labels, classes, codes):
    tables = tables_of(with_labels(labels), task="multiclass")
    assert tables.schema.targets[0].classes == classes
    assert list(tables.labels["y"]) == codes


def test_stated_classes_give_the_order(tables_of):
    order = ["low", "mid", "high"]
    tables = tables_of(with_labels(["high", "low"]), task="ordinal", classes=order)
    assert (tables.schema.targets[0].classes, list(tables.labels["y"])) == (order, [2, 0])


def test_a_file_of_labels_is_matched_by_id(tables_of):
    tables = tables_of(
        "city,week,x\nsj,1,5\nsj,2,6\niq,1,7\n",
        labels="City,week,y\niq,1,30\nsj,2.0,20\nsj,1,10\n",
        id=["city", "week"],
        task="regression",
    )
    assert list(tables.labels["y"]) == [10, 20, 30]


def test_ids_that_are_one_number_may_differ_as_text(tables_of):
    assert list(tables_of("id,x,y\n7,1,0\n07,2,1\n").train_ids["id"]) == ["7", "07"]


def test_rows_without_ids_are_numbered(tables_of):
    assert list(tables_of("x,y\n5,0\n6,1\n", "id,x\n9,5\n").train_ids["id"]) == ["1", "2"]
    assert tables_of("x,y\n5,0\n6,1\n", id=[]).test_ids.to_numpy().tolist() == [["1"], ["2"]]


@pytest.mark.parametrize(
    ("train", "settings", "message"),
    [
        (TRAIN, {"target": "yy"}, "data.target to 'yy'.*Did you mean 'y'"),
        (TRAIN, {"id": "idd"}, "data.id to 'idd'"),
        (TRAIN, {"id": "y"}, "names 'y' twice"),
        (TRAIN, {"columns": {"xx": "number"}}, "Did you mean 'x'"),
        (TRAIN, {"columns": {"y": "category"}}, "it is a target"),
        (TRAIN, {"classes": ["no", "Yes"]}, "'yes' for 'y' in data row 2"),
        (TRAIN, {"task": "regression"}, "'no' for 'y' in data rows 1, 2"),
        (TRAIN, {"id": [], "sample": "id,y\n2,no\n1,no\n"}, "Add `id: id`"),
        (TRAIN, {"test": "1,2\n3,4\n", "id": []}, "no column in common"),
        (TRAIN.replace(",2,no", ",-2,no"), {"weight": "w"}, "not positive in data row 1"),
        ("id,x,y\n", {}, "no rows"),
        ("id,y\n1,0\n2,1\n1,1\n", {}, r"id '1' more than once \(data rows 1, 3\)"),
        ("id,y\n1,0\n,1\n", {}, "no id in data row 2"),
        ("id,x\n1,0\n2,0\n3,0\n", {"labels": "id,y\n1,0\n2,1\n"}, "no label for data row 3"),
        (with_labels(["0", "", "1", " "]), {}, "no value for 'y' in data rows 2, 4"),
        (with_labels(["0", "NA", "1"]), {}, "'NA' for 'y' in data row 2"),
        (with_labels(["0", "NA"]), {"task": "regression"}, "no value for 'y' in data row 2"),
        (with_labels(["0", "inf"]), {"task": "regression"}, "finite"),
        (with_labels(["yes", "no", "Yes"]), {"task": "multiclass"}, "both 'yes' and 'Yes'"),
        (with_labels("aa"), {}, "nothing to learn"),
        (with_labels("abc"), {}, "3 classes: a, b, c"),
        (with_labels("abc"), {"task": "ordinal"}, "lowest to highest in data.classes"),
        (with_labels(range(1001)), {"task": "multiclass"}, "limit is 1,000 classes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named(tables_of, train, settings, message):
    with pytest.raises(UserError, match=message):
        tables_of(train, **settings)


@pytest.fixture
def plan():
    Path("train.csv").write_text("id,at,x,y\n1,2024-01-02,,no\n2,2024-01-03,b,yes\n")
    data = {"train": "train.csv", "test": "train.csv", "id": "id", "target": "y", "task": "binary"}
    return {"data": data}


def test_the_stage_writes_the_same_bytes_again(plan):
    def written():
        run_stage(plan)
        return {file: file.read_bytes() for file in Path("data").rglob("*.*")}

    assert written() == written()
    assert read_tables().train.dtypes.tolist() == ["float64", "datetime64[us]", "str"]
    assert read_frame(layout.SAMPLE).columns.empty


@pytest.fixture
def schema(tables_of):
    train = "id;at;x;code;w;y\n1;31/01/2024;0,5;3;2;no\n2;01/02/2024;1,5;4;1;yes\n"
    write_tables(tables_of(train, weight="w", columns={"code": "category"}))
    return read_schema()


def test_new_rows_are_read_as_train_was(schema):
    Path("new.csv").write_text("CODE;x;at;id\n3;1,250;03/04/2024;a7\n")
    rows, ids = read_new_rows(Path("new.csv"), schema)
    assert list(rows) == list(schema.columns)
    assert rows.iloc[0].tolist()[1:] == [pd.Timestamp("2024-04-03"), 1.25, "3"]
    assert ids.to_dict("list") == {"id": ["a7"]}


def test_new_rows_need_every_column(schema):
    Path("new.csv").write_text("id,at,x\n1,2024-01-01,2\n")
    with pytest.raises(UserError, match="no column 'code'"):
        read_new_rows(Path("new.csv"), schema)


def test_extra_rows_need_no_id_or_weight(schema):
    Path("extra.csv").write_text("at,x,code,Y\n2020-01-01,2,9,yes\n")
    rows, labels = read_extra_rows(Path("extra.csv"), schema)
    assert np.isnan(rows["id"][0])
    assert labels.to_dict("list") == {"y": [1], "w": [1]}


def test_a_side_table_takes_the_keys_types_and_the_date_order(schema):
    Path("side.csv").write_text("Code,since,size\n3.0,01/02/2020,10\n")
    assert read_side_table(Path("side.csv"), {"code": "category"}).to_dict("list") == {
        "code": ["3"],
        "since": [pd.Timestamp("2020-02-01")],
        "size": [10],
    }


@pytest.mark.parametrize("units", [",,kg,%", "-,UTC,[mg/dL],(n)", "text,date,°C,"])
def test_a_side_tables_row_of_units_is_left_out(schema, capsys, units):
    rows = "a,2020-01-01,1.5,3\nb,2020-01-02,2.5,4\n"
    Path("side.csv").write_text(f"site,on,size,share\n{units}\n{rows}", encoding="utf-8")
    table = open_side_table(Path("side.csv"), schema)
    assert table.to_dict("list") == {
        "site": ["a", "b"],
        "on": list(pd.date_range("2020", periods=2)),
        "size": [1.5, 2.5],
        "share": [3, 4],
    }
    assert "first row names units" in capsys.readouterr().err


@pytest.mark.parametrize("rows", ["7,M\n8,2\n9,3", "a,M\nb,L\nc,S", "a,refused\nb,2\nc,3"])
def test_a_first_row_of_data_is_not_taken_for_units(schema, rows):
    Path("side.csv").write_text(f"site,size\n{rows}\n")
    assert len(open_side_table(Path("side.csv"), schema)) == 3
