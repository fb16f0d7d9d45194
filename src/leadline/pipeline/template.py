"""The pipeline files of which each workspace has a copy, and their version."""

import re
from functools import cache
from pathlib import Path
from zipfile import ZipFile

from leadline.core import layout
from leadline.core.errors import UserError

PIPELINE_VERSION = 2
STAMPED = layout.STAGES / "__init__.py"

# A wheel carries a copy of these files. In a checkout they are the checkout's own.
PACKAGED = layout.LIBRARY / "template"
TEMPLATE = PACKAGED if PACKAGED.exists() else layout.LIBRARY.parent.parent
PATTERNS = [
    *(".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitattributes", ".gitignore"),
    *("dvc.yaml", "kept/README.md", "stages/*.json", "stages/*.py"),
]


@cache
def shipped_files(version: int = PIPELINE_VERSION) -> dict[str, bytes]:
    """Each pipeline file by its path in a workspace, as this version had it."""
    if version == PIPELINE_VERSION:
        paths = sorted(path for pattern in PATTERNS for path in TEMPLATE.glob(pattern))
        return {path.relative_to(TEMPLATE).as_posix(): path.read_bytes() for path in paths}
    with ZipFile(Path(__file__).with_name("earlier") / f"{version}.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def shipped_versions(path: str) -> list[bytes]:
    """What this file has been, from the oldest to today's."""
    releases = map(shipped_files, range(1, PIPELINE_VERSION + 1))
    return [files[path] for files in releases if path in files]


def is_shipped(path: str) -> bool:
    """Whether this is a pipeline file with no edit of the user's."""
    return any(Path(path).read_bytes() == content for content in shipped_versions(path))


def stamp_of(text: str) -> int:
    """The version that stages/__init__.py states. The first had no stamp."""
    found = re.search(r"(?m)^PIPELINE_VERSION = (\d+)", text)
    return int(found[1]) if found else 1


def workspace_version(root: Path = Path()) -> int:
    """Raises if the workspace is newer than this leadline, which can do nothing about that."""
    stamped = root / STAMPED
    version = stamp_of(stamped.read_text("utf-8", "replace") if stamped.exists() else "")
    if version > PIPELINE_VERSION:
        raise UserError(
            f"This workspace's pipeline is version {version}, but the installed leadline only "
            f"knows versions up to {PIPELINE_VERSION}. Install the newer leadline that the "
            "workspace names: pip install -r requirements.txt"
        )
    return version


def require_current_pipeline(root: Path = Path()) -> None:
    if (version := workspace_version(root)) < PIPELINE_VERSION:
        raise UserError(
            f"This workspace's pipeline is version {version}, but the installed leadline runs "
            f"version {PIPELINE_VERSION}. Run `leadline upgrade`, which keeps your settings, "
            "edits and attempts."
        )
