"""All that leadline uses of DVC's internals, quiet, and with its failures as plain errors."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leadline.core.errors import UserError


@dataclass
class Dvc:
    repo: Any

    def status(self, pipeline: Path) -> dict[str, list[Any]]:
        """As `dvc status --json` gives it."""
        return self.repo.status([str(pipeline)], with_deps=True)

    def add(self, folder: Path) -> None:
        self.repo.add(str(folder), relink=False)

    def md5(self, path: str) -> str:
        """DVC remembers it, so gigabytes of unchanged data are not read again."""
        from dvc_data.hashfile.hash import hash_file

        place = str(Path(path).absolute())
        return str(hash_file(place, self.repo.fs, "md5", state=self.repo.state)[1].value)

    def cache_path(self, md5: str) -> Path:
        return Path(self.repo.cache.local.oid_to_path(md5))

    def add_to_cache(self, path: str) -> str:
        md5 = self.md5(path)
        if not self.cache_path(md5).exists():
            self.repo.cache.local.add(str(Path(path).absolute()), self.repo.fs, md5)
        return md5

    @property
    def default_remote(self) -> str | None:
        return self.repo.config["core"].get("remote")

    def fetch(self, md5s: Collection[str]) -> None:
        from dvc_data.hashfile.hash_info import HashInfo

        self.repo.cloud.pull([HashInfo("md5", md5) for md5 in md5s])

    def run_cache_entries(self) -> Iterator[Path]:
        """A file for each run of a stage, in the form of a stage in dvc.lock."""
        return Path(self.repo.stage_cache.cache_dir).glob("*/*/*")


@contextmanager
def opened_dvc() -> Iterator[Dvc]:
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
