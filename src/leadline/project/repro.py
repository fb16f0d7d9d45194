"""`dvc repro`, with this Python, one run at a time, and after repairing what a kill can break."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from leadline.config.load import load_params
from leadline.core import layout
from leadline.core.dvc import discard_broken_busy_list, is_valid_lock, run_dvc
from leadline.core.files import write_text
from leadline.core.hashing import content_hash
from leadline.pipeline.plan.references import data_files
from leadline.pipeline.template import require_current_pipeline


def reproduce(arguments: list[str]) -> int:
    require_current_pipeline()
    # DVC reads the models' names before any stage runs, and is cryptic about a bad one.
    params = load_params()
    with only_run():
        os.environ["PATH"] = os.pathsep.join([*map(str, python_folders()), *os.get_exec_path()])
        # Before DVC looks at data/raw.dvc, so that it sees new data under an old mtime at once.
        for file in data_files(params.data):
            content_hash(Path(file))
        # An upgrade could not do this before the data was here, nor for a branch merged later.
        if any(b'\n  "columns"' not in f.read_bytes() for f in layout.KEPT.glob("*/about.json")):
            from leadline.experiments.kept import fingerprint_old_kept

            fingerprint_old_kept()
        # The run cache restores every result that the lock named.
        if layout.PIPELINE_LOCK.exists() and not is_valid_lock(layout.PIPELINE_LOCK):
            print("dvc.lock was cut short or has a merge conflict. Writing it anew.")
            layout.PIPELINE_LOCK.unlink()
        discard_broken_busy_list()
        return run_dvc(["repro", *arguments])


def python_folders() -> list[Path]:
    """Where dvc.yaml's `python` is this one. Outside a virtual environment it may be `python3`."""
    folder = Path(sys.executable).parent
    if (found := shutil.which("python", path=folder)) and Path(found).samefile(sys.executable):
        return [folder]
    # A script, since Python finds its environment beside a link, not beside the link's target.
    script = (layout.LOCKS / "bin/python").absolute()
    write_text(script, f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    script.chmod(0o755)
    return [script.parent, folder]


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
