"""A git tag for each attempt, so that `dvc metrics diff attempt-1 attempt-2` works.

DVC reads metrics from a commit's files, and a leaderboard score comes after its attempt's commit.
So a score adds a commit on top of the attempt's, off every branch, and the tag moves there.
"""

import json
import re

from leadline.core import layout
from leadline.experiments.attempt import Attempt, as_text
from leadline.experiments.commits import commit_on
from leadline.experiments.git import find_commit, git, prefix, store_blob
from leadline.experiments.snapshot import original_commit

LEADERBOARD = (layout.METRICS / "leaderboard.json").as_posix()
# It declares the file above in the only commits that have it, so DVC never finds it missing.
DECLARATION = (layout.METRICS / "dvc.yaml").as_posix()


def tag_of(attempt: Attempt) -> str:
    """`attempt-7`, after the workspace's subfolder if any, and with the id if that is taken."""
    folders = [re.sub(r"[^\w-]+", "-", name).strip("-") or "_" for name in prefix().split("/")[:-1]]
    name = "/".join([*folders, f"attempt-{attempt.number}"])
    target = find_commit(f"refs/tags/{name}")
    is_free = target is None or target in attempt.commits or target in attempt.scoring_commits
    return name if is_free else f"{name}-{attempt.id}"


def place_tag(attempt: Attempt) -> str | None:
    """Returns the tag, or None where the attempt's commit is not in this clone."""
    if (commit := original_commit(attempt)) is None:
        return None
    boards = {}
    for score in attempt.scores:
        boards[score.board] = score.value
        files = {
            score.path(attempt): as_text(score),
            LEADERBOARD: json.dumps(boards, indent=2) + "\n",
            DECLARATION: "metrics: [leaderboard.json]\n",
        }
        # With a fixed author and time, every clone makes the same commit.
        fixed = {"NAME": "leadline", "EMAIL": "leadline@localhost", "DATE": score.recorded}
        env = {f"GIT_{who}_{key}": fixed[key] for who in ("AUTHOR", "COMMITTER") for key in fixed}
        blobs = {path: store_blob(text) for path, text in files.items()}
        message = f"Show attempt {attempt.number}'s {score.board} score, {score.value}, to DVC"
        commit = commit_on([commit], blobs, message, env)
    tag = tag_of(attempt)
    git("update-ref", f"refs/tags/{tag}", commit)
    return tag
