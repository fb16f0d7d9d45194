"""Each feature step on a million rows, and a blend of 200 on 500,000: python parts.py"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from timing import timed

from leadline.artifacts.tables import Schema, Tables
from leadline.config.validation import Validation
from leadline.features.recipe import Pool
from leadline.features.registry import build_step
from leadline.features.steps.extra_rows import AddRows
from leadline.metrics.target import Target
from leadline.validation.folds import Folds

ROWS, KEPT, BLENDED_ROWS = 1_000_000, 200, 500_000
STEPS = {
    "extract": {"column": "code", "pattern": "^(.)/", "into": "letter"},
    "split": {"column": "code", "separator": "/", "into": ["letter", "number"]},
    "tfidf": "words",
    "compute": {"into": "ratio", "formula": "x0 / x1 if x2 > 0 else 0"},
    "map": {"column": "few", "values": {"v0": "first"}},
    "merge_rare": "code",
    "as_category": "x0",
    "cross": ["few", "code"],
    "bins": {"column": "x0", "quantiles": 10},
    "date_parts": "when",
    "index": "code",
    "one_hot": "few",
    "fill": {"columns": "x0", "by": "code"},
    "count": "code",
    "aggregate": {"columns": "x0", "by": "code", "statistics": ["mean", "std"]},
    "link": {"keys": ["code", ["few", "when"]], "into": "group"},
    "target_encode": "code",
    "group_outcome": {"by": "code", "into": "mates"},
    "generate": {},
    "select_best": 5,
}
PARAMS = """\
data: {train: data/raw/train.csv, test: data/raw/test.csv, id: id, target: y, task: binary}
metric: logloss
validation: {scheme: stratified}
recipes: {plain: {steps: []}}
models: {constant: {kind: group_majority, recipe: plain}}
submit: {model: auto}
"""


def time_steps(random: np.random.Generator, folder: Path) -> None:
    def drawn(values: list[str]) -> pd.Series:
        return pd.Series(
            pd.array(values, dtype="str").take(random.integers(len(values), size=ROWS))
        )

    words = [f"word{number}" for number in range(5000)]
    rows = pd.DataFrame(random.normal(size=(ROWS, 10)).round(3)).add_prefix("x")
    rows = rows.assign(
        few=drawn([f"v{number}" for number in range(20)]),
        code=drawn([f"{'ABC'[number % 3]}/{number}" for number in range(100_000)]),
        words=drawn(words) + " " + drawn(words) + " " + drawn(words),
        when=pd.Timestamp("2020") + pd.to_timedelta(random.integers(10**5, size=ROWS), "h"),
    )
    labels = pd.DataFrame({"y": (rows.x0 * rows.x1 > 0)[: ROWS * 4 // 5].astype(float)})
    pool = Pool(
        rows, labels, [Target("y", "binary", ["0", "1"])], Folds(np.zeros((1, len(labels))))
    )
    side = folder / "side.csv"
    rows[["code", "x1"]].assign(y=0).to_csv(side, index=False)
    join = {"path": str(side), "by": "code", "aggregates": {"x1": ["mean", "max"]}}
    for name, arguments in (STEPS | {"join": join}).items():
        with stopwatch(name):
            pool.fit(build_step({name: arguments}), rows, None)

    schema = Schema([], pool.targets, None, {"code": "category", "x1": "number"}, {})
    tables = Tables(schema, rows, rows[:0], rows[[]], rows[[]], labels)
    with stopwatch("add_rows"):
        AddRows(str(side)).read(tables, Validation(scheme="group", column="code"))


@contextmanager
def stopwatch(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name} {time.perf_counter() - start:.2f} s", flush=True)


def time_blend(random: np.random.Generator, workspace: Path) -> None:
    timed("leadline", "init", workspace)
    (workspace / "params.yaml").write_text(PARAMS)
    signal = random.normal(size=BLENDED_ROWS + 1000)
    table = pd.DataFrame({"id": range(len(signal)), "x": signal.round(2)})
    table[BLENDED_ROWS:].to_csv(workspace / "data/raw/test.csv", index=False)
    table["y"] = (signal + random.logistic(size=len(signal)) > 0).astype(int)
    table[:BLENDED_ROWS].to_csv(workspace / "data/raw/train.csv", index=False)
    timed("leadline", "run", "submit", cwd=workspace)
    timed("leadline", "keep", "constant", "--as", "first", cwd=workspace)
    first = workspace / "kept/first"
    stored = {file.name: pd.read_parquet(file) for file in first.glob("*.parquet")}
    signals = {name: signal[frame["id"].astype(int)] for name, frame in stored.items()}
    for number in range(KEPT):
        folder = first.with_name(f"noisy-{number}")
        folder.mkdir()
        (folder / "about.json").write_bytes((first / "about.json").read_bytes())
        for name, frame in stored.items():
            noisy = signals[name] + random.normal(0, 0.5, len(frame))
            frame.assign(y=1 / (1 + np.exp(-noisy))).to_parquet(folder / name, use_dictionary=False)
    print(f"blend of {KEPT}: {timed('dvc', 'repro', 'submit', cwd=workspace):.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        time_steps(np.random.default_rng(0), Path(folder))
        time_blend(np.random.default_rng(0), Path(folder, "workspace"))
