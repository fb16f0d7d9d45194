"""Where jobs run. Results come back in the jobs' order, so that this never changes a result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from leadline.core.parallel.local import local_workers
from leadline.core.process import available_cores
from leadline.core.stage import Plan, read_plan

Job = TypeVar("Job")
Output = TypeVar("Output")


class Workers(Protocol):
    def threads_each(self, jobs: int) -> int:
        """How many threads a job may use when this many run together."""

    def map(self, function: Callable[[Any, Job], Output], jobs: Iterable[Job]) -> Iterator[Output]:
        """Yield `function(shared, job)` for each job."""


def start_workers(shared: object, plan: Plan, max_jobs: int) -> AbstractContextManager[Workers]:
    """Workers that each hold `shared`. No more than `max_jobs` jobs will be ready at once."""
    compute = read_plan("compute")
    if scheduler := compute.get("scheduler"):
        from leadline.core.parallel.cluster import cluster_workers

        return cluster_workers(shared, scheduler, plan)
    return local_workers(shared, compute.get("workers") or available_cores(), max_jobs)
