"""Bringing an attempt's files back into the working tree. No commit or ref changes."""

import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from leadline.core import layout
from leadline.core.dvc import opened_dvc
from leadline.core.errors import UserError, listing
from leadline.core.files import atomic, write_text
from leadline.core.versions import version_of
from leadline.experiments import contents
from leadline.experiments.attempt import Attempt
from leadline.experiments.commits import writing_history
from leadline.experiments.contents import POINTERS, files_in
from leadline.experiments.git import blobs_of, committed_objects, read_blobs, tree_of
from leadline.experiments.ledger import Ledger, read_ledger
from leadline.experiments.lock_file import Lock
from leadline.experiments.snapshot import missing_commit, original_commit
from leadline.experiments.tracked import Store, remove_from_git, tracked_files

ASIDE = Path("set-aside")


@dataclass
class Restored:
    attempt: Attempt
    written: list[str]
    removed: list[str]
    remarks: list[str] = field(default_factory=list)


def restore(name: str, set_aside: bool = False) -> Restored:
    with writing_history(), opened_dvc() as dvc:
        ledger, store = read_ledger(), Store(dvc)
        attempt = ledger.find(name)
        if (commit := original_commit(attempt)) is None:
            raise UserError(missing_commit(attempt))
        blobs = contents.restorable(tree_of(commit), attempt.sources)
        md5s = contents.restorable(
            dict(tracked_files([attempt])) | attempt.private, attempt.sources
        )
        removed = [path for path in files_in(contents.FOLDERS) if path not in blobs | md5s]
        present = blobs_of(files_in(blobs))
        blobs = {path: blob for path, blob in blobs.items() if present.get(path) != blob}
        md5s = {
            path: md5
            for path, md5 in md5s.items()
            # A pulled history is someone else's text, and must not reach beyond the workspace.
            if not contents.is_outside(path) and not (Path(path).is_file() and dvc.md5(path) == md5)
        }
        absent = [path for path in attempt.private if path in md5s and not store.locate(md5s[path])]
        md5s = {path: md5 for path, md5 in md5s.items() if path not in absent}
        done = Restored(attempt, sorted(blobs | md5s), removed)
        if absent:
            done.remarks.append(
                f"Its {listing(absent)} stayed on the machine where it was recorded, so a rerun "
                "needs your own."
            )

        # Everything that can refuse does so before the first file changes.
        unsaved = unsaved_among(files_in([*done.written, *removed]), ledger, store)
        if unsaved and not set_aside:
            raise UserError(
                f"Restoring would overwrite work that no commit holds: {listing(unsaved)}. Record "
                f"or commit it, or add --set-aside to have it copied into {ASIDE}/ first."
            )
        copies = store.retrieve(md5s)
        if unsaved:
            unsaved = sorted({*unsaved, *files_in([contents.SUBMISSION])})
            done.remarks.append(
                f"Your {listing(unsaved)} went to {copy_aside(unsaved).as_posix()}."
            )
        for folder, pointer in POINTERS.items():
            if pointer in blobs and not Path(pointer).exists():
                remove_from_git(folder)
        for path, content in zip(blobs, read_blobs(blobs.values()), strict=True):
            replace(Path(path), content)
        for path, copy in copies.items():
            replace(Path(path), copy)
        for path in removed:
            remove(Path(path))
        ledger.note_restored(attempt)
    done.remarks += differences_beyond_reach(attempt)
    return done


def unsaved_among(paths: list[str], ledger: Ledger, store: Store) -> list[str]:
    """The files whose content no commit or attempt holds, and which a rerun would not remake."""
    remade = [
        contents.LOCK,
        *contents.SCORE_FILES,
        *POINTERS.values(),
        *files_in([str(layout.PLOTS)]),
    ]
    submitted = Lock.of_workspace().submission
    recorded = {md5 for _, md5 in tracked_files(ledger.attempts)}
    recorded.update(md5 for attempt in ledger.attempts for md5 in attempt.private.values())

    def is_safe(path: str) -> bool:
        md5 = store.dvc.md5(path)
        if path in remade or (path == contents.SUBMISSION and md5 == submitted):
            return True
        # In a clone, the working tree may have this machine's only copy.
        return md5 in recorded and bool(store.back_up(path))

    blobs, committed = blobs_of(path for path in paths if not is_safe(path)), committed_objects()
    return [path for path, blob in blobs.items() if blob not in committed]


def copy_aside(paths: list[str]) -> Path:
    write_text(ASIDE / ".gitignore", "*\n")
    folder = (
        ASIDE / Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M}-", dir=ASIDE)).name
    )
    for path in paths:
        replace(folder / path, Path(path))
    return folder


def replace(path: Path, content: bytes | Path) -> None:
    with atomic(path) as partial:
        if isinstance(content, bytes):
            partial.write_bytes(content)
        else:
            shutil.copyfile(content, partial)
        if path.exists():
            shutil.copymode(path, partial)


def remove(path: Path) -> None:
    path.unlink()
    for folder in path.parents:
        if folder.as_posix() in contents.FOLDERS or any(folder.iterdir()):
            return
        folder.rmdir()


def differences_beyond_reach(attempt: Attempt) -> list[str]:
    installed = {"leadline": contents.leadline_version(), "python": python_version()}
    differing = [
        f"{name} {then} (now {current or 'not installed'})"
        for name, then in attempt.versions.items()
        if (current := installed.get(name) or version_of(name)) != then
    ]
    for path in filter(contents.is_outside, attempt.sources):
        if not Path(path).is_file() or contents.md5_of(path) != attempt.inputs[path]:
            differing.append(f"another {path}")
    return [f"It was made with {listing(differing)}, so a rerun may differ."] if differing else []


def python_version() -> str:
    return "{}.{}".format(*sys.version_info)
