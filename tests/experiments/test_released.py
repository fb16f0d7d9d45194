"""What the first release stored opens whole."""

import hashlib
import io
import json
import shutil

import pandas as pd
import pytest
from experiments.driving import Bench, contents_of

from leadline.artifacts.folds import read_folds
from leadline.artifacts.kept import kept_faults
from leadline.experiments.kept import current_task


@pytest.fixture
def bench(tmp_path):
    return Bench.released(tmp_path / "old")


def test_attempts_and_scores_open_before_an_upgrade(bench):
    tags = set(bench.git("show-ref", "--tags").splitlines())
    stored = [json.loads(f.read_bytes()) for f in sorted(bench.root.glob("*/attempts/*.json"))]

    boards = [(attempt["public"], attempt["private"]) for attempt in bench.attempts]

    assert boards == [(0.71, None), (0.78, None), (0.77, 0.76)]
    assert [a["score"] for a in bench.attempts] == [a["results"]["score"] for a in stored]
    assert bench.json("compare", 1, 2)["predictions"]["changed"] > 0
    assert "Run `leadline upgrade`" in bench.refusal("record", "-m", "Too soon")

    bench.leadline("score", 1, 0.5)
    bench.leadline("history", "--mend")
    assert tags < set(bench.git("show-ref", "--tags").splitlines())
    assert not bench.git("for-each-ref", "refs/attempt-*")
    # That release showed ignored code to `dvc push`.
    assert bench.read("private.py") not in contents_of(bench.root / "submissions/held")


def test_each_attempt_is_restored_to_the_byte_and_runs(bench):
    bench.leadline("upgrade")
    bench.git("commit", "--all", "-m", "Upgrade")
    for folder in (".dvc/cache", "submissions/held"):
        shutil.rmtree(bench.root / folder)
    for attempt in reversed(bench.attempts):
        assert "Upgraded the pipeline" in bench.says("restore", attempt["number"])
        submission = bench.read("submissions/submission.csv")
        assert hashlib.md5(submission).hexdigest() == attempt["submission"]["md5"]

    bench.leadline("restore", 3)
    blended = pd.read_csv(io.BytesIO(bench.read("submissions/submission.csv")))
    assert "Remember to upload it." in bench.run("leadline", "run")
    assert bench.read("tally.txt") == b"40 rows\n"
    assert list(bench.summary["kept"]) == ["earlier"]
    assert bench.submission["y"].astype(float).corr(blended["y"]) > 0.95
    recorded = bench.says("record", "-m", "New")
    assert "machine only, in case of a password: private.py." in recorded
    assert "stages/train.py changed" not in recorded

    bench.write("data/raw/test.csv", bench.read("data/raw/test.csv").replace(b"red", b"blue"))
    with bench.params() as params:
        params["submit"]["model"], params["blend"] = "auto", {}
    with bench.run_stages().entered():
        assert "other values in test's c" in kept_faults(current_task(), read_folds())["earlier"]
