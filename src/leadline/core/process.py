"""How leadline's processes share the machine."""

import io
import math
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from leadline.core.old_pandas import behave_like_pandas_3
from leadline.core.parallel.container import cpu_quota

THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    "VECLIB_MAXIMUM_THREADS",  # macOS
)
PR_SET_PDEATHSIG = 1
POLL_SECONDS = 0.2
SECONDS_TO_OBEY_CTRL_C = 5


def set_up_process() -> None:
    """The first call in each process of leadline's own, so that all of them compute alike."""
    use_one_thread()
    behave_like_pandas_3()
    # A pipe on Windows is in a code page, which lacks box lines and most alphabets.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def use_one_thread() -> None:
    """Sums then keep their order, whatever the number of cores."""
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    if "numpy" in sys.modules:  # Too late for the variables, as after an edit to a stage's script.
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)
    # Where a booster does get threads, they must not spin on a core that another process needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return math.ceil(min(cores, cpu_quota()))


def is_alive(process: Any) -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def end_with_parent() -> None:
    """Exit when the parent is killed, so that no orphan computes or writes behind a new run."""
    if sys.platform == "linux":
        import ctypes

        # The kernel does it, so it works even while a C call holds the GIL.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        return
    import psutil

    # Not `os.getppid`, which on Windows goes on naming a parent that has ended. There a virtual
    # environment's python.exe is also a launcher, which stays between the parent and this process.
    watched = psutil.Process().parents()[:2]
    has_launcher = sys.platform == "win32" and sys.prefix != sys.base_prefix
    if not (has_launcher and watched and watched[0].exe() == sys.executable):
        del watched[1:]

    def watch() -> None:
        while all(map(is_alive, watched)):
            time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def end_with_dvc() -> None:
    """Likewise for a stage. Some shells stay between it and DVC, and outlive DVC with it."""
    if not (mark := os.environ.get("DVC_STAGE")):
        return
    import multiprocessing

    import psutil

    # DVC marks what it starts, so it is the nearest ancestor without this stage's mark.
    with suppress(psutil.Error):
        runner = psutil.Process().parent()
        while runner and runner.environ().get("DVC_STAGE") == mark:
            runner = runner.parent()
        if runner:
            # A process, since a thread would stand still while a C call holds the GIL.
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            context.Process(target=guard, args=(os.getpid(), runner.pid), daemon=True).start()  # type: ignore[attr-defined]


def guard(stage_id: int, runner_id: int) -> None:
    """Kill the stage and its workers once the runner is gone, or if it does not obey Ctrl-C."""
    deadlines = [math.inf]
    signal.signal(
        signal.SIGINT, lambda *_: deadlines.append(time.monotonic() + SECONDS_TO_OBEY_CTRL_C)
    )
    import psutil

    with suppress(psutil.NoSuchProcess):
        stage = psutil.Process(stage_id)
        with suppress(psutil.NoSuchProcess):
            both = (stage, psutil.Process(runner_id))
            while time.monotonic() < min(deadlines) and all(map(is_alive, both)):
                time.sleep(POLL_SECONDS)
        for process in (*stage.children(recursive=True), stage):
            if process.pid != os.getpid():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
