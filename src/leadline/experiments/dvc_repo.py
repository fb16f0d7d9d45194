"""DVC's Python interface, quiet, and with its failures as plain errors."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from leadline.core.errors import UserError


@contextmanager
def opened_dvc() -> Iterator[Any]:
    from dvc.exceptions import DvcException
    from dvc.lock import LockError
    from dvc.repo import Repo

    # Otherwise it advises `git add` for files that are about to be committed.
    logger = logging.getLogger("dvc")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with Repo() as repo:
            yield repo
    except LockError as error:
        raise UserError("DVC is busy in this workspace. Wait for its run to end.") from error
    except DvcException as error:
        advice = " `leadline run` writes it anew." if "dvc.lock" in str(error) else ""
        raise UserError(f"DVC failed: {error}.{advice}") from error
    finally:
        logger.setLevel(level)
