"""How workspace.tar.gz was made: `python make.py`, with leadline 0.1.0 (e738d0e) importable.

Attempts 1 to 3 have leaderboard scores. Attempt 2 adds the user's own step, which imports a
git-ignored file, a stage of their own and an edit to stages/submit.py.
Attempt 3 blends the kept predictions `earlier`.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

PARAMS = """\
# My entry. Größe zählt.
data:
  train: data/raw/train.csv
  test: data/raw/test.csv
  id: id
  target: y
  task: binary
metric: auc
validation: {scheme: stratified, folds: 3}
recipes:
  base:
    steps:
      - fill: {columns: b, statistic: median}
    scale: standard
models:
  rule: {kind: group_majority, recipe: base, params: {by: c}}
  curves: {kind: splines, recipe: base}
submit:
  model: auto
"""
OWN_STEP = """\
from private import FACTOR


def add_product(rows):
    return rows.assign(product=FACTOR * rows["a"] * rows["b"])
"""
OWN_SCRIPT = """\
from pathlib import Path

rows = len(Path("submissions/submission.csv").read_bytes().splitlines()) - 1
Path("tally.txt").write_bytes(b"%d rows\\n" % rows)
"""
OWN_STAGE = """\
  # My own stage.
  tally:
    cmd: python -m stages.tally
    deps: [stages/tally.py, submissions/submission.csv]
    outs:
      - tally.txt: {cache: false}
"""


def run(*command: str) -> None:
    subprocess.run(command, check=True)


def leadline(*arguments: str) -> None:
    run(sys.executable, "-m", "leadline", *arguments)


def edit(name: str, old: str, new: str) -> None:
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), "utf-8")


def record(number: int, message: str, score: str) -> None:
    leadline("run")
    leadline("record", "-m", message)
    leadline("score", str(number), score)


def write_download(folder: Path) -> None:
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(200, 2)).round(2), columns=["a", "b"])
    rows = rows.rename_axis("id").assign(c=random.choice(["red", "green", "blue"], 200))
    rows["y"] = (rows.a + rows.a * rows.b + (rows.c == "red") > random.normal(size=200)).astype(int)
    folder.mkdir()
    rows[:160].to_csv(folder / "train.csv")
    rows[160:].drop(columns="y").to_csv(folder / "test.csv")


def make() -> None:
    write_download(Path("download"))
    leadline("init", "w", "--from", "download", "--metric", "auc", "--preset", "fast")
    os.chdir("w")
    Path("params.yaml").write_text(PARAMS, "utf-8")
    Path("requirements.txt").write_text(
        "-c constraints.txt\n# Install leadline 0.1.0 from its wheel or its repository.\n", "utf-8"
    )
    run("git", "commit", "--quiet", "--all", "--amend", "--no-edit")
    record(1, "Baseline", "0.71")
    leadline("keep", "curves", "--as", "earlier")

    Path("mine.py").write_text(OWN_STEP, "utf-8")
    Path("private.py").write_text("FACTOR = 2\n", "utf-8")
    edit("params.yaml", "    scale:", "      - custom: mine.add_product\n    scale:")
    Path("stages/tally.py").write_text(OWN_SCRIPT, "utf-8")
    edit("dvc.yaml", "\nplots:\n", OWN_STAGE + "\nplots:\n")
    last_line = '    stage.run("submit", main)\n'
    edit("stages/submit.py", last_line, last_line + '    print("Remember to upload it.")\n')
    edit(".gitignore", "/dist/\n", "/dist/\n/notebooks/\n/private.py\n")
    edit("requirements.txt", "-c constraints.txt\n", "-c constraints.txt\nseaborn\n")
    record(2, "My own step", "0.78")

    edit("params.yaml", "  model: auto\n", "  model: blend\nblend:\n  members: [curves, earlier]\n")
    record(3, "Blend with the kept predictions", "0.77")
    leadline("score", "3", "0.76", "--private")

    run("git", "reflog", "expire", "--expire=now", "--all")
    run("git", "gc", "--quiet", "--prune=now")
    for junk in (".git/hooks", ".dvc/tmp", ".dvc/cache/runs", "reports", *Path().rglob("__pyc*")):
        shutil.rmtree(junk)


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    archive = Path(__file__).absolute().with_name("workspace.tar.gz")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "A user", f"GIT_{role}_EMAIL": "user@localhost"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make()
        with tarfile.open(archive, "w:gz") as tar:
            tar.add(".", filter=anonymous)
