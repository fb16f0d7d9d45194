"""How many cores a cold run keeps busy, and a simulation of it on 2 and on 16.

    python cores.py [ROWS | WORKSPACE | TRACE.jsonl ...]

ROWS is the default preset on a made-up table of 30 columns. A WORKSPACE must not have run yet.
Each run leaves a trace in the current folder, which can be replayed without running again.

The simulation gives the measured jobs to leadline's own rule for processes and threads. Whatever
is no job, such as DVC, imports and reading, counts as serial. Threads follow Amdahl's law, with
each stage's parallel share measured from its jobs that had threads. Memory bandwidth is ignored.
"""

import heapq
import json
import os
import sys
import tempfile
from pathlib import Path

from sizes import Shape, write_download
from timing import ENVIRONMENT, cpu_seconds, timed

from leadline.core.parallel.local import Demand, LocalWorkers

CORES = (2, 16)


def run(workspace: Path, trace: Path) -> Path:
    trace.write_text("")
    folders = [str(Path(__file__).resolve().with_name("tracing")), os.environ.get("PYTHONPATH", "")]
    ENVIRONMENT.update(
        PYTHONPATH=os.pathsep.join(filter(None, folders)), TRACE=str(trace.resolve())
    )
    before = cpu_seconds()
    wall, seconds = timed("dvc", "repro", cwd=workspace), cpu_seconds() - before
    for stage in read(trace):
        wall, seconds = wall - stage["wall"], seconds - stage["seconds"]
    with trace.open("a") as file:
        print(
            json.dumps({"name": "dvc", "batches": [], "seconds": seconds, "wall": wall}), file=file
        )
    return trace


def read(trace: Path) -> list[dict]:
    return list(map(json.loads, trace.read_text().splitlines()))


def jobs_of(stage: dict) -> list[dict]:
    return [job for batch in stage["batches"] for job in batch]


def serial_seconds(stage: dict) -> float:
    return stage["seconds"] - sum(job["seconds"] for job in jobs_of(stage))


def parallel_share(stage: dict) -> float:
    """Of work that n threads share, all but the first do (n - 1) / n."""
    threaded = [job for job in jobs_of(stage) if job["threads"] > 1]
    shared = sum(job["helped"] * job["threads"] / (job["threads"] - 1) for job in threaded)
    return min(shared / sum(job["seconds"] for job in threaded), 1) if threaded else 0


def simulated(stage: dict, cores: int) -> float:
    total, share = serial_seconds(stage), parallel_share(stage)
    for batch in stage["batches"]:
        demand = Demand(*stage["demand"])
        workers = LocalWorkers(None, cores, min(cores, demand.jobs), demand.threads)
        free_at = [0.0] * workers.processes
        for job, threads in zip(batch, workers.threads(len(batch)), strict=True):
            heapq.heapreplace(free_at, free_at[0] + job["seconds"] * (1 - share + share / threads))
        total += max(*free_at, sum(job["seconds"] for job in batch) / cores)
    return total


def show(trace: Path) -> None:
    titles = ["CPU s", "wall s", "serial s", *(f"on {cores}" for cores in CORES)]
    print(f"{trace.stem:30}", *(f"{title:>9}" for title in titles), "  in threads")
    rows = []
    for stage in read(trace):
        times = [stage["seconds"], stage["wall"], serial_seconds(stage)]
        rows.append(times := times + [simulated(stage, cores) for cores in CORES])
        share = parallel_share(stage)
        print(
            f"{stage['name']:30}", *(f"{t:9.1f}" for t in times), f"{share:12.0%}" if share else ""
        )
    seconds, wall, _, few, many = totals = list(map(sum, zip(*rows, strict=True)))
    print(f"{'all':30}", *(f"{t:9.1f}" for t in totals))
    print(f"Measured: {seconds / wall:.2f} cores busy.")
    print(
        f"Simulated: {seconds / few:.2f} of {CORES[0]} busy, {seconds / many:.1f} of {CORES[1]} "
        f"busy, {few / many:.1f} times faster.\n",
        flush=True,
    )


def trace_of(argument: str, folder: Path) -> Path:
    if not argument.isdigit():
        path = Path(argument)
        return path if path.is_file() else run(path, Path(f"cores-{path.name}.jsonl"))
    write_download(Shape(int(argument)), folder / "download")
    timed("leadline", "init", folder / "w", "--from", folder / "download", "--metric", "logloss")
    return run(folder / "w", Path(f"cores-{argument}.jsonl"))


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["10000", "150000", "600000"]:
        with tempfile.TemporaryDirectory() as folder:
            show(trace_of(argument, Path(folder)))
