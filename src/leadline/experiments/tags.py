"""Git's names for attempts. None ever moves, so none needs `--force`.

A tag keeps a commit whose branch is gone, and carries it to other clones. It ends in the commit's
hash, so two clones never give one name to different commits. The short name, `attempt-7`, cannot
be such a tag: it is a ref that git and DVC resolve, but neither push nor fetch.
"""

import re

from leadline.experiments.git import find_commit, git, prefix


def tag_attempt(number: int, commit: str) -> str:
    """Returns the tag. The short name stays with the first attempt that took the number here."""
    tag = create_tag(f"attempt-{number}", commit)
    short_name = f"{folder_prefix()}attempt-{number}"
    if not find_commit(f"refs/{short_name}") and not find_commit(f"refs/tags/{short_name}"):
        git("update-ref", f"refs/{short_name}", commit)
    return tag


def create_tag(stem: str, commit: str) -> str:
    tag = f"{folder_prefix()}{stem}-{commit[:7]}"
    if not find_commit(f"refs/tags/{tag}"):
        git("update-ref", f"refs/tags/{tag}", commit)
    return tag


def folder_prefix() -> str:
    """The workspace's subfolder, if any, as a ref may spell it."""
    folders = (re.sub(r"[^\w-]+", "-", name).strip("-") for name in prefix().split("/")[:-1])
    return "".join(f"{folder or '_'}/" for folder in folders)
