"""Files that DVC holds in git's place. An attempt lists them with their hashes.

DVC's `push` and `gc` see only what a pointer in the workspace names. So the files of all attempts
are also hard-linked into one folder, which has a pointer.
"""

import re
import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leadline.core.errors import UserError
from leadline.core.files import atomic, write_bytes
from leadline.experiments.attempt import Attempt
from leadline.experiments.contents import md5_of
from leadline.experiments.git import git, read_blobs

FOLDER = Path("submissions/held")
POINTER = "submissions/held.dvc"


def as_listing(held: dict[str, str]) -> str:
    """In the format of md5sum."""
    return "".join(f"{md5}  {path}\n" for path, md5 in sorted(held.items()))


def held_by(attempts: Iterable[Attempt]) -> list[tuple[str, str]]:
    """Each path and md5 that these attempts list."""
    listings = read_blobs({attempt.held_blob for attempt in attempts if attempt.held_blob})
    text = b"".join(listings).decode(errors="surrogateescape")
    return [(path, md5) for md5, path in re.findall(r"(?m)^([0-9a-f]{32})  (.+)$", text)]


def keep_out_of_git(path: str) -> None:
    ignore, pattern = Path(".gitignore"), "/" + re.sub(r"([*?\[\\]| $)", r"\\\1", path)
    lines = ignore.read_bytes().splitlines() if ignore.exists() else []
    if (line := pattern.encode(errors="surrogateescape")) not in lines:
        write_bytes(ignore, b"\n".join([*lines, line, b""]))


def untrack(folder: str) -> None:
    """DVC refuses a folder that git tracks."""
    git("rm", "-r", "--cached", "--force", "--quiet", "--ignore-unmatch", "--", folder)
    keep_out_of_git(folder)


@dataclass
class Store:
    repo: Any

    def md5(self, path: str) -> str:
        """DVC remembers it, so gigabytes of unchanged data are not read again."""
        from dvc_data.hashfile.hash import hash_file

        place = str(Path(path).absolute())
        return str(hash_file(place, self.repo.fs, "md5", state=self.repo.state)[1].value)

    def hold(self, path: str) -> str:
        md5 = self.md5(path)
        if not self.cached(md5).exists():
            self.repo.cache.local.add(str(Path(path).absolute()), self.repo.fs, md5)
        return md5

    def cached(self, md5: str) -> Path:
        return Path(self.repo.cache.local.oid_to_path(md5))

    def locate(self, md5: str) -> Path | None:
        return next(filter(Path.exists, (self.cached(md5), FOLDER / md5)), None)

    def take_over(self, folder: str) -> None:
        untrack(folder)
        self.repo.add(folder, relink=False)

    def gather(self, md5s: Collection[str]) -> None:
        """Point at those of these files that are on this machine."""
        for md5 in md5s:
            if self.cached(md5).exists() and not (FOLDER / md5).exists():
                with atomic(FOLDER / md5) as partial:
                    try:
                        partial.hardlink_to(self.cached(md5))
                    except OSError:
                        shutil.copyfile(self.cached(md5), partial)
        if FOLDER.exists():
            keep_out_of_git(FOLDER.as_posix())
            self.repo.add(str(FOLDER), relink=False)

    def retrieve(self, held: dict[str, str]) -> dict[str, Path]:
        """An intact copy of each file. What is not here is fetched, if DVC has a default remote."""
        from dvc_data.hashfile.hash_info import HashInfo

        absent = [HashInfo("md5", md5) for md5 in set(held.values()) if not self.locate(md5)]
        if absent and (remote := self.repo.config["core"].get("remote")):
            print(f"Fetching from the DVC remote '{remote}'.")
            self.repo.cloud.pull(absent)
        copies = {}
        for path, md5 in held.items():
            if (copy := self.locate(md5)) is None or md5_of(copy) != md5:
                raise UserError(
                    f"DVC holds this attempt's {path} (md5 {md5}), but no intact copy is here or "
                    "on a default remote. Run `dvc push` where the attempt was recorded."
                )
            copies[path] = copy
        return copies
