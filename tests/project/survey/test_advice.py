"""Each refusal names an option, and init succeeds once that is given."""

import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from leadline.cli.main import leadline
from leadline.core.errors import UserError
from leadline.project import create
from leadline.project.presets.params_file import compose_params
from leadline.project.survey.survey import survey

IDS = np.arange(60)
ROWS = pd.DataFrame({"id": IDS, "x": IDS * 7 % 11, "y": IDS % 2})
TRAIN, TEST = ROWS[:40], ROWS[40:].drop(columns="y")
SAMPLE = TEST[["id"]].assign(y=0)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command as far as params.yaml, and return its error or its decisions."""
    monkeypatch.chdir(tmp_path)
    runs = iter(range(9))

    def only_survey(directory, source, metric, **options):
        found = survey(source, tmp_path / f"workspace{next(runs)}", metric, **options)
        compose_params(found, found.metric, "fast")
        return found.decisions

    monkeypatch.setattr(create, "create_for_download", only_survey)

    def invoke(files, options):
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, rows in files.items():
            content = rows if isinstance(rows, bytes) else rows.to_csv(index=False).encode()
            (tmp_path / f"in/{name}.csv").write_bytes(content)
        words = ["init", "w", "--from", "in", *shlex.split(options)]
        words += [] if "--metric" in words else ["--metric", "auc"]
        result = CliRunner().invoke(leadline, words)
        assert isinstance(result.exception, UserError | SystemExit | None), result.exception
        return result.exit_code == 0, result.output or str(result.exception)

    return invoke


def both(**columns):
    rows = ROWS.assign(**{name: np.resize(cells, 60) for name, cells in columns.items()})
    return {"train": rows[:40], "test": rows[40:].drop(columns="y")}


def saved(files, encoding="utf-8", **dialect):
    return {n: rows.to_csv(index=False, **dialect).encode(encoding) for n, rows in files.items()}


PLAIN, DAYS = both(), ["01/02/2024", "03/04/2024"]
ADVICE = [
    (saved(both(town=["Москва"]), "cp1251"), "", "--encoding cp1251"),
    (saved(both(town=["北京"]), "gbk"), "", "--encoding gbk"),
    (saved({"a": both(b=["é"])["train"], "b": TEST}, "cp1252"), "", "--encoding cp1252"),
    (saved(PLAIN, "utf-32"), "", "--encoding utf-32"),
    (saved(PLAIN, "utf-16-le"), "", "--encoding utf-16-le"),
    (saved(both(x=["1.234", "2.345"]), sep=";"), "", "--decimal comma"),
    (both(day=DAYS), "", "--date-order day_first"),
    (both(y=["low", "mid", "top"]), "--metric qwk", "--classes low --classes mid --classes top"),
    (both(y=["yes", "Yes", "no"]), "", "--classes yes --classes Yes --classes no"),
    (both(y=["0", "1", "NA"]), "", "--classes 0 --classes 1 --classes NA"),
    (both(y=np.arange(30) / 4), "", "--task multiclass"),
    (PLAIN | {"train": TRAIN.rename(columns={"y": "won"}).assign(fee=1)}, "", "--target won"),
    (PLAIN | {"test": ROWS[40:]}, "", "--target y"),
    (both(id=IDS // 2, side=["l", "r"]), "--id id", "--id side"),
    ({"a": TRAIN, "b": TRAIN[:30], "c": TEST}, "", "--train a.csv --test c.csv"),
    ({"data": ROWS.assign(fold=IDS // 40)}, "--target y", "--test-flag fold=1"),
    ({"data": pd.concat([TEST, TRAIN]).rename(columns={"y": "won"})}, "", "--target won"),
    (PLAIN | {"sample_submission": SAMPLE.assign(id=IDS[:20] + 99)}, "", "--no-sample"),
    (PLAIN | {"sample_submission": SAMPLE[["id"]].assign(u=0, v=0)}, "", "--no-sample"),
    (both(y=list("abc")) | {"sample_submission": SAMPLE}, "", "--no-sample"),
    (PLAIN | {"submit_a": SAMPLE, "submit_b": SAMPLE.add_suffix("2")}, "", "--sample submit_a.csv"),
    (
        {"train": TRAIN[["id", "x"]], "test": TEST, "a": TRAIN[["id", "y"]], "b": TRAIN[["y"]]},
        "",
        "--labels a.csv",
    ),
    (PLAIN | saved({"test": pd.DataFrame([[0, 1], [2, 5]])}, header=False), "", "--no-header test"),
    (PLAIN, "--metric wmae", "--weight 'x + 1'"),
    (
        PLAIN | {"sample_submission": TEST[["id"]].assign(lower=0, upper=0)},
        "--metric pinball",
        "--quantiles 0.05 --quantiles 0.95",
    ),
    (PLAIN, "--metric math.dist", "--takes probability --direction lower"),
    (PLAIN, "--metric math.dist --takes value --direction lower", "--loss mae"),
]


@pytest.mark.parametrize(("files", "given", "advice"), ADVICE, ids=[a[2] for a in ADVICE])
def test_a_refusals_advice_works(run, files, given, advice):
    succeeded, said = run(files, given)
    assert not succeeded, said
    assert all(word in said for word in advice.split() if word.startswith("--")), said
    assert "params.yaml" not in said
    assert "data." not in said.replace("data.csv", "")
    succeeded, said = run(files, f"{given} {advice}")
    assert succeeded, said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--metric auc --metric f1", "--metric is given 2 times"),
        ("--columns x=date --columns x=text", "once for a column"),
        ("--weight wait", "sets --weight to 'wait'"),
        ("--weight '2 if x == 99 else 1'", "gives every row"),
        ("--columns x=date", "--columns x=category"),
        ("--columns x=numbr", "Did you mean 'number'"),
        ("--encoding klingon", "--encoding: there is no encoding 'klingon'"),
        ("--quantiles 0.5", "--quantiles does not apply"),
        ("--test-flag x=1 --test-flag y=0", "--test-flag"),
        ("--metric rmse --quantiles 0.1", "rmse scores no quantiles"),
        ("--metric pinball --quantiles 90", "--quantiles: 90.0 should be less than 1"),
        ("--metric mase", "Give --metric mae or rmse"),
        ("--metric auc --metric-by qery", "--metric-by to 'qery'"),
        ("--metric nowhere.score --takes label --direction higher", "no nowhere.py here"),
    ],
)
def test_a_wrong_option_is_named(run, options, message):
    succeeded, said = run(PLAIN, options)
    assert not succeeded
    assert message in said


@pytest.mark.parametrize("command", ["record -m a --message b", "kaggle submit -m a -m b"])
def test_no_command_keeps_the_last_of_a_repeated_option(command):
    result = CliRunner().invoke(leadline, command.split())
    assert (result.exit_code, "is given 2 times" in result.output) == (2, True)


def test_folds_keep_the_queries_of_a_ranking_metric_whole(run):
    assert "stratified_group by x" in run(PLAIN, "--metric ndcg@3 --metric-by x")[1]


@pytest.mark.parametrize("path", ["mine.score", "mine:score", "./mine.py:score"])
def test_a_metrics_file_and_its_helpers_reach_the_workspace(run, tmp_path, path):
    files = {"mine.py": "import numpy, aid\ndef score(a, b): ...", "aid.py": "", "other.py": ""}
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    assert run(PLAIN, f"--metric {path} --takes label --direction higher")[0]
    assert {file.name for file in tmp_path.glob("workspace0/*.py")} == {"mine.py", "aid.py"}
    assert "mine" not in sys.modules


def test_a_metric_in_a_package_brings_the_modules_that_it_imports_from_there(run, tmp_path):
    imports = "from lib import first\nfrom . import second\nfrom .third import x\n"
    files = dict.fromkeys(["__init__", "first", "second", "third", "unused"], "x = 1")
    (tmp_path / "lib").mkdir()
    for name, code in (files | {"costs": imports + "def score(a, b): ..."}).items():
        (tmp_path / "lib" / f"{name}.py").write_text(code)
    assert run(PLAIN, "--metric lib/costs.py:score --takes label --direction higher")[0]
    copied = {file.stem for file in tmp_path.glob("workspace0/lib/*.py")}
    assert copied == {"__init__", "costs", "first", "second", "third"}
