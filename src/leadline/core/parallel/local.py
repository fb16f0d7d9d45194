"""Workers on this machine: a single-threaded process a core."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from leadline.core.errors import UserError
from leadline.core.process import end_with_parent

# A forked worker starts with the libraries and the data in place. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
worker_state: dict[str, object] = {}


def start_worker(shared: object) -> None:
    worker_state["shared"] = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()


def call(function: Callable[[Any, Any], Any], job: object) -> Any:
    return function(worker_state["shared"], job)


@dataclass
class LocalWorkers:
    shared: object
    cores: int
    pool: ProcessPoolExecutor | None

    def threads_each(self, jobs: int) -> int:
        return max(self.cores // jobs, 1)

    def map(self, function: Callable[[Any, Any], Any], jobs: Iterable[Any]) -> Iterator[Any]:
        if self.pool is None:
            return (function(self.shared, job) for job in jobs)
        return self.pool.map(partial(call, function), jobs)


@contextmanager
def local_workers(shared: object, cores: int, max_jobs: int) -> Iterator[LocalWorkers]:
    if min(cores, max_jobs) == 1:
        yield LocalWorkers(shared, cores, None)
        return
    context = multiprocessing.get_context(START_METHOD)
    with ProcessPoolExecutor(min(cores, max_jobs), context, start_worker, (shared,)) as pool:
        try:
            yield LocalWorkers(shared, cores, pool)
        except BrokenExecutor as error:
            raise UserError(
                "A worker was killed, most likely for want of memory. "
                "Set compute.workers lower in params.yaml, and run again."
            ) from error
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
