"""Test error and whole-process time of leadline's presets beside AutoGluon's best quality.

    python benchmarks/quality.py WORK --autogluon PEER_ENV/bin/python --presets fast default

Results gather in WORK/results.jsonl, so entrants can be run one at a time.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import practice
from timing import timed

PEER = "autogluon"


def enter_autogluon(python: str, table: practice.Table, download: Path) -> tuple[Path, dict]:
    out = download.with_name(f"{PEER}.csv")
    script = Path(__file__).with_name("autogluon_entry.py")
    command = [python, script, download, table.target, table.metric, out]
    return out, {"seconds": timed(*command, log=out.with_suffix(".log"))}


def enter_leadline(preset: str, table: practice.Table, download: Path) -> tuple[Path, dict]:
    workspace = download.with_name(preset)
    log = workspace.with_suffix(".log")
    shutil.rmtree(workspace, ignore_errors=True)
    options = ["--from", download, "--metric", table.metric, "--preset", preset]
    timed("leadline", "init", workspace, *options)
    seconds = timed("dvc", "repro", cwd=workspace, log=log)
    score = json.loads((workspace / "metrics/summary.json").read_text())["score"]
    estimate = 1 - score if table.metric == "auc" else score
    return workspace / "submissions/submission.csv", {"seconds": seconds, "estimate": estimate}


def summarise(results: Path) -> None:
    rows = pd.read_json(results, lines=True).drop_duplicates(["table", "entrant"], keep="last")
    peer = rows[rows.entrant == PEER].set_index("table")
    for preset, runs in rows[rows.entrant != PEER].set_index("table").groupby("entrant"):
        ratios = pd.DataFrame(
            {
                "error / peer": runs.error / peer.error,
                "time / peer": runs.seconds / peer.seconds,
                "estimate / error": runs.estimate / runs.error,
            }
        ).loc[runs.index]
        ratios.loc["geometric mean"] = np.exp(np.log(ratios).mean())
        print(f"\n{preset}\n{ratios.round(3).join(runs[['error', 'seconds']]).to_string()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--autogluon", help="the Python of AutoGluon's environment")
    parser.add_argument("--presets", nargs="*", default=[])
    parser.add_argument("--tables", nargs="*", default=[table.name for table in practice.TABLES])
    options = parser.parse_args()
    results = options.work / "results.jsonl"
    for table in (table for table in practice.TABLES if table.name in options.tables):
        download = options.work.resolve() / table.name / "download"
        answers = practice.write(table, download)
        for entrant in [PEER] * bool(options.autogluon) + options.presets:
            if entrant == PEER:
                submission, facts = enter_autogluon(options.autogluon, table, download)
            else:
                submission, facts = enter_leadline(entrant, table, download)
            error = practice.error(table.metric, answers, pd.read_csv(submission))
            line = json.dumps({"table": table.name, "entrant": entrant, "error": error, **facts})
            print(line, flush=True)
            with results.open("a") as file:
                file.write(line + "\n")
    summarise(results)


if __name__ == "__main__":
    main()
