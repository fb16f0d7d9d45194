"""Running git. Only its plumbing is used for the history, which no user setting changes."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from leadline.core.errors import UserError


class GitError(UserError):
    pass


def git_bytes(
    *arguments: str | Path,
    cwd: Path | None = None,
    feed: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=cwd,
            input=feed,
            capture_output=True,
            env=os.environ | dict(env or {}),
        )
    except FileNotFoundError as error:
        raise UserError("git is not installed, or not on PATH. Install it.") from error
    if done.returncode:
        raise GitError(f"git failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def git(
    *arguments: str | Path,
    cwd: Path | None = None,
    feed: str = "",
    env: Mapping[str, str] | None = None,
) -> str:
    fed = feed.encode(errors="surrogateescape")
    return git_bytes(*arguments, cwd=cwd, feed=fed, env=env).decode(errors="surrogateescape")


def identity(cwd: Path | None = None) -> list[str]:
    """Options that let git commit for a user who has set no name or address."""
    stand_ins = {"user.name": "leadline", "user.email": "leadline@localhost"}
    unset = [key for key in stand_ins if not git("config", "--default=", key, cwd=cwd).strip()]
    return [option for key in unset for option in ("-c", f"{key}={stand_ins[key]}")]


def prefix() -> str:
    """The workspace's place in its repository: empty, or a path that ends with a slash."""
    try:
        return git("rev-parse", "--show-prefix").removesuffix("\n")
    except GitError as error:
        raise UserError(
            f"The history is kept in git, which cannot use {Path.cwd()}. If this is no "
            f"repository, run `git init`.\n{error}"
        ) from error


def git_path(name: str) -> Path:
    """One of this working tree's files under .git."""
    return Path(git("rev-parse", "--git-path", name).removesuffix("\n")).absolute()


def private_folder() -> Path:
    """A place that no commit, checkout or clean touches, shared by all working trees."""
    return Path(git("rev-parse", "--git-common-dir").removesuffix("\n"), "leadline").absolute()


def find_commit(revision: str) -> str | None:
    try:
        return git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    except GitError:
        return None


def find_experiment(name: str) -> str | None:
    """The commit of the latest `dvc exp run` with this name."""
    listed = git("for-each-ref", "--sort=-committerdate", "refs/exps/*/*/*").splitlines()
    return next((line.split()[0] for line in listed if line.endswith(f"/{name}")), None)


def current_branch() -> str | None:
    return git("branch", "--show-current").strip() or None


def tree_of(commit: str | None) -> dict[str, str]:
    """The blob of each of the workspace's files in a commit."""
    entries = git("ls-tree", "-r", "-z", commit).split("\0")[:-1] if commit else []
    described = (entry.split("\t", 1) for entry in entries)
    return {path: about.split()[2] for about, path in described if about.split()[1] == "blob"}


def list_files(*options: str) -> set[str]:
    return set(git("--literal-pathspecs", "ls-files", "-z", *options).split("\0")[:-1])


def committed_objects() -> set[str]:
    """All that the repository keeps. Not the stash or DVC's experiments, which get dropped."""
    refs = ["--exclude=refs/stash", "--exclude=refs/exps/*", "--all"]
    return set(git("rev-list", "--objects", "--no-object-names", *refs).split())


def read_blobs(blobs: Iterable[str]) -> list[bytes]:
    output = git_bytes("cat-file", "--batch", feed="".join(f"{b}\n" for b in blobs).encode())
    contents, position = [], 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        size = int(output[position:start].split()[2])
        contents.append(output[start : start + size])
        position = start + size + 1
    return contents


def blobs_of(paths: Iterable[str], store: bool = False) -> dict[str, str]:
    """Each file's blob, of its exact bytes: DVC would take other line endings for an edit."""
    paths = list(paths)
    feed = "".join(f"{Path(path).absolute()}\n" for path in paths)
    options = ["-w"] if store else []
    blobs = git("hash-object", *options, "--no-filters", "--stdin-paths", feed=feed)
    return dict(zip(paths, blobs.split(), strict=True))


def store_blob(text: str) -> str:
    return git("hash-object", "-w", "--no-filters", "--stdin", feed=text).strip()
