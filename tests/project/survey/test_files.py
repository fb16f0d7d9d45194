import zipfile
from pathlib import Path

import numpy as np
import pytest

from leadline.core.errors import UserError
from leadline.project.survey import unpacking
from leadline.project.survey.survey import survey


@pytest.fixture
def parts(rows):
    train, test = rows[:400], rows[400:].drop(columns="y")
    return {
        "train": train,
        "features": train.drop(columns="y"),
        "labels": train[["id", "y"]][::-1],
        "test": test,
        "sample": test[["id"]].assign(y=0),
        "few": train[:50],
        "side": rows[["b"]].drop_duplicates().assign(size=[1, 2, 3]),
        "extra train": train[["id"]].assign(device=range(400)),
        "extra test": test[["id"]].assign(device=range(200)),
        "prose": 'The data: "a", b; and\nso on, and on.\n',
    }


LAYOUTS = [
    {"Train.csv": "train", "Test.csv": "test", "SampleSubmission.csv": "sample"}
    | {"VariableDefinitions.csv": "prose", "notes.txt": "prose"},
    {"train.csv": "train", "test.csv": "test", "gender_submission.csv": "sample"}
    | {"train_sample.csv": "few", "store.csv": "side"},
    {"train.tsv.gz": "train", "test.tsv": "test", "sample.csv.zip": "sample"},
    {"train.csv": "train", "train.csv.zip": "few", "test.csv": "test"},
    {"train/data.csv": "train", "test/data.csv": "test"},
    {"labeledTrainData.tsv": "train", "testData.tsv": "test"},
    {"train_with_labels.csv": "train", "test_without_labels.csv": "test"},
    {"X_train.csv": "features", "y_train.csv": "labels", "X_test.csv": "test"},
    {"train_values.csv": "features", "train_labels.csv": "labels", "test_values.csv": "test"}
    | {"submission_format.csv": "sample"},
    {"train_transaction.csv": "train", "test_transaction.csv": "test", "submit.csv": "sample"}
    | {"train_identity.csv": "extra train", "test_identity.csv": "extra test"},
    {"b.csv": "train", "a.csv": "test", "c.csv": "sample", "d.txt": "prose"},
    {"4910.csv": "features", "0bf8.csv": "labels", "702d.csv": "test", "99aa.csv": "sample"},
    {"训练集.csv": "train", "测试集.csv": "test"},
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: next(iter(layout)))
def test_files_are_found_whatever_they_are_called(survey_of, parts, layout):
    found = survey_of({name: parts[part] for name, part in layout.items()})
    paths = {part.replace("features", "train"): f"data/raw/{name}" for name, part in layout.items()}
    expected = {
        role: paths[role] for role in ("train", "test", "sample", "labels") if role in paths
    }
    assert found.data.given() == expected | {"id": "id", "target": "y", "task": "binary"}
    assert (found.train_rows, found.test_rows, found.class_count) == (400, 200, 2)


def test_files_that_cannot_be_told_apart_are_asked_for(survey_of, parts):
    files = {"train_a.csv": parts["train"], "train_b.csv": parts["few"], "test.csv": parts["test"]}
    with pytest.raises(UserError, match="--train and --test"):
        survey_of(files)
    assert survey_of(files, train="train_b.csv").train_rows == 50
    with pytest.raises(UserError, match=r"--train is 'train_bb\.csv'.*'train_b\.csv'"):
        survey_of(files, train="train_bb.csv")


def test_a_fault_names_the_users_own_file(survey_of, parts):
    with pytest.raises(UserError, match=r"download.train\.csv, line 3"):
        survey_of({"train.csv": "id,y\n1,0\n2,1,9\n3,1\n", "test.csv": parts["test"]})


def test_a_nameless_id_and_an_empty_target_in_test(survey_of, rows):
    rows = rows.rename(columns={"id": ""})
    sample = rows[400:][[""]].set_axis(["Id"], axis=1).assign(Probability=0.5)
    files = {"cs-training.csv": rows[:400], "cs-test.csv": rows[400:].assign(y=np.nan)}
    data = survey_of(files | {"sampleEntry.csv": sample}, "auc").data
    assert (data.id, data.target) == ("(column 1)", "y")


def test_an_id_that_the_sample_joins_from_two_columns(survey_of, parts):
    train, test = (
        parts[part].assign(id=lambda rows: rows["id"] // 3) for part in ("train", "test")
    )
    train["b"], test["b"] = np.resize(list("pqr"), 400), np.resize(list("pqr"), 200)
    sample = (test["id"].astype(str) + " x " + test["b"]).to_frame("unique_id").assign(y=0)
    files = {"train.csv": train, "test.csv": test, "ss.csv": sample}
    assert survey_of(files).data.id == ["id", "b"]


@pytest.mark.parametrize("has_sample", [False, True])
def test_tables_with_no_id(survey_of, parts, has_sample):
    files = {f"{part}.csv": parts[part].drop(columns="id") for part in ("train", "test")}
    sample = {"sample_submission.csv": parts["sample"].assign(id=range(1, 201))}
    assert "id" not in survey_of(files | (sample if has_sample else {})).data.given()


def pack(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_is_unpacked_without_its_folder_and_junk_files(tmp_path, parts):
    tables = {f"{part}.csv": parts[part].to_csv(index=False) for part in ("train", "test")}
    files = {"cup/data.zip": pack(tmp_path / "inner.zip", tables).read_bytes()}
    files |= {"cup/cat.png": "", "__MACOSX/cup/._data.zip": "", "cup/.git/config.txt": ""}
    found = survey(pack(tmp_path / "cup.zip", files), tmp_path / "workspace", "auc")
    kept = {file.relative_to(tmp_path / "workspace") for file in tmp_path.glob("work*/**/*.*")}
    assert kept == {Path(found.data.train), Path("data/raw/data/test.csv")}


@pytest.mark.parametrize("name", ["../out.csv", "a/../../out.csv", "..\\out.csv", "C:out.csv"])
def test_a_zip_that_writes_outside_its_folder_is_refused(tmp_path, name):
    archive = pack(tmp_path / "cup.zip", {"train.csv": "a", name: "a"})
    with pytest.raises(UserError, match="outside its folder"):
        survey(archive, tmp_path / "workspace", "auc")
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_DOWNLOAD_BYTES"])
def test_a_zip_past_a_limit_is_refused_unopened(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(unpacking, limit, 1)
    archive = pack(tmp_path / "cup.zip", {"train.csv": "abc", "test.csv": "abc"})
    with pytest.raises(UserError, match="limit"):
        survey(archive, tmp_path / "workspace", "auc")
    assert list(tmp_path.iterdir()) == [archive]


def test_a_cut_off_zip_is_named(tmp_path):
    (tmp_path / "cup.zip").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(UserError, match="Download it again"):
        survey(tmp_path / "cup.zip", tmp_path / "workspace", "auc")


KEY = "0123456789abcdef0123456789abcdef"
PRIVATE = {
    "kaggle.json": f'{{"username": "ann", "key": "{KEY}"}}',
    "copy of it.json": f'{{"username": "ann", "key": "{KEY}"}}',
    "accounts.json": f'[{{"id": 1, "token": "{KEY}"}}, {{"id": 2, "token": "{KEY}"}}]',
    "settings.json": '{"a": {"host": "x"}, "b": {"host": "y"}}',
    "config.yaml": "user: ann",
    "ann_accessKeys.csv": "Access key ID,Secret access key\nA,B\n",
    "export.csv": "site,user,password\na,ann,x\nb,ann,y\n",
    "vars.csv": f"name,value\nregion,eu\napi_key,{KEY}\n",
    "wandb.txt": KEY,
    "todo.txt": "Call the bank, and then the landlord\nAsk about the loan, or the rent\n" * 2,
    "diary.md": "Dear diary",
    "tax return.pdf": "%PDF-1.7",
    "setup/README.md": f"export API_TOKEN={KEY}",
    ".env": "A=1",
}


@pytest.mark.parametrize("is_zipped", [False, True])
def test_only_tables_and_descriptions_enter_the_workspace(tmp_path, parts, is_zipped):
    tables = {f"{part}.csv": parts[part].to_csv(index=False) for part in ("train", "side")}
    wanted = tables | {"README.md": "Predict y.", "data_description.txt": parts["prose"]}
    with_secret = {"test.csv": parts["test"].to_csv(index=False), ".kaggle/kaggle.json": KEY}
    files = wanted | PRIVATE | {"test.zip": pack(tmp_path / "t.zip", with_secret).read_bytes()}
    source = pack(tmp_path / "cup.zip", files)
    if not is_zipped:
        zipfile.ZipFile(source).extractall(source := tmp_path / "cup")

    found = survey(source, tmp_path / "workspace", "auc")

    raw = tmp_path / "workspace/data/raw"
    kept = {file.relative_to(raw).as_posix() for file in raw.rglob("*") if file.is_file()}
    assert kept == {*wanted, "test/test.csv"}
    assert KEY not in str(found.decisions)
    assert "description" not in str(found.side_tables)


def test_train_may_be_about_passwords(survey_of, rows):
    rows = rows.rename(columns={"b": "password"})
    found = survey_of({"train.csv": rows[:400], "test.csv": rows[400:].drop(columns="y")})
    assert "password" in found.columns


def test_the_main_table_is_the_twin_with_the_target(survey_of, parts):
    files = {"trainperf.csv": parts["train"], "testperf.csv": parts["test"]}
    files |= {"trainpeople.csv": parts["extra train"], "testpeople.csv": parts["extra test"]}
    data = survey_of(files | {"SampleSubmission.csv": parts["sample"]}).data
    assert (data.train, data.test) == ("data/raw/trainperf.csv", "data/raw/testperf.csv")
