"""What a container or a batch system allows. Linux shows such a process the whole host."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIP, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def cpu_quota() -> float:
    """In cores. Infinite where there is none."""
    found = settings("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    quotas = (int(quota) / int(period) for quota, period in found if quota.isdigit())
    return min(quotas, default=math.inf)


def memory_left() -> float:
    """In bytes. Cached files count as free, since the kernel drops them when it must."""
    left = math.inf
    files = ["memory.max", "memory.stat"], ["memory.limit_in_bytes", "memory.stat"]
    for limit, *statistics in settings("memory", *files):
        used = dict(zip(statistics[::2], statistics[1::2], strict=True))
        if limit.isdigit():
            left = min(left, int(limit) - int(used.get("anon") or used.get("total_rss", "0")))
    return left


def settings(controller: str, in_v2: list[str], in_v1: list[str]) -> Iterator[list[str]]:
    """The words of these files, in this process's control group and in each one above it."""
    for line in MEMBERSHIP.read_text("utf-8").splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        own, names = Path(group.lstrip("/")), in_v1 if controllers else in_v2
        for folder in own, *own.parents:
            with suppress(OSError):
                files = (CGROUPS / controllers / folder / name for name in names)
                yield [word for file in files for word in file.read_text("utf-8").split()]
