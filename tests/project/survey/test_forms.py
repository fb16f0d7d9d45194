"""From a download to a submission, with each row's own labels as the prediction."""

import numpy as np
import pandas as pd
import pytest

from leadline.data.reading.ingestion import ingest
from leadline.data.reading.more_rows import read_extra_rows, read_new_rows
from leadline.data.submission.writing import write_submission
from leadline.metrics.scorer import Rule, Scorer

TRAIN_ROWS, TEST_ID = 400, 1000


@pytest.fixture
def submitted(survey_of, tmp_path, monkeypatch):
    """Survey, then ingest by the settings alone. Test's rows are copies of train's first 200."""

    def run(files, metric, new_ids=None, **options):
        found = survey_of(files, metric, **options)
        monkeypatch.chdir(tmp_path / "workspace")
        ingested = ingest(found.data)
        tables = ingested.tables
        scorers = [Scorer(target, found.metric) for target in tables.schema.targets]
        ids = tables.test_ids if new_ids is None else pd.DataFrame({"id": new_ids})
        predictions = [perfect(s.target, tables.labels[: len(ids)]) for s in scorers]
        answers = [s.answer(each, Rule()) for s, each in zip(scorers, predictions, strict=True)]
        path, both = tmp_path / "out.csv", np.hstack(predictions)
        write_submission(path, scorers, answers, ids, ingested.sample, False, not new_ids, both)
        run.found, run.tables = found, tables
        return path.read_text().splitlines()

    return run


def perfect(target, labels):
    values = labels[target.name].to_numpy()
    if target.width > 1:
        return np.eye(target.width)[values.astype(int)]
    return (0.25 + values / 2 if target.classes else values + (target.quantile or 0))[:, None]


@pytest.fixture
def download(rows):
    def make(labels, sample=None):
        labels = {name: np.resize(values, TRAIN_ROWS) for name, values in labels.items()}
        features = rows.drop(columns="y")[:TRAIN_ROWS]
        test = features[:200].assign(id=range(TEST_ID, TEST_ID + 200))
        files = {"train.csv": features.assign(**labels), "test.csv": test}
        if isinstance(sample, dict):
            sample = test[["id"]].assign(**sample)
        return files if sample is None else files | {"sample_submission.csv": sample}

    return make


ONE_HOT = {"win_a": [1, 0, 0], "win_b": [0, 1, 0], "win_tie": [0, 0, 1]}
SEVERAL = {"rain": [1, 0, 1, 0], "fog": [1, 0, 0, 1], "sun": [0, 0, 1, 1]}
LISTED = {"tags": ["fog rain", "", "rain sun", "sun fog", "rain", "fog sun rain", "sun", "fog"]}
SPACED = {"tags": [cell.replace(" ", ", ") for cell in LISTED["tags"]]}
YES_NO = {"y": ["Yes", "No"]}
YES_OR_NO_HOT = {"cat": ["Yes", "No", "No"], "dog": ["No", "Yes", "No"], "eel": ["No", "No", "Yes"]}
PREFIXED = {f"pet_{name}": cells for name, cells in YES_OR_NO_HOT.items()}
POSITIVE_FIRST = ["Ja Nein", "Да Нет", "satisfied unsatisfied", "Churned Stayed"]


@pytest.mark.parametrize(
    ("metric", "labels", "sample", "lines"),
    [
        ("logloss", ONE_HOT, dict.fromkeys(ONE_HOT, 0.3), ["1,0,0", "0,1,0"]),
        ("logloss", ONE_HOT, None, ["1,0,0", "0,1,0"]),
        ("accuracy", ONE_HOT, dict.fromkeys(ONE_HOT, 0), ["1,0,0", "0,1,0"]),
        ("logloss", PREFIXED, dict.fromkeys(["eel", "cat", "dog"], 0.3), ["0,1,0", "0,0,1"]),
        ("accuracy", YES_OR_NO_HOT, {"pet": "CAT"}, ["CAT", "DOG"]),
        ("f1_samples", {"y": ["a b", "a", "b"]}, {"y": "b"}, ["a b", "a"]),
        ("f2_micro", SPACED, {"tags": "['sun']"}, ["\"['fog', 'rain']\"", "[]"]),
        ("auc", YES_NO, {"y": "No", "guess": 0.5}, ["Yes,0.75", "No,0.25"]),
        ("auc", YES_NO, {"y": "No", "prob_No": 0.5}, ["Yes,0.25", "No,0.75"]),
        ("auc", YES_NO, {"y": 0.5, "y_label": 0}, ["0.75,1", "0.25,0"]),
        ("auc", YES_NO, {"y": 0, "mass": [0.5, 0.7] * 100}, ["0.75,0.5", "0.25,0.7"]),
        *(("accuracy", {"y": pair.split()}, {"y": 0}, ["1", "0"]) for pair in POSITIVE_FIRST),
        ("pinball", {"y": [5, 7]}, {"y": 0.0, "y_0_1": 0.0}, ["5.5,5.1", "7.5,7.1"]),
        ("pinball", {"y": [5, 7]}, {"p90": 0.0}, ["5.9", "7.9"]),
        ("auc", SEVERAL, dict.fromkeys(SEVERAL, 0.5), ["0.75,0.75,0.25", "0.25,0.25,0.25"]),
        ("f1_micro", SEVERAL, {"tags": "rain;fog"}, ["rain;fog", ""]),
        ("f1_samples", LISTED, {"tags": "sun"}, ["fog rain", ""]),
        ("f1_micro", LISTED, {"tags": "['sun', 'fog']"}, ["\"['fog', 'rain']\"", "[]"]),
        ("f1_micro", LISTED, None, ["fog rain", ""]),
        ("f1_macro", LISTED, dict.fromkeys(SEVERAL, 0), ["1,1,0", "0,0,0"]),
        ("auc", YES_NO, {"TargetF1": 0, "TargetRAUC": 0}, ["1,0.75", "0,0.25"]),
        ("f1", YES_NO, {"probability": 0.5, "y": "No"}, ["0.75,Yes", "0.25,No"]),
        ("auc", YES_NO, {"label": 0, "pred": 0}, ["1,0.75", "0,0.25"]),
        ("accuracy", {"y": list("abc")}, {"y": "a", "confidence": 0}, ["a,1", "b,1"]),
        ("accuracy", YES_NO, {"y": "No", "No": 0, "Yes": 0}, ["Yes,0.25,0.75", "No,0.75,0.25"]),
        ("accuracy", {"y": [1.0, 0.0]}, {"y": 0}, ["1", "0"]),
        ("accuracy", {"y": list("cab")}, {"y": [0, 2] * 100}, ["2", "0"]),
        ("accuracy", YES_NO, {"y": 0}, ["1", "0"]),
        ("accuracy", {"y": [1, 0]}, {"y": False}, ["True", "False"]),
        ("accuracy", {"y": [2, 1]}, {"y": 0}, ["2", "1"]),
        ("accuracy", {"y": ["a", "b", "c"]}, {"y": 0}, ["a", "b"]),
        ("pinball", {"y": [5, 7]}, {"q90": 0.0, "q10": 0.0}, ["5.9,5.1", "7.9,7.1"]),
        ("pinball", {"y": [5, 7]}, {"y_0.025": 0.0, "median": 0.0}, ["5.025,5.5", "7.025,7.5"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_submission_takes_the_samples_form(submitted, download, metric, labels, sample, lines):
    written = submitted(download(labels, sample), metric)
    assert written[1:3] == [f"{TEST_ID + row},{line}" for row, line in enumerate(lines)]
    assert len(written) == 201
    assert sample is None or written[0] == ",".join(["id", *sample])
    _, extra = read_extra_rows(submitted.found.data.train, submitted.tables.schema)
    assert extra.equals(submitted.tables.labels)


@pytest.mark.parametrize("sample", [{"y": 0}, {"p": 0.5, "y": 0}])
def test_init_says_which_class_is_1(submitted, download, sample):
    submitted(download(YES_NO, sample), "accuracy")
    assert "0 for No, 1 for Yes" in "".join(submitted.found.decisions)


def test_one_hot_columns_are_one_target(submitted, download):
    submitted(download(ONE_HOT), "logloss")
    [target] = submitted.tables.schema.targets
    assert (target.task, target.classes) == ("multiclass", list(ONE_HOT))


IDS = range(TEST_ID, TEST_ID + 200)
TWO = {"sea_level": [5, 7], "wind": [1, 2]}


@pytest.mark.parametrize(
    ("metric", "labels", "header", "line", "values"),
    [
        ("rmse", TWO, "id,kind,value", "{id},{key}", {"wind": 1, "sea_level": 5}),
        ("rmse", TWO, "row,value", "{id}_{key}", {"wind": 1, "sea_level": 5}),
        ("rmse", TWO, "id,value", "{key}_{id}", {"sea_level": 5, "wind": 1}),
        ("rmse", TWO, "row,value", "{id}__{key}", {"Wind": 1, "Sea_Level": 5}),
        ("pinball", {"y": [5, 7]}, "id,y", "{id}_{key}", {"0.1": 5.1, "0.9": 5.9}),
        ("logloss", {"y": list("pqr")}, "id,class,p", "{id},{key}", {"r": 0, "p": 1, "q": 0}),
    ],
)
def test_a_long_sample(submitted, download, metric, labels, header, line, values):
    lines = [f"{line.format(id=id, key=key)},0.5" for key in values for id in IDS]
    files = download(labels, "\n".join([header, *lines]))

    def first_rows(id):
        return [f"{line.format(id=id, key=key)},{value}" for key, value in values.items()]

    written = submitted(files, metric)
    assert (written[0], written[1::200]) == (header, first_rows(TEST_ID))
    assert submitted(files, metric, new_ids=["new"]) == [header, *first_rows("new")]


def test_a_long_sample_may_number_its_lines_and_leave_some_out(submitted, download):
    pairs = [(id, key) for id in IDS for key in TWO][1:]
    lines = [f"{line},{id},0.5,{key}" for line, (id, key) in enumerate(pairs)]
    written = submitted(download(TWO, "\n".join(["line,id,value,name", *lines])), "rmse")
    assert (len(written), written[1:3]) == (400, ["0,1000,1,wind", "1,1001,7,sea_level"])


def test_stated_quantiles_fill_columns_whose_names_mislead(submitted, download):
    files = download({"y": [5, 7]}, {"upper_95": 0.0, "lower_95": 0.0})
    assert submitted(files, "pinball", quantiles=[0.025, 0.975])[1] == f"{TEST_ID},5.975,5.025"


def test_labels_in_long_form(submitted, download):
    files = download(TWO)
    labels = files["train.csv"][["id", *TWO]].melt("id")[::-1]
    files |= {"train.csv": files["train.csv"].drop(columns=list(TWO)), "train_labels.csv": labels}
    files["sample_submission.csv"] = files["test.csv"][["id"]].assign(sea_level=0.5, wind=0.5)
    assert submitted(files, "rmse")[1:3] == [f"{TEST_ID},5,1", f"{TEST_ID + 1},7,2"]


def test_a_weight_and_a_flag_of_events_are_not_targets(submitted, download):
    files = download({"days": [5.5, 7], "event": [1, 0], "mass": [1, 2]}, {"risk": 0.5})
    assert submitted(files, "c_index_risk", weight="mass")[1] == f"{TEST_ID},-5.5"
    assert submitted.found.metric.columns == ["event"]


def test_a_sample_with_no_header_gives_a_submission_with_none(submitted, download):
    written = submitted(download(YES_NO, "".join(f"{id},0\n" for id in IDS[::-1])), "auc")
    assert (len(written), written[-1]) == (200, f"{TEST_ID},0.75")


def test_trains_rows_in_the_sample_stay_as_they_are(submitted, download):
    sample = pd.DataFrame({"key": [*range(TRAIN_ROWS), *IDS], "y": 0.5})
    written = submitted(download(YES_NO, sample), "auc")
    assert (len(written), written[1], written[401]) == (601, "0,0.5", f"{TEST_ID},0.75")


@pytest.mark.parametrize("place", [0, 1, 3])
def test_tables_with_no_header_are_matched_by_position(submitted, download, place):
    train, test, *_ = download({"y": [50.5, 70.5]}).values()
    train.insert(place, "y", train.pop("y"))
    files = {"train.csv": train.drop(columns="id"), "test.csv": test.drop(columns="id")}
    target = f"column_{list(files['train.csv']).index('y') + 1}"
    files = {name: rows.to_csv(header=False, index=False) for name, rows in files.items()}
    written = submitted(files, "rmse")
    assert (len(written), written[:2]) == (201, [f"id,{target}", "1,50.5"])
    new, _ = read_new_rows(submitted.found.data.test, submitted.tables.schema)
    assert new.equals(submitted.tables.test)
    assert new.equals(submitted.tables.train[:200])


def test_a_train_file_with_no_header_takes_tests_names(submitted, download):
    files = download(YES_NO)
    files["train.csv"] = files["train.csv"].to_csv(header=False, index=False)
    assert submitted(files, "accuracy")[:2] == ["id,column_4", f"{TEST_ID},Yes"]
    assert (list(submitted.tables.train), len(submitted.tables.train)) == (["id", "a", "b"], 400)


def test_a_placeholder_for_the_target_may_mark_tests_rows(submitted, download):
    train, test = download({"y": [1, 0]}).values()
    files = {"data.csv": pd.concat([train, test.assign(y=-1)])}
    assert submitted(files, "accuracy", test_flag={"y": "-1"})[1:3] == ["1000,1", "1001,0"]


@pytest.mark.parametrize(
    "flags",
    [
        {},
        {"split": ["train", "TEST"]},
        {"is_train": [True, False]},
        {"isTest": [0, 1]},
        {"k": [3, 4]},
    ],
)
def test_one_file_is_split(submitted, download, flags):
    sides = list(download(YES_NO).values())
    sides = [s.assign(**{n: v[at] for n, v in flags.items()}) for at, s in enumerate(sides)]
    written = submitted({"data.csv": pd.concat(sides)}, "accuracy")
    assert (len(written), written[1]) == (201, f"{TEST_ID},Yes")
    assert (list(submitted.tables.train), len(submitted.tables.train)) == (["id", "a", "b"], 400)


@pytest.mark.parametrize("form", ["{}_{}.csv", "{}/part-{}.csv"])
def test_parts_are_stacked_in_order(submitted, download, form):
    tables = download(YES_NO)
    tables["labels.csv"] = tables["train.csv"][["id"]].assign(y=tables["train.csv"].pop("y"))
    files = {
        form.format(name.removesuffix(".csv"), start // 20 + 1): rows[start : start + 20]
        for name, rows in tables.items()
        for start in range(0, len(rows), 20)
    }
    assert len(submitted(files, "accuracy")) == 201
    assert list(submitted.tables.train["id"]) == list(range(TRAIN_ROWS))


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["train_east.csv", "train_west_coast.csv"], {}),
        (["x/a.csv", "x/b.csv"], {"train": "x"}),
        (["a1.csv", "a2.csv"], {"train": "a*.csv"}),
    ],
)
def test_later_parts_need_no_header(submitted, download, names, options):
    train, test = download(YES_NO).values()
    parts = [train[:250], train[250:].to_csv(header=False, index=False)]
    submitted(dict(zip(names, parts, strict=True)) | {"test.csv": test}, "accuracy", **options)
    assert list(submitted.tables.train["id"]) == list(range(TRAIN_ROWS))


@pytest.mark.parametrize("answer", [{"prediction": 0}, {"y": [0.1, 0.2] * 100}])
def test_labels_of_ids_that_have_several_rows_are_the_train_table(submitted, download, answer):
    files = download(YES_NO, answer)
    files["train_labels.csv"] = files["train.csv"][["id", "y"]]
    for name in ("train", "test"):
        rows = files.pop(f"{name}.csv")[["id", "a"]]
        files[f"{name}_data.csv"] = pd.concat([rows, rows.assign(a=rows["a"] + 1)])
    assert submitted(files, "auc")[:2] == [",".join(["id", *answer]), f"{TEST_ID},0.75"]
    assert "train_data.csv" in " ".join(submitted.found.side_tables.decisions)


@pytest.mark.parametrize(
    "formula",
    [
        "5 if holiday else 1",
        "1 + 4 * (holiday == 'TRUE')",
        "1 + 4 * (y == 'Yes')",
        "5 if y else 1",
        "5 if y not in ['No'] else 1",
    ],
)
def test_weights_from_a_formula(submitted, download, formula):
    submitted(download(YES_NO | {"holiday": [True, False]}), "auc", target="y", weight=formula)
    tables = submitted.tables
    assert list(tables.labels[tables.schema.weight][:3]) == [5, 1, 5]
