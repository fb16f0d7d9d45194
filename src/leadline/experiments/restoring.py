"""Bringing an attempt's files back into the working tree. No commit or ref changes."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from leadline.core import layout
from leadline.core.dvc import opened_dvc
from leadline.core.errors import UserError, listing
from leadline.core.files import atomic, read_json, write_text
from leadline.core.versions import PYTHON, version_of
from leadline.experiments import contents
from leadline.experiments.attempt import Attempt, printable
from leadline.experiments.commits import writing_history
from leadline.experiments.contents import POINTERS, files_in
from leadline.experiments.git import blobs_of, committed_objects, git, read_blobs, tree_of
from leadline.experiments.ledger import RESTORED, Ledger, read_ledger
from leadline.experiments.lock_file import Lock
from leadline.experiments.snapshot import missing_commit, original_commit
from leadline.experiments.tracked import Store, remove_from_git, tracked_files
from leadline.pipeline.template import PIPELINE_VERSION, STAMPED, is_shipped, stamp_of


@dataclass
class Restored:
    attempt: Attempt
    written: list[str]
    removed: list[str]
    remarks: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        touched = {"Brought back": self.written, "Removed": self.removed}
        details = [f"{verb} {listing(paths, 8)}" for verb, paths in touched.items() if paths]
        headline = f"Restored attempt {self.attempt.number}: {self.attempt.subject}"
        lines = [headline, *(details or ["The workspace already had its files."]), *self.remarks]
        return "\n  ".join(map(printable, lines))


def restore(name: str, set_aside: bool, upgrade: Callable[[], list[str]]) -> Restored:
    """`upgrade` makes the restored pipeline fit to run, and says what it did."""
    with writing_history(), opened_dvc() as dvc:
        ledger, store = read_ledger(), Store(dvc)
        attempt = ledger.find(name)
        blobs, md5s = files_of(attempt)
        removed = [path for path in files_in(contents.FOLDERS) if path not in blobs | md5s]
        present = blobs_of(files_in(blobs))
        from_git = {path: blob for path, blob in blobs.items() if present.get(path) != blob}
        md5s = {p: md5 for p, md5 in md5s.items() if not Path(p).is_file() or dvc.md5(p) != md5}
        absent = [path for path in attempt.private if path in md5s and not store.locate(md5s[path])]
        md5s = {path: md5 for path, md5 in md5s.items() if path not in absent}
        done = Restored(attempt, sorted(from_git | md5s), removed)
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
                f"or commit it, or add --set-aside to have it copied into {layout.SET_ASIDE}/."
            )
        copies = store.retrieve(md5s)
        if unsaved:
            unsaved = sorted({*unsaved, *files_in([contents.SUBMISSION])})
            done.remarks.append(
                f"Your {listing(unsaved)} went to {copy_aside(unsaved).as_posix()}."
            )
        for folder, pointer in POINTERS.items():
            if pointer in from_git and not Path(pointer).exists():
                remove_from_git(folder)
        for path, content in zip(from_git, read_blobs(from_git.values()), strict=True):
            replace(Path(path), content)
        for path, copy in copies.items():
            replace(Path(path), copy)
        for path in removed:
            remove(Path(path))
        ledger.note_restored(attempt, {})
        if upgraded := upgrade():
            done.remarks += upgraded
            ledger.note_restored(
                attempt, {path: dvc.md5(path) for path in files_in([*blobs, contents.KEPT])}
            )
    done.remarks += differences_beyond_reach(attempt)
    return done


def files_of(attempt: Attempt) -> tuple[dict[str, str], dict[str, str]]:
    """The blob of each of its files in git, and the md5 of each of the others."""
    if (commit := original_commit(attempt)) is None:
        raise UserError(missing_commit(attempt))
    blobs = contents.restorable(tree_of(commit), attempt.sources)
    stamp = blobs.get(STAMPED.as_posix())
    if stamp and stamp_of(git("cat-file", "blob", stamp)) > PIPELINE_VERSION:
        raise UserError(f"A newer leadline recorded attempt {attempt.number}. Upgrade this one.")
    md5s = contents.restorable(dict(tracked_files([attempt])) | attempt.private, attempt.sources)
    # A pulled history is someone else's text, and must not reach beyond the workspace.
    return blobs, {path: md5 for path, md5 in md5s.items() if not contents.is_outside(path)}


def unsaved_among(paths: list[str], ledger: Ledger, store: Store) -> list[str]:
    """The files whose content no commit or attempt holds, and which a rerun would not remake."""
    remade = [
        contents.LOCK,
        *contents.SCORE_FILES,
        *POINTERS.values(),
        *files_in([str(layout.PLOTS)]),
    ]
    derived = read_json(RESTORED).get("upgraded", {}) if RESTORED.exists() else {}
    derived[contents.SUBMISSION] = Lock.of_workspace().submission
    recorded = {md5 for _, md5 in tracked_files(ledger.attempts)}
    recorded.update(md5 for attempt in ledger.attempts for md5 in attempt.private.values())

    def is_safe(path: str) -> bool:
        md5 = store.dvc.md5(path)
        if md5 in recorded:
            store.back_up(path)  # In a clone, the working tree may have this machine's only copy.
        return md5 in recorded or path in remade or derived.get(path) == md5 or is_shipped(path)

    blobs, committed = blobs_of(path for path in paths if not is_safe(path)), committed_objects()
    return [path for path, blob in blobs.items() if blob not in committed]


def copy_aside(paths: list[str]) -> Path:
    write_text(layout.SET_ASIDE / ".gitignore", "*\n")
    made = tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M}-", dir=layout.SET_ASIDE)
    folder = layout.SET_ASIDE / Path(made).name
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
    installed = {"leadline": contents.leadline_version(), "python": PYTHON}
    differing = [
        f"{name} {then} (now {current or 'not installed'})"
        for name, then in attempt.versions.items()
        if (current := installed.get(name) or version_of(name)) != then
    ]
    for path in filter(contents.is_outside, attempt.sources):
        if not Path(path).is_file() or contents.md5_of(path) != attempt.inputs[path]:
            differing.append(f"another {path}")
    return [f"It was made with {listing(differing)}, so a rerun may differ."] if differing else []
