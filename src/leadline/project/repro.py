"""`dvc repro`, with this Python, one run at a time, and after repairing what a kill can break."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from leadline.config.load import load_params
from leadline.core import layout
from leadline.core.dvc import discard_broken_busy_list, is_valid_lock, run_dvc
from leadline.pipeline.template import require_current_pipeline


def reproduce(arguments: list[str]) -> int:
    require_current_pipeline()
    # DVC reads the models' names before any stage runs, and is cryptic about a bad one.
    load_params()
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    with only_run():
        # The run cache restores every result that the lock named.
        if layout.PIPELINE_LOCK.exists() and not is_valid_lock(layout.PIPELINE_LOCK):
            print("dvc.lock was cut short or has a merge conflict. Writing it anew.")
            layout.PIPELINE_LOCK.unlink()
        discard_broken_busy_list()
        return run_dvc(["repro", *arguments])


@contextmanager
def only_run() -> Iterator[None]:
    lock = FileLock(layout.LOCKS / "run")
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        print("Waiting for another run in this workspace to end.", flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
