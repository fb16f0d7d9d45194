"""Run leadline with no editing on tasks whose test answers are known.

    python benchmarks/arena.py TASK... [--preset default] [--pretrained] [--out results.tsv]

Each task is a folder with download/, as a competition gives it, answers.csv.gz and task.json:

    metric       what `leadline init` is told
    judge        how the submission is scored: a name in JUDGES, or logloss, rmsle or mase
    id, targets  lists of the answers' columns; mase also reads a column `scale`
    references   others' scores by name; the column /NAME is leadline's score over that one
    leaderboard  every team's score, if there is one
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics
from timing import ENVIRONMENT

JUDGES = {
    "one_minus_auc": lambda truth, guess: 1 - metrics.roc_auc_score(truth, guess),
    "auc": metrics.roc_auc_score,
    "accuracy": metrics.accuracy_score,
    "f1": metrics.f1_score,
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
}
HIGHER_IS_BETTER = ("auc", "accuracy", "f1")


def score(task: dict, answers: pd.DataFrame, submission: pd.DataFrame) -> float:
    """By scikit-learn or by hand, so that a fault in leadline's metrics would show."""
    ids, targets, judge = task["id"], task["targets"], task["judge"]
    guesses = answers[ids].merge(submission, how="left", validate="one_to_one").drop(columns=ids)
    truth, guess = answers[targets[0]], guesses.iloc[:, 0]
    if judge == "logloss":
        classes = sorted(guesses)
        return metrics.log_loss(truth.astype(str), guesses[classes], labels=classes)
    if judge == "rmsle":
        return metrics.root_mean_squared_log_error(answers[targets], guesses[targets])
    if judge == "mase":
        return ((truth - guess).abs() / answers["scale"]).groupby(answers[ids[0]]).mean().mean()
    return JUDGES[judge](truth, guess)


def cpu_seconds() -> float:
    """Of the commands that have ended, with their own children."""
    return os.times().children_user + os.times().children_system


def attempt(folder: Path, workspace: Path, options: list[str]) -> dict:
    task = json.loads((folder / "task.json").read_text("utf-8"))
    row = {"track": folder.parent.name, "task": folder.name, "judge": task["judge"]}
    init = ["init", workspace, "--from", folder / "download", "--metric", task["metric"], *options]
    start, cpu_start = time.perf_counter(), cpu_seconds()
    for command, where in (init, None), (["run"], workspace):
        done = subprocess.run(
            ["leadline", *command], cwd=where, env=ENVIRONMENT, capture_output=True, text=True
        )
        if done.returncode:
            return row | {"failed": " ".join((done.stderr or done.stdout).split())[-300:]}
    row["seconds"] = round(time.perf_counter() - start, 1)
    row["cpu_seconds"] = round(cpu_seconds() - cpu_start, 1)
    submission = pd.read_csv(workspace / "submissions/submission.csv")
    answers = pd.read_csv(folder / "answers.csv.gz")
    answers = answers.dropna(subset=task["targets"], ignore_index=True)
    row["score"] = score(task, answers, submission)
    if task["judge"] == "mase":  # The CV score is in the metric that `init` was told.
        row["test_as_cv"] = score(task | {"judge": task["metric"]}, answers, submission)
    row["cv"] = json.loads((workspace / "metrics/summary.json").read_text("utf-8"))["score"]
    if board := task.get("leaderboard"):
        sign = 1 if task["judge"] in HIGHER_IS_BETTER else -1
        row["share_of_teams_ahead"] = np.mean(sign * np.array(board) > sign * row["score"]).round(3)
    return row | {f"/{name}": row["score"] / value for name, value in task["references"].items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--pretrained", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the workspaces")
    parser.add_argument("--out", type=Path, help="a file for the results, separated by tabs")
    given = parser.parse_args()
    options = ["--preset", given.preset, *(["--pretrained"] if given.pretrained else [])]
    rows = []
    for folder in map(Path.resolve, given.tasks):
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(attempt(folder, Path(given.keep or scratch, folder.name), options))
        print(json.dumps(rows[-1]), flush=True)
    results = pd.DataFrame(rows)
    if given.out:
        results.to_csv(given.out, sep="\t", index=False)
    print("Geometric means of score over reference:")
    for track, ratios in results.filter(regex="^/").groupby(results["track"]):
        print(track, np.exp(np.log(ratios).mean()).dropna().round(3).to_dict())


if __name__ == "__main__":
    main()
