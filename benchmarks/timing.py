"""Timing whole commands, as a user runs them."""

import os
import subprocess
import sys
import time
from pathlib import Path

ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "DVC_NO_ANALYTICS": "1",
}


def cpu_seconds() -> float:
    """Of the commands that have ended so far, and of their own children."""
    return os.times().children_user + os.times().children_system


def timed(*command: object, cwd: Path | None = None, log: Path | None = None) -> float:
    """Wall-clock seconds. A command that fails ends the benchmark with its output."""
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=ENVIRONMENT, text=True, **pipes)
    seconds = time.perf_counter() - start
    if log:
        log.write_text(done.stdout)
    if done.returncode:
        sys.exit(done.stdout)
    return seconds
