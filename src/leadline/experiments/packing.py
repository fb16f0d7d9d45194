"""Dividing an attempt's files between git and DVC."""

from dataclasses import dataclass, field
from pathlib import Path

from leadline.core.errors import listing
from leadline.experiments import contents
from leadline.experiments.attempt import ATTEMPTS, SCORES
from leadline.experiments.contents import KEPT, POINTERS, RAW, SUBMISSION, files_in, lies_in
from leadline.experiments.git import blobs_of, find_commit, list_files, tree_of
from leadline.experiments.tags import DECLARATION, LEADERBOARD
from leadline.experiments.tracked import POINTER, Store, keep_out_of_git

# Nearly every attempt has a new submission, while git stores a kept prediction once.
MAX_FILE_BYTES = 256_000
MAX_KEPT_BYTES = 1_000_000


@dataclass
class Packing:
    blobs: dict[str, str | None] = field(default_factory=dict)  # None takes a file out of git.
    held: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def pack(store: Store, sources: list[str], held_before: set[str]) -> Packing:
    packing, committed = Packing(), tree_of(find_commit("HEAD"))
    tracked, own = list_files(), [path for path in sources if not contents.is_outside(path)]
    for folder, reason in outgrown_folders():
        store.take_over(folder)
        packing.remarks.append(
            f"{folder} {reason}, so DVC now holds it, through {POINTERS[folder]}."
        )
    if outside := list(filter(contents.is_outside, sources)):
        packing.remarks.append(
            f"Outside the workspace, so only its hash is kept: {listing(outside)}."
        )
    files = files_in([*contents.FILES, *contents.FOLDERS, *own])
    pointed = [folder for folder, pointer in POINTERS.items() if Path(pointer).exists()]

    ignored = list_files("--others", "--ignored", "--exclude-standard", "--", *own)

    def is_for_dvc(path: str) -> bool:
        if path == SUBMISSION:
            return size_of([path]) > MAX_FILE_BYTES
        if path not in sources:
            return lies_in(path, pointed)
        if path.endswith(".py") or lies_in(path, ["stages"]):
            # Code is ignored for a reason, such as a password in it.
            return path in ignored
        # A side table may be private or forbidden to publish, unless the user gave it to git.
        return path not in tracked or (size_of([path]) > MAX_FILE_BYTES and is_edited([path]))

    packing.held = {path: store.hold(path) for path in files if is_for_dvc(path)}
    for path in packing.held:
        if path == SUBMISSION:
            keep_out_of_git(path)
        elif not lies_in(path, pointed):
            packing.remarks.append(
                f"DVC holds {path}, which is {'large' if path in tracked else 'not in git'}."
            )
    if every := held_before | set(packing.held.values()):
        store.gather(every)
    packing.blobs |= blobs_of([*(f for f in files if f not in packing.held), *extras()], store=True)

    # A branch made from a scored attempt's tag has its score, which is not this attempt's.
    Path(DECLARATION).unlink(missing_ok=True)
    Path(LEADERBOARD).unlink(missing_ok=True)
    for path in (committed.keys() | tracked) - packing.blobs.keys():
        is_ours = path in (DECLARATION, LEADERBOARD) or contents.restorable({path: ""}, sources)
        if (
            is_ours
            or lies_in(path, pointed)
            or (lies_in(path, [contents.OWN_LIBRARY]) and not Path(path).exists())
        ):
            packing.blobs[path] = None
    return packing


def outgrown_folders() -> list[tuple[str, str]]:
    """Folders that git has held and should no longer, each with the reason."""
    folders = []
    if not Path(POINTERS[RAW]).exists() and is_edited(files_in([RAW])):
        folders.append((RAW, "has new data, which its rules may forbid you to publish"))
    if not Path(POINTERS[KEPT]).exists() and size_of(files_in([KEPT])) > MAX_KEPT_BYTES:
        folders.append((KEPT, "has grown too large for git"))
    return folders


def is_edited(paths: list[str]) -> bool:
    """Whether any differs from what the user has committed or staged."""
    entries = (entry.split("\t", 1) for entry in list_files("--stage"))
    staged = {path: about.split()[1] for about, path in entries}
    return not staged.keys() >= set(paths) or not blobs_of(paths).items() <= staged.items()


def extras() -> list[str]:
    """What is committed with an attempt but never restored."""
    library = files_in([contents.OWN_LIBRARY])
    tracked = list_files("--", contents.OWN_LIBRARY)
    files = [file for file in library if file.endswith(".py") or file in tracked]
    # A remote's settings can hold a password, so those are the user's to commit.
    config = [
        path for path in files_in([".dvc/config"]) if b"remote" not in Path(path).read_bytes()
    ]
    conflicted = {entry.partition("\t")[2] for entry in list_files("--unmerged")}
    settled = set(contents.SURROUNDINGS) - conflicted
    # A killed command may have left files of the history that no commit on this branch has.
    return [*files, *config, *files_in([*settled, POINTER, ATTEMPTS, SCORES])]


def size_of(paths: list[str]) -> int:
    return sum(Path(path).stat().st_size for path in paths)
