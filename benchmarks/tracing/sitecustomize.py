"""With this folder on PYTHONPATH, each stage appends its jobs' CPU times to the file $TRACE."""

import atexit
import json
import os
import sys
import time
from functools import partial
from pathlib import Path


def timed_job(function, shared, job):
    """The result, its CPU seconds, and how many of those its other threads took."""
    process, thread = time.process_time(), time.thread_time()
    result = function(shared, job)
    seconds = time.process_time() - process
    threads = getattr(getattr(job, "options", job), "threads", 1)
    helped = seconds - (time.thread_time() - thread)
    return result, {"seconds": seconds, "threads": threads, "helped": helped}


def trace_stage() -> None:
    from leadline.core.parallel import local

    stage = {"name": " ".join(sys.orig_argv[2:]).removeprefix("stages."), "batches": []}
    plain_map, plain_size, start = local.LocalWorkers.map, local.pool_size, time.perf_counter()

    def pool_size(demand, *more):
        stage["demand"] = demand
        return plain_size(demand, *more)

    def traced_map(workers, function, jobs):
        stage["batches"].append(batch := [])
        for result, times in plain_map(workers, partial(timed_job, function), jobs):
            batch.append(times)
            yield result

    @atexit.register
    def write() -> None:
        stage.update(seconds=sum(os.times()[:4]), wall=time.perf_counter() - start)
        with Path(os.environ["TRACE"]).open("a", encoding="utf-8") as file:
            print(json.dumps(stage), file=file)

    local.LocalWorkers.map, local.pool_size = traced_map, pool_size


if sys.orig_argv[1:2] == ["-m"] and sys.orig_argv[2].startswith("stages."):
    trace_stage()
