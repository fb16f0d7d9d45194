"""An attempt's files that are not in git. It lists them with their hashes.

Each has a backup under .git, where no DVC command deletes it. It is a hard link into DVC's cache,
so it takes no space. `dvc push` sees only what a pointer names, so the files that may be shared
are also linked into one folder, which has a pointer.
"""

import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from leadline.core.dvc import Dvc
from leadline.core.errors import UserError
from leadline.core.files import atomic, write_bytes
from leadline.experiments.attempt import Attempt
from leadline.experiments.contents import is_code, is_credential, md5_of
from leadline.experiments.git import git, private_folder, read_blobs

SHARED = Path("submissions/held")
POINTER = "submissions/held.dvc"


def as_listing(tracked: dict[str, str]) -> str:
    """In the format of md5sum."""
    return "".join(f"{md5}  {path}\n" for path, md5 in sorted(tracked.items()))


def tracked_files(attempts: Iterable[Attempt]) -> list[tuple[str, str]]:
    """The path and md5 of each file that DVC tracks for these attempts."""
    listings = read_blobs({attempt.listing_blob for attempt in attempts if attempt.listing_blob})
    text = b"".join(listings).decode(errors="surrogateescape")
    return [(path, md5) for md5, path in re.findall(r"(?m)^([0-9a-f]{32})  (.+)$", text)]


def keep_out_of_git(path: str) -> None:
    ignore, pattern = Path(".gitignore"), "/" + re.sub(r"([*?\[\\]| $)", r"\\\1", path)
    lines = ignore.read_bytes().splitlines() if ignore.exists() else []
    if (line := pattern.encode(errors="surrogateescape")) not in lines:
        write_bytes(ignore, b"\n".join([*lines, line, b""]))


def remove_from_git(folder: str) -> None:
    """DVC refuses a folder that git tracks."""
    git("rm", "-r", "--cached", "--force", "--quiet", "--ignore-unmatch", "--", folder)
    keep_out_of_git(folder)


@dataclass
class Store:
    dvc: Dvc
    backups: Path = field(default_factory=lambda: private_folder() / "files")

    def locate(self, md5: str) -> Path | None:
        places = self.dvc.cached(md5), self.backups / md5, SHARED / md5
        return next(filter(Path.exists, places), None)

    def track(self, path: str) -> str:
        """Copy a file into DVC's cache. Returns its md5."""
        md5 = self.dvc.md5(path)
        if not self.dvc.cached(md5).exists():
            self.dvc.cache_file(path, md5)
        return md5

    def back_up(self, path: str) -> str:
        """Keep a copy on this machine alone. Returns its md5."""
        md5 = self.dvc.md5(path)
        if copy := self.locate(md5):
            link(copy, self.backups / md5)
        else:
            with atomic(self.backups / md5) as partial:
                shutil.copy(path, partial)
        return md5

    def gather(self, tracked: Iterable[tuple[str, str]]) -> None:
        """Back up those of these files that are on this machine, and show them to `dvc push`."""
        for path, md5 in set(tracked):
            if copy := self.locate(md5):
                link(copy, self.backups / md5)
                # Attempts of the first release list these too.
                if is_code(path) or is_credential(path):
                    (SHARED / md5).unlink(missing_ok=True)
                else:
                    link(copy, SHARED / md5)
        if SHARED.exists():
            keep_out_of_git(SHARED.as_posix())
            self.dvc.add(str(SHARED))

    def retrieve(self, tracked: dict[str, str]) -> dict[str, Path]:
        """An intact copy of each file. What is not here is fetched, if DVC has a default remote."""
        absent = {md5 for md5 in tracked.values() if not self.locate(md5)}
        if absent and self.dvc.default_remote:
            print(f"Fetching from the DVC remote '{self.dvc.default_remote}'.")
            self.dvc.fetch(absent)
        copies = {}
        for path, md5 in tracked.items():
            if (copy := self.locate(md5)) is None or md5_of(copy) != md5:
                raise UserError(
                    f"DVC tracks this attempt's {path} (md5 {md5}), but no intact copy is here or "
                    "on a default remote. Run `dvc push` where the attempt was recorded."
                )
            copies[path] = copy
        return copies


def link(source: Path, target: Path) -> None:
    if not target.exists():
        with atomic(target) as partial:
            try:
                partial.hardlink_to(source)
            except OSError:
                shutil.copyfile(source, partial)
