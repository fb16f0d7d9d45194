"""Which files make an attempt. They are named one by one, so nothing else is swept in."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from leadline.core import layout
from leadline.core.versions import version_of
from leadline.experiments.lock_file import Lock

RAW, KEPT, SUBMISSION = (p.as_posix() for p in (layout.RAW, layout.KEPT, layout.SUBMISSION))
METRICS, LOCK = layout.METRICS.as_posix(), layout.PIPELINE_LOCK.as_posix()
# Every file in these bears on the result. Git tracks such a folder, or DVC does through a pointer.
POINTERS = {RAW: f"{RAW}.dvc", KEPT: f"{KEPT}.dvc"}
SCORE_FILES = [layout.SUMMARY.as_posix(), layout.FOLD_SCORES.as_posix()]
FILES = [
    *(layout.PARAMS.name, layout.PIPELINE.name, LOCK, SUBMISSION),
    *SCORE_FILES,
    *POINTERS.values(),
]
FOLDERS = [*POINTERS, layout.PLOTS.as_posix()]
# These are recorded, but they belong to the present, so restore leaves them.
IGNORE_FILES = [".gitignore", ".gitattributes", ".dvcignore", ".dvc/.gitignore"]
PINS = ["constraints.txt", "requirements.txt"]
OWN_LIBRARY = "src/leadline"
# Kaggle's, which are often downloaded to lie beside the data. .dvcignore has them too.
CREDENTIALS = ("kaggle.json", "access_token")


@dataclass
class Provenance:
    """What went into the workspace's results."""

    sources: list[str]
    inputs: dict[str, str]
    versions: dict[str, str]

    @classmethod
    def of_workspace(cls) -> "Provenance":
        from leadline.experiments.freshness import current_plans

        plans = current_plans().values()
        inputs = Lock.of_workspace().inputs
        named = {source for plan in plans for source in plan["sources"]}
        own = {relative(source) for source in named if not source.startswith("leadline.")}
        # A stage that the user added to dvc.yaml brings its own files.
        own.update(files_in(path for path in inputs if path not in POINTERS))
        own.update(
            file for file in files_in([layout.STAGES.name]) if file.endswith((".py", ".json"))
        )
        # Behind a symlinked folder lie files that neither DVC nor a restore may touch.
        linked = {path for path in own if lies_in(path, FOLDERS)} - {*files_in(FOLDERS)}
        own.update(relative(Path(path).resolve()) for path in linked)
        sources = sorted(path for path in own if not lies_in(path, [*FOLDERS, OWN_LIBRARY]))
        versions = {name: v for plan in plans for name, v in plan.get("versions", {}).items() if v}
        versions |= {"dvc": str(version_of("dvc")), "leadline": leadline_version()}
        inputs |= {source: md5_of(source) for source in sources}
        return cls(sources, dict(sorted(inputs.items())), dict(sorted(versions.items())))


def leadline_version() -> str:
    """With a hash of the code that makes results, which changes between releases too."""
    from leadline.pipeline.plan.plans import library_hash

    return f"{version_of('leadline')}+{library_hash()}"


def relative(path: str | Path) -> str:
    absolute = Path(os.path.normpath(Path(path).absolute()))
    inside = absolute.is_relative_to(Path.cwd())
    return (absolute.relative_to(Path.cwd()) if inside else Path(path)).as_posix()


def is_outside(path: str) -> bool:
    return Path(path).is_absolute() or ".." in Path(path).parts


def lies_in(path: str, folders: Iterable[str]) -> bool:
    return path.startswith(tuple(f"{folder}/" for folder in folders))


def is_junk(path: str) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in Path(path).parts)


def is_code(path: str) -> bool:
    return (path.endswith(".py") and not lies_in(path, FOLDERS)) or lies_in(path, ["stages"])


def is_credential(path: str) -> bool:
    return Path(path).name in CREDENTIALS and lies_in(path, FOLDERS)


def files_in(places: Iterable[str]) -> list[str]:
    """The files that are, or lie in, these places. Hidden ones and credentials are left out."""
    found = []
    for place in map(Path, places):
        inner = (file for file in place.rglob("*") if not is_junk(str(file.relative_to(place))))
        found += [file.as_posix() for file in (place, *inner) if file.is_file()]
    return sorted(path for path in found if not is_credential(path))


def restorable(tree: Mapping[str, str], sources: Collection[str]) -> dict[str, str]:
    """The part of a commit's files that is the attempt."""
    return {
        path: blob
        for path, blob in tree.items()
        if path in FILES or path in sources or (lies_in(path, FOLDERS) and not is_junk(path))
    }


def fingerprint(blobs: Mapping[str, str]) -> str:
    return hashlib.sha256(ascii(sorted(blobs.items())).encode()).hexdigest()[:16]


def md5_of(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def md5_of_bytes(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()
