"""Calling a function in a process of its own, whose working directory is the workspace.

The library reads relative paths, imports the user's files by name and limits NumPy's threads before
its import. None of that may reach a notebook's process, or depend on what the notebook did before.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from leadline.core.errors import UserError, plain_errors
from leadline.core.files import write_bytes
from leadline.core.process import end_with_parent, set_up_process

SECONDS_TO_END = 2


def show(line: str) -> None:
    print(line, flush=True)


def call_isolated(
    folder: Path,
    function: str,
    /,
    *arguments: Any,
    relay: Callable[[str], None] = show,
    **options: Any,
) -> Any:
    """Call `module:name` there. Each line that it prints is relayed, and its errors are raised."""
    with tempfile.TemporaryDirectory(prefix="leadline-") as aside:
        request, reply = Path(aside, "request"), Path(aside, "reply")
        request.write_bytes(pickle.dumps((function, arguments, options)))
        with subprocess.Popen(
            # -P: a file in the workspace must not shadow a module that leadline imports.
            [sys.executable, "-P", "-m", __name__, request, reply],
            cwd=folder,
            env=child_environment(),
            stdin=subprocess.DEVNULL,
            # A notebook shows what goes through sys.stdout, not what a child inherits.
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as child:
            try:
                for line in child.stdout or ():
                    relay(line.removesuffix("\n"))
            finally:
                # Ctrl-C reaches the child too, unless a notebook sent it.
                with suppress(subprocess.TimeoutExpired):
                    child.wait(SECONDS_TO_END)
                child.kill()
        if not reply.exists():
            raise UserError(
                f"leadline's process ended with status {child.returncode}. If it printed no "
                "reason, it probably ran out of memory."
            )
        result, error = pickle.loads(reply.read_bytes())
    if error:
        raise error
    return result


def child_environment() -> dict[str, str]:
    changed = {"PYTHONIOENCODING": "utf-8:replace", "PYTHONUNBUFFERED": "1"}
    if search_path := os.environ.get("PYTHONPATH"):
        places = (str(Path(place).absolute()) for place in search_path.split(os.pathsep))
        changed["PYTHONPATH"] = os.pathsep.join(places)
    return os.environ | changed


def serve(request: Path, reply: Path) -> None:
    set_up_process()
    end_with_parent()
    outcome: tuple[Any, Exception | None]
    try:
        with plain_errors():
            function, arguments, options = pickle.loads(request.read_bytes())
            outcome = resolve_name(function)(*arguments, **options), None
    except SystemExit as stop:
        outcome = None, UserError(str(stop.code).removeprefix("Error: "))
    except Exception:
        # As text, since the error's class may be one that only this process can import.
        outcome = None, RuntimeError(f"leadline's process failed.\n\n{traceback.format_exc()}")
    write_bytes(reply, pickle.dumps(outcome))


if __name__ == "__main__":
    serve(*map(Path, sys.argv[1:]))
