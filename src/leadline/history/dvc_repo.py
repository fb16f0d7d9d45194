"""DVC's Python interface, with its failures as plain errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from leadline.core.errors import UserError


@contextmanager
def opened_dvc() -> Iterator[Any]:
    from dvc.exceptions import DvcException
    from dvc.lock import LockError
    from dvc.repo import Repo

    try:
        with Repo() as repo:
            yield repo
    except LockError as error:
        raise UserError("DVC is busy in this workspace. Wait for its run to end.") from error
    except DvcException as error:
        raise UserError(f"DVC says: {error}\n`leadline run` mends a broken dvc.lock.") from error
