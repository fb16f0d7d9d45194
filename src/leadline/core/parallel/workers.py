"""Where jobs run. Results come back in the jobs' order, so that this never changes a result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from leadline.core.parallel.local import Demand, local_workers
from leadline.core.stage import Plan, read_plan

Job = TypeVar("Job")
Output = TypeVar("Output")


class Workers(Protocol):
    def threads(self, jobs: int) -> list[int]:
        """How many threads each of so many jobs may use."""

    def map(self, function: Callable[[Any, Job], Output], jobs: Iterable[Job]) -> Iterator[Output]:
        """Yield `function(shared, job)` for each job."""


def start_workers(shared: object, plan: Plan, demand: Demand) -> AbstractContextManager[Workers]:
    """Workers that each hold `shared`."""
    compute = read_plan("compute")
    if scheduler := compute.get("scheduler"):
        from leadline.core.parallel.cluster import cluster_workers

        return cluster_workers(shared, scheduler, plan)
    return local_workers(shared, demand, compute.get("workers"))
