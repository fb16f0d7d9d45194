"""Mistakes that the user can fix, told apart from bugs."""

import difflib
import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MAX_LISTED = 12


class UserError(Exception):
    """Shown without a traceback. The message names the place, the value and the fix."""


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
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run again to carry on from here.")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.exit("Error: the disk is full. Free some space (`dvc gc -w` may help) and run again.")
