"""`--preset fast` on large made-up tables: python sizes.py [NAME...]

Prints each command's time, the run's time by stage, its peak memory over all processes (shared
pages counted once), and the disk that the workspace takes.
"""

import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv
from timing import ENVIRONMENT, timed


class Shape(NamedTuple):
    rows: int
    columns: int = 30
    classes: int = 2
    levels: int = 300
    series: int = 0  # With these, the table is a daily panel.


SHAPES = {
    "100k": Shape(100_000),
    "1m": Shape(1_000_000),
    "10m": Shape(10_000_000),
    "2000-columns": Shape(10_000, columns=2000),
    "100-classes": Shape(20_000, classes=100),
    "100k-values": Shape(300_000, levels=100_000),
    "panel": Shape(3_000_000, series=30_000),
}


def write_download(shape: Shape, folder: Path) -> None:
    """Train, and a test a quarter of its size. Four of the columns are categories."""
    random, rows = np.random.default_rng(0), shape.rows * 5 // 4
    table = {"id": np.arange(rows)}
    table |= {f"x{i}": random.normal(size=rows).round(3) for i in range(shape.columns - 4)}
    signal = (
        table["x0"] * table["x1"] + np.sin(2 * table["x2"]) + table["x3"] + random.normal(size=rows)
    )
    for index, levels in enumerate([3, 8, 20, shape.levels]):
        codes = random.integers(levels, size=rows)
        table[f"c{index}"] = pa.array([f"v{level}" for level in range(levels)]).take(codes)
        signal += random.normal(0, 0.4, levels)[codes]
    edges = np.quantile(signal, np.arange(1, shape.classes) / shape.classes)
    whole = pa.table(table | {"y": np.searchsorted(edges, signal)})
    folder.mkdir()
    csv.write_csv(whole[: shape.rows], folder / "train.csv")
    csv.write_csv(whole[shape.rows :].drop_columns("y"), folder / "test.csv")


def write_panel(shape: Shape, folder: Path) -> None:
    """Sales with a level, a trend and a weekly season. Test is the next 14 days."""
    random, days = np.random.default_rng(0), shape.rows // shape.series
    day, series = np.divmod(np.arange((days + 14) * shape.series), shape.series)
    level, trend, phase = random.normal(size=(3, shape.series))[:, series]
    rate = np.exp(3 + level + trend * day / 300 + 0.3 * np.sin(2 * np.pi * day / 7 + phase))
    keys = {"store": series % 100, "item": series // 100, "date": np.datetime64("2020-01-01") + day}
    whole = pa.table({"id": np.arange(len(day)), **keys, "y": random.poisson(rate)})
    folder.mkdir()
    csv.write_csv(whole[: shape.rows], folder / "train.csv")
    csv.write_csv(whole[shape.rows :].drop_columns("y"), folder / "test.csv")


def watch_run(workspace: Path) -> tuple[Counter, float]:
    """Seconds by stage, with DVC's own apart, and the peak memory in GB."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    run = psutil.Popen(["dvc", "repro"], cwd=workspace, env=ENVIRONMENT, **pipes)
    memory = [0]

    def watch_memory() -> None:
        while run.poll() is None:
            with suppress(psutil.Error):
                processes = [run, *run.children(recursive=True)]
                memory.append(sum(process.memory_full_info().pss for process in processes))
            time.sleep(0.5)

    threading.Thread(target=watch_memory, daemon=True).start()
    seconds, stage, since, lines = Counter(), "dvc", time.perf_counter(), []
    for line in run.stdout:
        lines.append(line)
        seconds[stage] += time.perf_counter() - since
        since = time.perf_counter()
        if started := re.match(r"Running stage '(\w+)", line):
            stage = started[1]
        elif line.startswith("Updating lock"):
            stage = "dvc"
    if run.wait():
        sys.exit("".join(lines))
    return seconds, max(memory) / 1e9


def measure(name: str, folder: Path) -> None:
    download, workspace = folder / "download", folder / "workspace"
    write, metric = (write_panel, "mae") if SHAPES[name].series else (write_download, "logloss")
    write(SHAPES[name], download)
    options = ["--from", download, "--metric", metric, "--preset", "fast"]
    init = timed("leadline", "init", workspace, *options)
    stages, memory = watch_run(workspace)
    disk = sum(file.stat().st_size for file in workspace.rglob("*") if file.is_file()) / 1e9
    raw = sum(file.stat().st_size for file in download.iterdir()) / 1e9
    predict = timed(
        "leadline", "predict", download / "test.csv", "-o", folder / "out.csv", cwd=workspace
    )
    print(
        f"{name}: run {stages.total():.0f} s, {1 - stages['train'] / stages.total():.0%} outside "
        f"train, {memory:.1f} GB of memory, {disk:.2f} GB of disk for {raw:.2f} GB of CSV; "
        f"init {init:.1f} s, predict {predict:.1f} s\n ",
        ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in stages.items()),
        flush=True,
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, Path(folder))
