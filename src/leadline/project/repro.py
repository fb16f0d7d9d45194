"""`dvc repro`, with this Python, one run at a time, and after mending what a kill can break."""

import json
import os
import sys
from pathlib import Path

from filelock import FileLock
from ruamel.yaml import YAML, YAMLError

from leadline.config.load import load_params
from leadline.core import layout

DVC_BUSY_LIST = Path(".dvc/tmp/rwlock")


def reproduce(arguments: list[str]) -> int:
    # DVC reads the models' names before any stage runs, and is cryptic about a bad one.
    load_params()
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    lock = FileLock(layout.LOCKS / "run")
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        print("Waiting for another run in this workspace to end.", flush=True)
        lock.acquire()
    try:
        mend()
        from dvc.cli import main as dvc

        return dvc(["repro", *arguments])
    finally:
        lock.release()


def mend() -> None:
    """DVC rewrites these two files in place. Both can go: the run cache restores every result."""
    if layout.PIPELINE_LOCK.exists() and not is_valid_lock(layout.PIPELINE_LOCK):
        print("dvc.lock was cut short or has a merge conflict. Writing it anew.")
        layout.PIPELINE_LOCK.unlink()
    try:
        json.loads(DVC_BUSY_LIST.read_bytes())
    except (FileNotFoundError, ValueError):
        DVC_BUSY_LIST.unlink(missing_ok=True)


def is_valid_lock(path: Path) -> bool:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from voluptuous import Invalid

    try:
        COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(path))
    except (YAMLError, Invalid):
        return False
    return True
