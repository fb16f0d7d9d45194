"""Committing the workspace's results as an attempt."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leadline.core import layout
from leadline.core.dvc import opened_dvc
from leadline.core.errors import UserError, listing
from leadline.experiments import contents
from leadline.experiments.attempt import Attempt, as_text, new_id, now, printable
from leadline.experiments.changes import changes_between
from leadline.experiments.commits import Draft, writing_history
from leadline.experiments.comparable import obstacle_between
from leadline.experiments.contents import Provenance
from leadline.experiments.freshness import require_fresh
from leadline.experiments.git import current_branch
from leadline.experiments.ledger import Ledger, read_ledger
from leadline.experiments.packing import pack
from leadline.experiments.results import Results
from leadline.experiments.significance import one_line, paired_test
from leadline.experiments.snapshot import of_attempt, of_workspace
from leadline.experiments.tags import tag_attempt
from leadline.experiments.tracked import Store, as_listing, tracked_files


@dataclass
class Recorded:
    attempt: Attempt
    tag: str
    verdict: str | None
    remarks: list[str]

    def __repr__(self) -> str:
        attempt, results = self.attempt, self.attempt.results
        score = f"{results.metric} {results.with_error}"
        details = filter(None, [self.verdict, *attempt.changes, *self.remarks])
        lines = [f"Recorded attempt {attempt.number}: {score}, tagged {self.tag}", *details]
        return "\n  ".join(map(printable, lines))


def record(message: str, add: Iterable[str] = ()) -> Recorded:
    """`add` names files that are new to git, and that the user agrees to share."""
    message = message.encode(errors="replace").decode().strip()
    if not message:
        raise UserError('The message is empty. Say what you tried: -m "Deeper trees".')
    with writing_history(may_merge=True):
        ledger = read_ledger()
        require_fresh()
        provenance = Provenance.of_workspace()
        watched = stamps(provenance.sources)
        current, base = of_workspace(provenance), ledger.base()
        added = {contents.relative(path) for path in add}
        with opened_dvc() as dvc:
            packing = pack(Store(dvc), provenance.sources, tracked_files(ledger.attempts), added)
        if edited := sorted({path for path, _ in watched ^ stamps(provenance.sources)}):
            raise UserError(
                f"{listing(edited)} changed just now. Run `leadline run` and record again."
            )

        in_git = {path: blob for path, blob in packing.blobs.items() if blob}
        before = of_attempt(base, ledger) if base else None
        changes = changes_between(before, current) if before else []
        obstacle = obstacle_between(before, current) if before else None
        attempt = Attempt(
            id=new_id(),
            number=ledger.next_number,
            recorded=now(),
            message=message,
            branch=current_branch(),
            results=current.results,
            submission={"md5": current.submission_md5, "bytes": layout.SUBMISSION.stat().st_size},
            previous=against(base, current.results, obstacle) if base else None,
            changes=list(map(str, changes)),
            sources=provenance.sources,
            inputs=provenance.inputs,
            versions=provenance.versions,
            fingerprint=contents.fingerprint(contents.restorable(in_git, provenance.sources)),
            private=packing.private,
        )
        files = {attempt.path: as_text(attempt)}
        if packing.tracked:
            files[attempt.listing_path] = as_listing(packing.tracked)
        draft = Draft.of(commit_message(attempt), files, packing.blobs)
        attempt.commits = [draft.commit]
        # The tag comes first: from here on, the attempt outlives a kill and its branch.
        tag = tag_attempt(attempt.number, draft.commit)
        draft.land()

    verdict = None
    if base:
        verdict = one_line(base.results, attempt.results, f"attempt {ledger.label(base)}", obstacle)
    remarks = [*repeats_of(attempt, ledger), *packing.remarks]
    if len(draft.parents) > 1:
        remarks.append("This commit concludes the merge.")
    if attempt.branch is None:
        remarks.append("You are on no branch. The tag keeps this attempt.")
    return Recorded(attempt, tag, verdict, remarks)


def stamps(sources: list[str]) -> set[tuple[str, int]]:
    fixed = [path for path in contents.FILES if path not in contents.POINTERS.values()]
    files = contents.files_in([*fixed, *contents.FOLDERS, *sources])
    return {(path, Path(path).stat().st_mtime_ns) for path in files}


def against(base: Attempt, results: Results, obstacle: str | None) -> dict[str, Any]:
    previous = {"id": base.id, "number": base.number}
    if obstacle:
        return previous | {"verdict": "not comparable", "difference": None}
    finding = paired_test(base.results, results)
    return previous | {"verdict": finding.verdict, "difference": finding.difference}


def commit_message(attempt: Attempt) -> str:
    results = attempt.results
    lines = [
        f"CV score: {results.metric} {results.with_error}",
        *(f"- {c}" for c in attempt.changes),
    ]
    return f"Attempt {attempt.number}: {attempt.message}\n\n" + "\n".join(lines)


def repeats_of(attempt: Attempt, ledger: Ledger) -> list[str]:
    twins = [other for other in ledger.attempts if other.submission == attempt.submission]
    if not twins:
        return []
    twin = next((twin for twin in twins if "public" in twin.leaderboard), twins[0])
    scored = f", which scored {twin.leaderboard['public']}" if "public" in twin.leaderboard else ""
    return [f"The submission is the same as attempt {ledger.label(twin)}'s{scored}."]
