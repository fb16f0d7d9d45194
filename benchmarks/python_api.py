"""Time the Python API beside the command line, on Titanic: python benchmarks/python_api.py.

Each figure is the least CPU time of three, with all child processes. pandas is imported already,
as in a notebook.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import leadline


def cpu_seconds(action):
    def once():
        before = sum(os.times()[:4])
        action()
        return sum(os.times()[:4]) - before

    return min(once() for _ in range(3))


def main():
    with tempfile.TemporaryDirectory() as folder:
        workspace = leadline.init(Path(folder, "titanic"))
        workspace.run(quiet=True)
        workspace.record("Baseline")
        test = workspace.path / "data/raw/test.csv"
        cases = {
            "run, with nothing to do": (partial(workspace.run, quiet=True), ["run"]),
            "record": (partial(workspace.record, "Again"), ["record", "-m", "Again"]),
            "history": (workspace.history, ["history"]),
            "compare": (workspace.compare, ["compare"]),
            "predict": (
                partial(workspace.predict, pd.read_csv(test)),
                ["predict", test, "-o", Path(folder, "out.csv")],
            ),
            "fold": (partial(workspace.fold, "parties"), None),
            "folds, all 30": (lambda: list(workspace.folds("parties")), None),
            "try_model": (partial(workspace.try_model, "xgboost"), None),
        }
        run = partial(subprocess.run, cwd=workspace.path, check=True, capture_output=True)
        for name, (call, command) in cases.items():
            whole = partial(run, [sys.executable, "-m", "leadline", *(command or [])])
            beside = f"{cpu_seconds(whole):6.2f} s as a command" if command else ""
            print(f"{name:<26}{cpu_seconds(call):6.2f} s in Python {beside}", flush=True)


if __name__ == "__main__":
    main()
