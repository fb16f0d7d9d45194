"""How leadline's processes share the machine."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def use_one_thread() -> None:
    """Call before importing NumPy. Sums then keep their order, whatever the number of cores."""
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    # Where a booster does get threads, they must not spin on a core that another process needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def available_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def end_with_parent() -> None:
    """Exit when the parent is killed, so that no orphan computes or writes behind a new run."""
    parent = os.getppid()
    exit_unless(lambda: os.getppid() == parent)


def end_with_dvc() -> None:
    """Likewise for a stage. Some shells stay between it and DVC, and outlive DVC with it."""
    if not (mark := os.environ.get("DVC_STAGE")):
        return
    import psutil

    def is_alive(process: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    # DVC marks what it starts, so it is the nearest ancestor without this stage's mark.
    with suppress(psutil.Error):
        runner = psutil.Process().parent()
        while runner and runner.environ().get("DVC_STAGE") == mark:
            runner = runner.parent()
        if runner:
            exit_unless(partial(is_alive, runner))


def exit_unless(holds: Callable[[], bool]) -> None:
    def watch() -> None:
        while holds():
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
