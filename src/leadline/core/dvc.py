"""The only module that imports DVC. Most of what it uses is not DVC's public interface."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from leadline.core.errors import UserError

BUSY_LIST = Path(".dvc/tmp/rwlock")


@dataclass
class Dvc:
    repo: Any

    def status(self, targets: list[str]) -> dict[str, Any]:
        """What `dvc status --json --with-deps` prints."""
        return self.repo.status(targets, with_deps=True)

    def add(self, path: str) -> None:
        self.repo.add(path, relink=False)

    def md5(self, path: str) -> str:
        """DVC remembers it, so gigabytes of unchanged data are not read again."""
        from dvc_data.hashfile.hash import hash_file

        place = str(Path(path).absolute())
        return str(hash_file(place, self.repo.fs, "md5", state=self.repo.state)[1].value)

    def cache_file(self, path: str, md5: str) -> None:
        self.repo.cache.local.add(str(Path(path).absolute()), self.repo.fs, md5)

    def cached(self, md5: str) -> Path:
        """Where the cache has this content, if it has it."""
        return Path(self.repo.cache.local.oid_to_path(md5))

    def run_cache_entries(self) -> Iterator[Path]:
        """A file for each run of a stage, in the form of a stage in dvc.lock."""
        return Path(self.repo.stage_cache.cache_dir).glob("*/*/*")

    @property
    def default_remote(self) -> str | None:
        return self.repo.config["core"].get("remote")

    def fetch(self, md5s: Iterable[str]) -> None:
        """Bring these from the default remote into the cache."""
        from dvc_data.hashfile.hash_info import HashInfo

        self.repo.cloud.pull([HashInfo("md5", md5) for md5 in md5s])


@contextmanager
def opened_dvc() -> Iterator[Dvc]:
    """The working directory's DVC, quiet, and with its failures as plain errors."""
    from dvc.exceptions import DvcException
    from dvc.lock import LockError
    from dvc.repo import Repo

    # Otherwise it advises `git add` for files that are about to be committed.
    logger = logging.getLogger("dvc")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with Repo() as repo:
            yield Dvc(repo)
    except LockError as error:
        raise UserError("DVC is busy in this workspace. Wait for its run to end.") from error
    except DvcException as error:
        advice = " `leadline run` writes it anew." if "dvc.lock" in str(error) else ""
        raise UserError(f"DVC failed: {error}.{advice}") from error
    finally:
        logger.setLevel(level)


def run_dvc(arguments: list[str]) -> int:
    """DVC's command line, in this process. Returns its exit status."""
    from dvc.cli import main

    return main(arguments)


def is_valid_lock(path: Path) -> bool:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from voluptuous import Invalid

    try:
        COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(path))
    except (YAMLError, Invalid):
        return False
    return True


def discard_broken_busy_list() -> None:
    """DVC rewrites its list of paths in use in place, and cannot start if a kill cut that short."""
    try:
        json.loads(BUSY_LIST.read_bytes())
    except (FileNotFoundError, ValueError):
        BUSY_LIST.unlink(missing_ok=True)
