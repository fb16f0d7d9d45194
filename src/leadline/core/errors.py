"""Mistakes that the user can fix, told apart from bugs."""

import difflib
import errno
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

MAX_LISTED = 12
INTERRUPTED = "Interrupted. Run again to carry on from here."


class UserError(Exception):
    """Shown without a traceback. The message names the place, the value and the fix."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows."""
        return [f"UserError: {self}"]


def listing(values: Iterable[object], most: int = MAX_LISTED) -> str:
    """The first few values, and how many more there are."""
    values = list(values)
    more = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(str, values[:most])) + more


def suggest(wrong: object, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or lists them when none is near."""
    by_lower = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(str(wrong).lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[nearest[0]]}'?"
    return f"Choose from: {listing(by_lower.values(), 30)}." if by_lower else "Remove it."


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the process with a message, not a traceback, for anything that isn't a bug."""
    handles_ctrl_c = (
        signal.getsignal(signal.SIGINT) is signal.default_int_handler
        and threading.current_thread() is threading.main_thread()
    )
    if handles_ctrl_c:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.exit(
            "Error: the disk is full. `leadline clean` frees the models and features of earlier "
            "runs, and keeps every attempt. Then run again."
        )
    finally:
        if handles_ctrl_c:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def interrupt(_: int, frame: FrameType | None) -> None:
    """Libraries turn an interrupted import into errors of their own, or swallow it."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            os.write(2, f"{INTERRUPTED}\n".encode())
            os._exit(1)
        frame = frame.f_back
    raise KeyboardInterrupt
