"""Commits of chosen files alone. They are built aside, so a kill leaves the checkout whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from leadline.core.errors import UserError, listing
from leadline.core.files import write_text
from leadline.experiments.git import (
    find_commit,
    git,
    git_path,
    identity,
    prefix,
    private_folder,
    store_blob,
)

# A blob for each path, or None to remove it.
Blobs = Mapping[str, str | None]
UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "MERGE_HEAD": "merge",
}


@contextmanager
def writing_history(may_merge: bool = False) -> Iterator[None]:
    """Be the repository's only writer of attempts, at a time when git can take a commit."""
    prefix()
    with FileLock(private_folder() / "lock"):
        own = git_path("HEAD").parent
        for marker, operation in UNDER_WAY.items():
            if (own / marker).exists() and not (may_merge and operation == "merge"):
                raise UserError(
                    f"A git {operation} is under way. Finish it, or run `git {operation} --abort`."
                )
        if (own / "index.lock").exists():
            raise UserError(
                "Another git command is running here, or was killed. If none is running, delete "
                f"{own / 'index.lock'}."
            )
        yield


def stage(blobs: Blobs, index: Mapping[str, str] | None = None) -> None:
    start, lines = prefix(), []
    nothing = "0" * len(git("hash-object", "--stdin").strip())
    for path, blob in blobs.items():
        runs = os.name == "posix" and Path(path).is_file() and Path(path).stat().st_mode & 0o100
        mode = "0" if blob is None else "100755" if runs else "100644"
        lines.append(f"{mode} {blob or nothing}\t{start}{path}\0")
    git("update-index", "-z", "--index-info", feed="".join(lines), env=index)


def commit_on(parents: list[str], blobs: Blobs, message: str) -> str:
    """A commit that no ref points to yet. With several parents, it concludes the current merge."""
    with tempfile.TemporaryDirectory() as aside:
        index = {"GIT_INDEX_FILE": str(Path(aside, "index"))}
        if len(parents) > 1:
            shutil.copyfile(git_path("index"), index["GIT_INDEX_FILE"])
        elif parents:
            git("read-tree", parents[0], env=index)
        stage(blobs, index)
        conflicts = git("ls-files", "-z", "--unmerged", ":/", env=index).split("\0")[:-1]
        if names := sorted({entry.partition("\t")[2] for entry in conflicts}):
            raise UserError(f"The merge has conflicts in {listing(names)}. Fix and `git add` them.")
        tree = git("write-tree", env=index).strip()
    lineage = [option for parent in parents for option in ("-p", parent)]
    # Unlike `git commit`, `git commit-tree` does not read this setting.
    signs = git("config", "--type=bool", "--default=false", "commit.gpgsign").strip() == "true"
    signing = ["--gpg-sign"] if signs else []
    return git(*identity(), "commit-tree", tree, *lineage, *signing, feed=message + "\n").strip()


@dataclass
class Draft:
    """A commit on top of HEAD, which HEAD has yet to move to."""

    commit: str
    parents: list[str]
    blobs: Blobs
    new_files: Mapping[str, str]
    subject: str

    @classmethod
    def of(cls, message: str, new_files: Mapping[str, str], blobs: Blobs | None = None) -> "Draft":
        merged = git_path("MERGE_HEAD")
        parents = list(filter(None, [find_commit("HEAD")]))
        parents += merged.read_text("ascii").split() if merged.exists() else []
        blobs = {**(blobs or {}), **{path: store_blob(text) for path, text in new_files.items()}}
        commit = commit_on(parents, blobs, message)
        return cls(commit, parents, blobs, new_files, message.partition("\n")[0])

    def land(self) -> None:
        """Whatever else the user has staged stays staged."""
        for path, text in self.new_files.items():
            write_text(Path(path), text)
        stage(self.blobs)
        before = self.parents[0] if self.parents else ""
        git(*identity(), "update-ref", "-m", self.subject, "HEAD", self.commit, before)
        if len(self.parents) > 1:
            git("merge", "--quit")
