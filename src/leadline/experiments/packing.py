"""Dividing an attempt's files between git, DVC and this machine alone."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from leadline.core.errors import UserError, listing
from leadline.experiments import contents
from leadline.experiments.attempt import ATTEMPTS, FILE_NAME, SCORES
from leadline.experiments.consent import private_among
from leadline.experiments.contents import (
    KEPT,
    POINTERS,
    RAW,
    SUBMISSION,
    files_in,
    is_code,
    lies_in,
)
from leadline.experiments.git import blobs_of, find_commit, list_files, tree_of
from leadline.experiments.tracked import POINTER, Store, keep_out_of_git, remove_from_git

# Nearly every attempt has a new submission, while git stores a kept prediction once.
MAX_FILE_BYTES = 256_000
MAX_KEPT_BYTES = 1_000_000
# The first release put a score in these, under the attempt's tag. A branch made there has them.
OLD_SCORE_FILES = ("metrics/dvc.yaml", "metrics/leaderboard.json")


@dataclass
class Packing:
    blobs: dict[str, str | None] = field(default_factory=dict)  # None takes a file out of git.
    tracked: dict[str, str] = field(default_factory=dict)  # The md5 of each file given to DVC.
    private: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def pack(
    store: Store, sources: list[str], tracked_before: list[tuple[str, str]], added: Collection[str]
) -> Packing:
    packing, in_git = Packing(), list_files()
    own = [path for path in sources if not contents.is_outside(path)]
    library = [f for f in files_in([contents.OWN_LIBRARY]) if f.endswith(".py") or f in in_git]
    # DVC takes a folder whole, so there is no choice left in one that has a pointer.
    optional = [*own, *library, *([] if has_pointer(KEPT) else files_in([KEPT]))]
    if unused := sorted({*added} - {*optional}):
        raise UserError(
            f"This attempt does not use {listing(unused)}, so --add cannot take it. Check the "
            "path, or commit the file with git."
        )
    shared_before = {path for path, _ in tracked_before if not is_code(path)}
    private = private_among(optional, {*in_git, *added, *shared_before})
    packing.remarks += hand_folders_to_dvc(store, private)
    in_git, pointed = {*list_files(), *added}, list(filter(has_pointer, POINTERS))

    def is_for_dvc(path: str) -> bool:
        if path == SUBMISSION:
            return size_of([path]) > MAX_FILE_BYTES
        if path not in sources or is_code(path):
            return lies_in(path, pointed)
        # A side table may be forbidden to publish, unless the user gave it to git.
        return path not in in_git or (size_of([path]) > MAX_FILE_BYTES and is_edited([path]))

    files = {*files_in([*contents.FILES, *contents.FOLDERS, *own]), *library} - {*private}
    packing.private = {path: store.back_up(path) for path in private}
    packing.tracked = {path: store.track(path) for path in files if is_for_dvc(path)}
    if SUBMISSION in packing.tracked:
        keep_out_of_git(SUBMISSION)
    store.gather([*tracked_before, *packing.tracked.items()])
    packing.blobs |= blobs_of([*files - packing.tracked.keys(), *extras(in_git)], store=True)
    packing.remarks += remarks_on(packing, sources)

    for path in OLD_SCORE_FILES:
        Path(path).unlink(missing_ok=True)
    for path in (tree_of(find_commit("HEAD")).keys() | in_git) - packing.blobs.keys():
        is_ours = path in OLD_SCORE_FILES or contents.restorable({path: ""}, sources)
        if (
            is_ours
            or lies_in(path, pointed)
            or (lies_in(path, [contents.OWN_LIBRARY]) and not Path(path).exists())
        ):
            packing.blobs[path] = None
    return packing


def remarks_on(packing: Packing, sources: list[str]) -> list[str]:
    remarks = {
        "DVC tracks {}, in git's place.": sorted(packing.tracked.keys() & sources),
        "Outside the workspace, so only its hash is kept: {}.": [
            *filter(contents.is_outside, sources)
        ],
        "Kept on this machine only, in case of a password: {}. To share a file with your team, "
        "`git add` it or pass --add FILE, and record again.": list(packing.private),
    }
    return [remark.format(listing(paths)) for remark, paths in remarks.items() if paths]


def has_pointer(folder: str) -> bool:
    return Path(POINTERS[folder]).exists()


def hand_folders_to_dvc(store: Store, private: list[str]) -> list[str]:
    """Those that git should no longer track. Returns a remark on each."""
    reasons = {}
    if not has_pointer(RAW) and is_edited(files_in([RAW])):
        reasons[RAW] = "has new data, which its rules may forbid you to publish"
    if not has_pointer(KEPT) and size_of(files_in([KEPT])) > MAX_KEPT_BYTES:
        reasons[KEPT] = "has grown too large for git"
    if others := [path for path in private if lies_in(path, reasons)]:
        raise UserError(
            f"{KEPT} {reasons[KEPT]}, and DVC would take it whole, so `dvc push` would share "
            f"{listing(others)}. Move that elsewhere, or agree with --add FILE."
        )
    for folder in reasons:
        remove_from_git(folder)
        store.dvc.add(folder)
    return [
        f"{folder} {reason}, so DVC now tracks it, through {POINTERS[folder]}."
        for folder, reason in reasons.items()
    ]


def is_edited(paths: list[str]) -> bool:
    """Whether any differs from what the user has committed or staged."""
    entries = (entry.split("\t", 1) for entry in list_files("--stage"))
    staged = {path: about.split()[1] for about, path in entries}
    return not staged.keys() >= set(paths) or not blobs_of(paths).items() <= staged.items()


def extras(in_git: set[str]) -> list[str]:
    """What is committed with an attempt but never restored."""
    # A remote's settings can hold a password, and so can the address of a package index.
    config = [
        path for path in files_in([".dvc/config"]) if b"remote" not in Path(path).read_bytes()
    ]
    conflicted = {entry.partition("\t")[2] for entry in list_files("--unmerged")}
    settled = {*contents.IGNORE_FILES, *in_git.intersection(contents.PINS)} - conflicted
    # A killed command may have left files of the history that no commit on this branch has.
    history = [f for f in files_in([ATTEMPTS, SCORES]) if FILE_NAME.fullmatch(Path(f).name)]
    return [*config, *history, *files_in([*settled, POINTER])]


def size_of(paths: list[str]) -> int:
    return sum(Path(path).stat().st_size for path in paths)
