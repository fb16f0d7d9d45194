"""One side of a comparison: an attempt, a git revision or the workspace."""

from dataclasses import dataclass, field
from typing import Any

from leadline.core import layout
from leadline.core.dvc import opened_dvc
from leadline.core.errors import UserError
from leadline.experiments import contents
from leadline.experiments.attempt import Attempt
from leadline.experiments.contents import Provenance
from leadline.experiments.git import find_commit, find_experiment, read_blobs, tree_of
from leadline.experiments.ledger import Ledger
from leadline.experiments.lock_file import Lock, parse_yaml
from leadline.experiments.results import Results
from leadline.experiments.tracked import Store

WORKSPACE = "workspace"


@dataclass
class Snapshot:
    name: str
    results: Results
    params: dict[str, Any] | None  # None where the commit is missing.
    inputs: dict[str, str]
    versions: dict[str, str]
    submission_md5: str | None
    tree: dict[str, str] = field(default_factory=dict)
    attempt: Attempt | None = None
    remarks: list[str] = field(default_factory=list)

    def submission(self) -> bytes | None:
        """None if neither git nor this machine's DVC cache has it."""
        if blob := self.tree.get(contents.SUBMISSION):
            return read_blobs([blob])[0]
        if self.submission_md5 is None:
            return None
        if layout.SUBMISSION.exists() and contents.md5_of(layout.SUBMISSION) == self.submission_md5:
            return layout.SUBMISSION.read_bytes()
        with opened_dvc() as dvc:
            copy = Store(dvc).locate(self.submission_md5)
        return copy.read_bytes() if copy else None


def original_commit(attempt: Attempt) -> str | None:
    """None where this clone has only rebased, squashed or shallow copies, with other files."""
    for commit in attempt.commits:
        files = contents.restorable(tree_of(commit), attempt.sources)
        if contents.fingerprint(files) == attempt.fingerprint:
            return commit
    return None


def missing_commit(attempt: Attempt) -> str:
    return (
        f"This clone lacks the commit of attempt {attempt.number}, which was rebased, squashed or "
        "cut off by a shallow clone. Its tag keeps it: run `git push --tags` where it was "
        "recorded, and `git fetch --tags` here."
    )


def find_snapshot(name: str, ledger: Ledger) -> Snapshot:
    if name == WORKSPACE:
        from leadline.experiments.freshness import require_fresh

        require_fresh()
        return of_workspace(Provenance.of_workspace())
    if attempt := ledger.match(name):
        return of_attempt(attempt, ledger)
    if commit := find_commit(name) or find_experiment(name):
        return of_revision(name, commit)
    raise UserError(
        f"'{name}' is no attempt, no git revision, no DVC experiment and not '{WORKSPACE}'. "
        + ledger.choices()
    )


def of_workspace(provenance: Provenance) -> Snapshot:
    params, md5 = parse_yaml(layout.PARAMS.read_bytes()), contents.md5_of(layout.SUBMISSION)
    results = Results.of_workspace()
    return Snapshot(WORKSPACE, results, params, provenance.inputs, provenance.versions, md5)


def of_attempt(attempt: Attempt, ledger: Ledger) -> Snapshot:
    tree = tree_of(original_commit(attempt))
    return Snapshot(
        f"attempt {ledger.label(attempt)}",
        attempt.results,
        parse_yaml(read_blobs([tree[layout.PARAMS.name]])[0]) if tree else None,
        attempt.inputs,
        attempt.versions,
        attempt.submission["md5"],
        tree,
        attempt,
        [] if tree else [missing_commit(attempt)],
    )


def of_revision(name: str, commit: str) -> Snapshot:
    tree = tree_of(commit)
    code = [
        p for p in tree if p.endswith(".py") and not contents.lies_in(p, [contents.OWN_LIBRARY])
    ]
    wanted = [*contents.SCORE_FILES, layout.PARAMS.name, contents.LOCK, *code]
    paths = [path for path in wanted if path in tree]
    files = dict(zip(paths, read_blobs(tree[path] for path in paths), strict=True))
    try:
        results = Results.parse(*(files[path] for path in contents.SCORE_FILES))
    except (KeyError, ValueError) as error:
        raise UserError(
            f"{name} has no readable {layout.FOLD_SCORES.as_posix()}. Name an attempt, or a commit "
            "that holds a run's metrics."
        ) from error
    params, lock = parse_yaml(files.get(layout.PARAMS.name)), Lock.parse(files.get(contents.LOCK))
    hashes = {path: contents.md5_of_bytes(files[path]) for path in code}
    snapshot = Snapshot(name, results, params, lock.inputs | hashes, {}, lock.submission, tree)
    if not lock.ran_with(params):
        snapshot.remarks.append(
            f"{name} was committed without a rerun: its scores are older than its params."
        )
    return snapshot
