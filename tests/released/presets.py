"""How presets.yaml was made: `python presets.py`, with leadline 0.1.0 (e738d0e) importable.

It has the params.yaml that this release's `init` wrote for each of the tasks below.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

# The metric and the preset of each.
TASKS = [("auc", "best"), ("rmsle", "best"), ("logloss", "default"), ("mae", "fast")]
ROWS, TRAINING_ROWS = 1500, 1200


def write_tables(metric, folder):
    """Test follows train in time for rmsle, and has new shops for logloss."""
    random, row = np.random.default_rng(0), np.arange(ROWS)
    words = random.choice([f"word{number}" for number in range(300)], (ROWS, 12))
    days = row // 10 if metric == "rmsle" else random.integers(150, size=ROWS)
    shops = row // 10 if metric == "logloss" else random.integers(60, size=ROWS)
    rows = pd.DataFrame(random.normal(size=(ROWS, 3)).round(2), columns=["a", "b", "d"]).assign(
        c=random.choice(["red", "green", "blue"], ROWS),
        shop=[f"s{shop}" for shop in shops],
        date=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
        review=list(map(" ".join, words)),
    )
    signal = rows.a + random.normal(size=ROWS)
    labels = {"auc": 1 * (signal > 0), "logloss": pd.cut(signal, 3, labels=["u", "v", "w"])}
    rows = rows.assign(y=labels.get(metric, np.exp(signal).round(3))).rename_axis("id")
    rows[:TRAINING_ROWS].to_csv(folder / "train.csv")
    rows[TRAINING_ROWS:].drop(columns="y").to_csv(folder / "test.csv")


def params_for(metric, preset):
    with tempfile.TemporaryDirectory() as download, tempfile.TemporaryDirectory() as workspace:
        write_tables(metric, Path(download))
        options = ["--from", download, "--metric", metric, "--preset", preset]
        subprocess.run([sys.executable, "-m", "leadline", "init", workspace, *options], check=True)
        return Path(workspace, "params.yaml").read_bytes()


if __name__ == "__main__":
    documents = [params_for(*task) for task in TASKS]
    Path(__file__).with_name("presets.yaml").write_bytes(b"---\n".join(documents))
