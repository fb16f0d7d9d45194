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
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from leadline.core import layout
from leadline.core.errors import UserError, plain_errors
from leadline.core.process import end_with_parent, use_one_thread


def call_isolated(folder: Path, function: str, /, *arguments: Any, **options: Any) -> Any:
    """Call `module:name` there. What it prints is printed here, and its errors are raised here."""
    with tempfile.TemporaryDirectory(prefix="leadline-") as aside:
        request, reply = Path(aside, "request"), Path(aside, "reply")
        request.write_bytes(pickle.dumps((function, arguments, options)))
        with subprocess.Popen(
            # -P: a file in the workspace must not shadow a module that leadline imports.
            [sys.executable, "-P", "-u", "-m", __name__, request, reply],
            cwd=folder,
            env=os.environ | {"PYTHONIOENCODING": "utf-8:replace"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as child:
            try:
                # A notebook shows what goes through sys.stdout, not what a child inherits.
                for line in child.stdout or ():
                    print(line, end="", flush=True)
            except BaseException:
                child.kill()
                raise
        if child.returncode:
            raise UserError(
                f"leadline's process ended with status {child.returncode}. If it printed no "
                "reason, it probably ran out of memory."
            )
        result, error = pickle.loads(reply.read_bytes())
    if error:
        raise error
    return result


def call_here(folder: Path, function: str, /, *arguments: Any, **options: Any) -> Any:
    """The same, for a process that does nothing else."""
    os.chdir(folder)
    sys.path += [str(folder / root) for root in layout.CODE_ROOTS]
    return resolve_name(function)(*arguments, **options)


def serve(request: Path, reply: Path) -> None:
    use_one_thread()
    end_with_parent()
    function, arguments, options = pickle.loads(request.read_bytes())
    outcome: tuple[Any, Exception | None]
    try:
        with plain_errors():
            outcome = call_here(Path.cwd(), function, *arguments, **options), None
    except SystemExit as stop:
        outcome = None, UserError(str(stop.code).removeprefix("Error: "))
    except Exception:
        # As text, since the error's class may be one that only this process can import.
        outcome = None, RuntimeError(f"{function} failed.\n\n{traceback.format_exc()}")
    reply.write_bytes(pickle.dumps(outcome))


if __name__ == "__main__":
    serve(*map(Path, sys.argv[1:]))
