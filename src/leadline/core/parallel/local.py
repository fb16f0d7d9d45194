"""Workers on this machine: as many processes as its cores, its memory and the jobs allow."""

import math
import multiprocessing
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import psutil

from leadline.core.errors import UserError
from leadline.core.parallel.container import memory_left
from leadline.core.process import available_cores, end_with_parent, set_up_process

# A forked worker starts with the libraries and the data in place. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
MAX_PROCESSES_ON_WINDOWS = 61
# A spawned worker must import the libraries, which less work than this does not repay.
MIN_SECONDS_FOR_A_SPAWN = 2
# What a worker takes before it has a job, and the share of free memory that all of them may take.
IDLE_WORKER_BYTES, MEMORY_SHARE = 1e8, 0.8
worker_state: dict[str, object] = {}


class Demand(NamedTuple):
    """The most that a stage's jobs can use."""

    jobs: int  # At once.
    memory: float = 0  # Bytes for each, beyond what they share.
    threads: int = 1  # For each.
    seconds: float = math.inf  # Of work in all, where that can be estimated.


def start_worker(shared: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    set_up_process()
    worker_state["shared"] = shared
    if isinstance(shared, bytearray):
        worker_state["shared"] = pickle.loads(shared)
        shared.clear()  # The pool holds on to it.


def call(function: Callable[[Any, Any], Any], job: object) -> Any:
    return function(worker_state["shared"], job)


@dataclass
class LocalWorkers:
    shared: object
    cores: int = 1
    processes: int = 1
    max_threads: int = 1
    pool: ProcessPoolExecutor | None = None

    def threads(self, jobs: int) -> list[int]:
        """Jobs run in waves, and each wave shares all the cores, so a short last one gets more."""
        last = jobs % self.processes
        together = [self.processes] * (jobs - last) + [last] * last
        return [min(round(self.cores / count), self.max_threads) for count in together]

    def map(self, function: Callable[[Any, Any], Any], jobs: Iterable[Any]) -> Iterator[Any]:
        if self.pool is None:
            return (function(self.shared, job) for job in jobs)
        return self.pool.map(partial(call, function), jobs)


def processes_in_memory(job_memory: float) -> int:
    free = min(psutil.virtual_memory().available, memory_left())
    # A spawned worker has its own copy of the libraries and the data.
    idle = IDLE_WORKER_BYTES if START_METHOD == "fork" else psutil.Process().memory_info().rss
    return max(int(MEMORY_SHARE * free / (idle + job_memory)), 1)


def pool_size(demand: Demand, cores: int, insists: bool) -> int:
    wanted = min(cores, demand.jobs, MAX_PROCESSES_ON_WINDOWS if sys.platform == "win32" else cores)
    if insists:
        return wanted
    if START_METHOD == "spawn":
        wanted = max(int(min(wanted, demand.seconds / MIN_SECONDS_FOR_A_SPAWN)), 1)
    if wanted <= (fitting := processes_in_memory(demand.memory)):
        return wanted
    print(
        f"  Running {fitting} at a time, not {wanted}, as each needs about "
        f"{demand.memory / 1e9:.1f} GB. Set compute.workers to choose.",
        flush=True,
    )
    return fitting


@contextmanager
def local_workers(shared: object, demand: Demand, asked: int | None) -> Iterator[LocalWorkers]:
    """`asked` is the user's number of cores, which overrules the estimate of memory."""
    cores = asked or available_cores()
    workers = LocalWorkers(shared, cores, pool_size(demand, cores, bool(asked)), demand.threads)
    if workers.processes == 1:
        yield workers
        return
    if START_METHOD == "spawn":
        # Or each worker would import the libraries while it reads, and the next would wait.
        shared = bytearray(pickle.dumps(shared))
    context = multiprocessing.get_context(START_METHOD)
    workers.pool = ProcessPoolExecutor(workers.processes, context, start_worker, (shared,))
    # OpenMP hangs in the fork of a thread that has used it, so a new thread makes the workers.
    # It must outlast them, since Linux ends them with it.
    with ThreadPoolExecutor(1) as new_thread, workers.pool:
        try:
            new_thread.submit(workers.pool.submit, int).result()
            yield workers
        except BrokenExecutor as error:
            raise UserError(
                "A worker was killed, most likely for want of memory. "
                f"Set compute.workers below {workers.processes} in params.yaml, and run again."
            ) from error
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
