"""Time the history's commands: `history` at 500 attempts, the others at a million test rows.

    python benchmarks/history.py

Each figure is the whole command's, as the best of three where it can be repeated.
"""

import contextlib
import dataclasses
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from leadline.experiments.attempt import Score, as_text, new_id
from leadline.experiments.git import git
from leadline.experiments.ledger import read_ledger
from leadline.project.create import create_for_titanic

ATTEMPTS, TEST_ROWS, TRAIN_ROWS = 500, 1_000_000, 2000
PARAMS = """\
data: {train: data/raw/train.csv, test: data/raw/test.csv, id: id, target: y, task: binary}
metric: auc
validation: {scheme: stratified, folds: 10, repeats: 3}
recipes: {plain: {steps: []}}
models: {logistic: {kind: logistic, recipe: plain, params: {C: %s}}}
submit: {model: auto}
"""


def leadline(*arguments):
    """Wall and CPU seconds."""
    start, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, "-m", "leadline", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def report(label, *arguments, times=1):
    wall, cpu = min(leadline(*arguments) for _ in range(times))
    print(f"{label:<40}{wall:6.2f} s {cpu:6.2f} s of CPU", flush=True)


def write_tables():
    random, rows = np.random.default_rng(0), TRAIN_ROWS + TEST_ROWS
    table = pd.DataFrame(random.normal(size=(rows, 2)).round(4), columns=["a", "b"])
    labels = (table.a + table.b + random.normal(size=rows) > 0).astype(int)
    for file in Path("data/raw").iterdir():
        file.unlink()
    table.assign(y=labels)[:TRAIN_ROWS].to_csv("data/raw/train.csv", index_label="id")
    table[TRAIN_ROWS:].to_csv("data/raw/test.csv", index_label="id")


def git_bytes():
    return sum(file.stat().st_size for file in Path(".git/objects").rglob("*") if file.is_file())


def add_attempts():
    """Copies of the last attempt, each with a commit, a score's commit and a tag."""
    ledger, stream, chance = read_ledger(), [], random.Random(0)
    last = ledger.attempts[-1]

    def commit(path, text):
        stream.append("commit refs/heads/main\ncommitter B <b@localhost> 0 +0000\ndata 0\n")
        stream.append("from refs/heads/main^0\n" if len(stream) == 1 else "")
        stream.append(f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n")

    for number in range(ledger.next_number, ATTEMPTS + 1):
        results = dataclasses.replace(last.results, score=chance.gauss(0.85, 0.01))
        submission = last.submission | {"md5": str(number)}
        attempt = dataclasses.replace(
            last, id=new_id(), number=number, results=results, submission=submission
        )
        commit(attempt.path, as_text(attempt))
        stream.append(f"reset refs/tags/attempt-{number}\nfrom refs/heads/main\n")
        public = round(results.score + chance.gauss(-0.01, 0.005), 5)
        score = Score(attempt.id, 1, attempt.recorded, "public", public, new_id())
        commit(score.path(attempt), as_text(score))
    # As loose objects, the way that recording leaves them.
    git("-c", "fastimport.unpackLimit=100000", "fast-import", "--quiet", feed="".join(stream))
    git("reset", "--hard", "--quiet")


def main():
    with tempfile.TemporaryDirectory() as folder:
        create_for_titanic(Path(folder, "workspace"), None)
        with contextlib.chdir(Path(folder, "workspace")):
            write_tables()
            for strength in (1.0, 0.001):
                Path("params.yaml").write_text(PARAMS % strength)
                leadline("run", "submit")
                before = git_bytes()
                report("record, a million rows", "record", "-m", f"C is {strength}")
            size = Path("submissions/submission.csv").stat().st_size
            print(f"A submission of {size:,} bytes added {git_bytes() - before:,} bytes to git.")
            report("compare, a million rows", "compare", "1", "2", times=3)
            report("restore, a million rows", "restore", "1")
            add_attempts()
            report(f"history, {ATTEMPTS} scored attempts", "history", times=3)
            report("history --json", "history", "--json", times=3)
            report("score", "score", "1", "0.85")
            report("--help", "--help", times=3)


if __name__ == "__main__":
    main()
