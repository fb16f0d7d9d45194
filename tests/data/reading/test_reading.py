import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leadline.core.errors import UserError
from leadline.data.reading import archives, header
from leadline.data.reading.formats import read_cells, text_frame

CLEAN = 'id,city,note\n007,Zürich,"a, b"\n1e5,NA,\n12345678901234567890,Köln,"say ""hi"""\n'
CELLS = {
    "id": ["007", "1e5", "12345678901234567890"],
    "city": ["Zürich", "NA", "Köln"],
    "note": ["a, b", "", 'say "hi"'],
}


def read(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return text_frame(read_cells(Path(name))).to_dict("list")


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def feather(frame):
    frame.to_feather(content := io.BytesIO())
    return content.getvalue()


FRAME = pd.DataFrame(CELLS)
ROWS = list(csv.reader(io.StringIO(CLEAN)))
SAVED = {
    "clean": CLEAN,
    "semicolons": saved(ROWS, delimiter=";"),
    "tabs": saved(ROWS, delimiter="\t"),
    "bars": saved(ROWS, delimiter="|"),
    "all quoted": saved(ROWS, quoting=csv.QUOTE_ALL),
    "space before quotes": saved(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "BOM and quotes": saved(ROWS, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "UTF-16": saved(ROWS, delimiter="\t").encode("utf-16"),
    "title": "Report\n\n" + CLEAN,
    "padded title": "Report,,\r\n,,\r\n" + CLEAN,
    "title with a comma": "Sales, 2024\n" + saved(ROWS, delimiter=";"),
    "separator line": "sep=;\n" + saved(ROWS, delimiter=";"),
    "empty rows": CLEAN.replace("\n1e5", "\n\n,,\n   \n1e5") + ",,\n\n",
    "spaces in names": CLEAN.replace("id,city", " id , city "),
    "separator after every row": CLEAN.replace("\n", ",\n"),
    "separator after the header": CLEAN.replace("\n", ",\n", 1),
    "separator after data rows": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(**{"in/table.csv": CLEAN, "__MACOSX/._table.csv": "x"}),
    "parquet": pd.DataFrame(CELLS).to_parquet(),
    "feather": feather(FRAME),
    "JSON Lines": FRAME.to_json(orient="records", lines=True),
    "JSON in UTF-16": FRAME.to_json(orient="records").encode("utf-16"),
    "JSON records": FRAME.to_json(orient="records", indent=2),
    "JSON split": FRAME.to_json(orient="split"),
    "JSON table": FRAME.to_json(orient="table", index=False),
    "JSON rows": json.dumps(ROWS),
    "JSON lists": json.dumps(CELLS),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "separators after one row": CLEAN.replace("NA,\n", "NA,,,\n"),
    "workbook": workbook(data=[["Report"], [], *ROWS]),
    "zipped workbook": zipped(table=workbook(data=ROWS)),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_cells_as_typed(way):
    assert read(SAVED[way]) == CELLS


cell = st.text("ab1 ,;|\t\n\"'é", max_size=6).map(lambda inner: f"x{inner}x")


@settings(
    derandomize=True, max_examples=150, suppress_health_check=list(HealthCheck), deadline=None
)
@given(st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_text_survives(rows, separator):
    found = read(saved([("a", "b", "c"), *rows], delimiter=separator))
    assert list(zip(*found.values(), strict=True)) == rows


def test_a_single_column_and_a_header_alone():
    assert read("id\n1\n2") == {"id": ["1", "2"]}
    assert read("id,y") == {"id": [], "y": []}


def test_a_single_column_of_labels_may_have_no_header():
    Path("table.csv").write_text("cat\ndog\ncat\n")
    assert read_cells(Path("table.csv"), has_header=None).rows == 3


def test_a_saved_index_does_not_hide_the_header():
    assert read(",x\n0,5\n1,6\n") == {"(column 1)": ["0", "1"], "x": ["5", "6"]}
    assert read(",x\nann,a\nbob,b\n") == {"(column 1)": ["ann", "bob"], "x": ["a", "b"]}


def test_notes_above_a_narrow_table_are_passed_over():
    assert read("Exported,today\nBy,me\n\nid,y\n1,a\n2,b\n") == {"id": ["1", "2"], "y": ["a", "b"]}
    assert read("id,y\nann,a\n\nbob,b\ncy,c\n")["id"] == ["ann", "bob", "cy"]


def test_a_file_with_tabs_need_not_close_its_quotes():
    assert read('id\tx\n1\t"Hi\n2\tb\n')["x"] == ['"Hi', "b"]


def test_a_row_of_several_lines_may_have_a_separator_too_many():
    assert read('id,x\n1,a\n2,"b\nc",\n') == {"id": ["1", "2"], "x": ["a", "b\nc"]}


def test_a_letter_far_into_a_file_is_read():
    assert read("id,c\n" + "1,plain\n" * 150_000 + "2,é\n")["c"][-1] == "é"


def test_typed_cells_are_spelled_as_a_csv_would():
    frame = pd.DataFrame(
        {
            "big": [12345678901.0, None],
            "truth": [True, False],
            "at": pd.to_datetime(["2024-01-02 03:04:05", None]),
            "kind": pd.Categorical(["a", "b"]),
        },
        index=pd.RangeIndex(1, 3, name="id"),
    )
    assert read(frame.to_parquet()) == {
        "id": ["1", "2"],
        "big": ["12345678901", ""],
        "truth": ["True", "False"],
        "at": ["2024-01-02 03:04:05", ""],
        "kind": ["a", "b"],
    }
    rows = [["n", "day"], [3, datetime.date(2024, 1, 2)], [0.5, None]]
    assert read(workbook(data=rows)) == {"n": ["3", "0.5"], "day": ["2024-01-02", ""]}


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_json_keyed_by_row(orient):
    assert read(FRAME.to_json(orient=orient)) == {"(column 1)": ["0", "1", "2"]} | CELLS


def test_nested_cells_become_columns_and_lists():
    rows = [{"id": 2**62 + 1, "at": {"x": 1.5}, "tags": ["a", "b"]}, {"id": 1, "tags": []}]
    cells = {"id": [str(2**62 + 1), "1"], "at.x": ["1.5", ""], "tags": ["a|b", ""]}
    assert read(json.dumps(rows)) == cells
    assert read(pd.DataFrame(rows).to_parquet()) == cells
    deep = [{"genres": [{"name": "a"}, {"name": "b"}]}]
    assert read(pd.DataFrame(deep).to_parquet()) == read(json.dumps(deep))
    typed = pd.DataFrame({"v": [[0.5, 1.5]], "took": pd.to_timedelta(["90s"])})
    assert read(typed.to_parquet()) == {"v.0": ["0.5"], "v.1": ["1.5"], "took": ["90"]}


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "Köln"),
        ("cp1251", "Москва"),
        ("gbk", "北京"),
        ("utf-16-le", "Oslo"),
        ("utf-32", "Köln"),
    ],
)
def test_another_encoding_is_asked_for_and_read(encoding, word):
    with pytest.raises(UserError, match=r"data\.encoding"):
        read(f"id,city\n1,{word}\n".encode(encoding))
    assert text_frame(read_cells(Path("table.csv"), encoding))["city"][0] == word


@pytest.mark.parametrize(
    ("word", "saved_as", "stated", "advice"),
    [
        ("Köln", "utf-8", "cp1252", "but UTF-8"),
        ("北京上海广州", "utf-8", "gbk", "but UTF-8"),
        ("Oslo", "utf-16-le", "utf-16", "utf-16-le"),
    ],
)
def test_a_wrong_encoding_garbles_nothing(word, saved_as, stated, advice):
    Path("table.csv").write_bytes(f"id,city\n1,{word}\n".encode(saved_as))
    with pytest.raises(UserError, match=advice):
        read_cells(Path("table.csv"), stated)
    Path("table.csv").write_bytes(f"id,city\n1,{word}\n".encode("utf-8-sig"))
    assert text_frame(read_cells(Path("table.csv"), stated))["city"][0] == word


@pytest.mark.parametrize(
    ("text", "has_header"),
    [
        ("0.5,3,1\n0.7,2,0\n0.1,4,1\n", False),
        ("  0.5   3 1\n 10.7   2 0 \n  0.1   4 1\n", False),
        ("39,clerk,?,yes\n50,cook,2,no\n38,clerk,4,no\n", False),
        ("ab12,0\ncd34,0\nef56,0\n", False),
        ("2024-01-01,7\n2024-01-02,5\n", False),
        ("e,x,s\np,b,s\ne,x,y\n", False),
        ("0,1,2\n0.5,3,1\n0.7,2,0\n", True),
        ("land,2019,2020\nChad,3,1\nPeru,2,0\n", True),
        ("id,1,2\nk7,0.5,0.5\nk9,0.5,0.5\n", True),
        ("text,label\nhello,ham\nbuy,spam\n", True),
        ("x,y\n1,2\n3,4\n", True),
    ],
)
def test_the_rows_show_whether_there_is_a_header(text, has_header):
    Path("table.csv").write_text(text)
    cells = read_cells(Path("table.csv"), has_header=None)
    assert (cells.has_header, cells.rows) == (has_header, text.count("\n") - has_header)
    assert len(cells.columns) > 1


REFUSED = {
    "not valid JSON.*line 2": '{"a": 1}\n{"a": \'x\'}',
    "not valid JSON.*line 1": '// Export\n[{"a": 1, "b": 2}]',
    "is empty": "",
    "2 columns named 'a'": "a,a\n1,2\n",
    "line 3 has 3 of the header's 2": "a,b\n1,2\n3,4,5\n6,7\n",
    "line 4 has 1 of the header's 2": "a,b\n1,2\n3,4\n5",
    "line 2 opens a quote": 'a,b\n1,"x\n2,y\n3,z\n',
    "line 3 opens a quote": 'a,b\n0,w\n1,"x\n2,"y\n3,z\n',
    "marked 'Total'": "id,x\n1,2\n2,3\nTotal,5\n",
    "repeats its header in data row 2": "a,b\n1,2\na,b\n3,4\n",
    "line 4 opens a quote": 'a,b\n0,w\n0,w\n"1,x\n2,y\n',
    "web page": "<!DOCTYPE html><p>Sign in, please",
    "git lfs pull": "version https://git-lfs.github.com/spec/v1\n",
    "Save it as CSV, parquet": "%PDF-1.7",
    "not UTF-8 text.*Z": CLEAN.encode("cp1252"),
    "data.encoding": b"a,b\n" + b"1,plain\n" * 150_000 + b"2,\xe9\n",
    "holds 2 files": zipped(a="x", b="y"),
    "cannot be unpacked": gzip.compress(CLEAN.encode())[:-12],
    "another archive": gzip.compress(gzip.compress(CLEAN.encode())),
    "as parquet": SAVED["parquet"][:-20],
    "not a number, a date, text or a list": pd.DataFrame({"a": [b"\xff"]}).to_parquet(),
    "several sheets": workbook(train=ROWS, test=ROWS),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_faulty_file_is_refused_with_its_cause(message):
    with pytest.raises(UserError, match=f"table.csv.*{message}"):
        read(REFUSED[message])


def test_a_missing_file_names_the_nearest():
    Path("train.csv").touch()
    with pytest.raises(UserError, match=r"Did you mean 'train\.csv'"):
        read_cells(Path("trian.csv"))


@pytest.mark.parametrize("way", ["gzip", "zip"])
def test_an_archive_past_the_limit_is_refused(way, monkeypatch):
    monkeypatch.setattr(archives, "MAX_TABLE_BYTES", 50)
    with pytest.raises(UserError, match="limit"):
        read(SAVED[way])


def test_too_many_columns_are_refused():
    with pytest.raises(UserError, match="limit is 20,000"):
        read(",".join(f"c{n}" for n in range(header.MAX_COLUMNS + 1)))
