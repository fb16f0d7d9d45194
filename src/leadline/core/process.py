"""How leadline's processes share the machine."""

import os
import sys
import threading
import time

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

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
