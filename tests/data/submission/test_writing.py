import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leadline.core.errors import UserError
from leadline.data.reading.ids import ROW_NUMBER
from leadline.data.submission import writing
from leadline.data.submission.writing import check_sample, write_submission
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target

seeded = settings(
    derandomize=True, max_examples=60, suppress_health_check=list(HealthCheck), deadline=None
)
IDS = "id\n007\nNA"
BINARY = Target("y", "binary", ["N", "Y"])
STATUS = Target("Status", "multiclass", ["C", "CL", "D"])
AMOUNT = Scorer(Target("y", "regression"), "rmse")
SHARES = [[0.5, 0.25, 0.25], [0.1, 0.2, 0.7]]


def table(text):
    if not text:
        return pd.DataFrame()
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


@pytest.fixture
def written(tmp_path):
    def write(scorers, answers, sample, ids=IDS, whole_numbers=False, **options):
        if isinstance(scorers, Scorer):
            scorers, answers = [scorers], [answers]
        ids = table(ids) if isinstance(ids, str) else ids
        answers = [np.array(answer) for answer in answers]
        path = tmp_path / "submission.csv"
        write_submission(path, scorers, answers, ids, table(sample), whole_numbers, **options)
        return path.read_bytes().decode()

    return write


@pytest.mark.parametrize(
    ("scorer", "answer", "header", "lines"),
    [
        (Scorer(BINARY, "accuracy"), [0, 1], "ID,Y", ["NA,Y", "007,N"]),
        (Scorer(BINARY, "auc"), [[0.25], [1.0]], "key,Prediction", ["NA,1", "007,0.25"]),
        (Scorer(BINARY, "auc"), [[0.25], [1.0]], "id,N", ["NA,0", "007,0.75"]),
        (Scorer(BINARY, "logloss"), [[0.25], [0.5]], "id,y_Y,y_N", ["NA,0.5,0.5", "007,0.25,0.75"]),
        (Scorer(STATUS, "logloss"), SHARES, "id,D,CL,C", ["NA,0.7,0.2,0.1", "007,0.25,0.25,0.5"]),
        (
            Scorer(STATUS, "logloss"),
            SHARES,
            "id,Status_CL,Status_C,Status_D",
            ["NA,0.2,0.1,0.7", "007,0.25,0.5,0.25"],
        ),
        (
            Scorer(Target("Class", "binary", ["0.0", "1.0"]), "logloss"),
            [[0.25], [0.5]],
            "id,class_0,class_1",
            ["NA,0.5,0.5", "007,0.75,0.25"],
        ),
        (Scorer(STATUS, "map@2"), [[2, 0], [1, 2]], "id,Status", ["NA,CL D", "007,D C"]),
        (AMOUNT, [1 / 3, -0.0], "id,revenue", ["NA,0", "007,0.333333333"]),
    ],
)
def test_answers_follow_the_samples_header_and_order(written, scorer, answer, header, lines):
    filler = ",0.5" * header.count(",")
    sample = f"{header}\nNA{filler}\n007{filler}"
    assert written(scorer, answer, sample) == "\n".join([header, *lines, ""])


def test_whole_numbers_have_no_point_or_exponent(written):
    assert (
        written(AMOUNT, [-0.2, 1e12], "", whole_numbers=True) == "id,y\n007,0\nNA,1000000000000\n"
    )


def test_targets_find_their_columns_by_name(written):
    scorers = [Scorer(Target(name, "regression"), "rmse") for name in ("a", "b")]
    sample = "b_pred,id,a_pred\n0,007,0\n0,NA,0"
    assert written(scorers, [[1, 2], [3, 4]], sample) == "b_pred,id,a_pred\n3,007,1\n4,NA,2\n"


def test_a_class_that_train_lacks_gets_nothing(written):
    sample = "id,C,CL,D,E\n007,.25,.25,.25,.25\nNA,.25,.25,.25,.25"
    assert written(Scorer(STATUS, "logloss"), SHARES, sample).endswith("NA,0.1,0.2,0.7,0\n")


@pytest.mark.parametrize(
    ("ids", "sample", "expected"),
    [
        ("city,week\nsj,1\niq,1", "week,city,y\n1,iq,0\n1,sj,0", "week,city,y\n1,iq,6\n1,sj,5\n"),
        ("u,land\n1,KE\n1,TZ", "uid,y\n1 x TZ,0\n1 x KE,0", "uid,y\n1 x TZ,6\n1 x KE,5\n"),
        ("id\n1.0\n2.0", "id,y\n2,0\n1,0", "id,y\n2,6\n1,5\n"),
        (f"{ROW_NUMBER}\n1\n2", "ImageId,Label\n0,0\n1,0", "ImageId,Label\n0,5\n1,6\n"),
        (f"{ROW_NUMBER}\n1\n2", "", "id,y\n1,5\n2,6\n"),
        (IDS, "p,key\n0,NA\n0,007", "p,key\n6,NA\n5,007\n"),
        (IDS, "y\n0\n0", "y\n5\n6\n"),
        (IDS, "Id,out", "Id,out\n007,5\nNA,6\n"),
    ],
)
def test_ids_are_written_as_the_sample_has_them(written, ids, sample, expected):
    assert written(AMOUNT, [5, 6], sample, ids) == expected


def test_new_rows_take_only_the_format(written):
    for sample, lines in {
        "Id,P\n8,0\n9,0": "007,5\nNA,6",
        "Id,P\nNA,0\n007,0": "NA,6\n007,5",
    }.items():
        assert written(AMOUNT, [5, 6], sample, match_rows=False) == f"Id,P\n{lines}\n"


@seeded
@given(
    st.dictionaries(
        st.text('a0 ,"\né', min_size=1, max_size=5),
        st.floats(-1e30, 1e30, allow_subnormal=False),
        min_size=1,
    )
)
def test_any_id_and_value_read_back(written, monkeypatch, values):
    monkeypatch.setattr(writing, "CELLS_AT_ONCE", 6)
    text = written(AMOUNT, list(values.values()), "", pd.DataFrame({"id": list(values)}))
    found = {key: float(value) for key, value in list(csv.reader(io.StringIO(text)))[1:]}
    assert found == pytest.approx(values, rel=1e-8, abs=1e-290)


def test_a_failure_keeps_the_old_file(written, tmp_path):
    before = written(AMOUNT, [1, 2], "")
    with pytest.raises(UserError, match="not finite"):
        written(AMOUNT, [1, np.nan], "")
    assert [file.read_text() for file in tmp_path.iterdir()] == [before]


MANY = "id\n" + "\n".join(map(str, range(30)))


@pytest.mark.parametrize(
    ("scorer", "ids", "sample", "message"),
    [
        (AMOUNT, IDS, "id,y\n7,0\nNA,0", r"ids that test lacks \(1\), such as '7'"),
        (AMOUNT, IDS, "id,y\nNA,0\nNA,0", "'NA' more than once"),
        (AMOUNT, MANY + "\nlast", MANY.replace("\n", ",y\n") + ",0", "lacks .1., such as 'last'"),
        (AMOUNT, IDS, "id,a,b\n007,0,0\nNA,0,0", "does not match the target y"),
        (AMOUNT, "a,b\n1,2", "id,y\n7,0", "data.id is a, b"),
        (Scorer(STATUS, "logloss"), IDS, "id,Status\n007,C\nNA,C", "a probability for each class"),
        (Scorer(BINARY, "f1"), IDS, "id,N,Y\n007,0,0\nNA,0,0", "scores no probabilities"),
        (Scorer(AMOUNT.target, "rmsle"), IDS, "", "'y' is -2 in train's data row 3"),
        (Scorer(AMOUNT.target, "mape"), IDS, "", "'y' is 0 in train's data row 2"),
    ],
)
def test_what_cannot_be_submitted_is_refused_early(scorer, ids, sample, message):
    labels = pd.DataFrame({scorer.target.name: [1.0, 0.0, -2.0]})
    with pytest.raises(UserError, match=message):
        check_sample([scorer], table(ids), table(sample), labels)
