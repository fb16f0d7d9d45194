"""A new workspace. It is built aside and then moved, so a failure leaves nothing behind."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.files import write_text
from leadline.core.stage import LIBRARY
from leadline.experiments.git import git, identity
from leadline.project.pins import write_pins

# A wheel carries a copy of these files. In a checkout they are the checkout's own.
TEMPLATE = LIBRARY / "template" if (LIBRARY / "template").exists() else LIBRARY.parent.parent
PIPELINE = [
    *(".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitattributes", ".gitignore"),
    *("dvc.yaml", "kept/README.md", "stages"),
]


def create_for_titanic(directory: Path, example: str | None) -> None:
    examples = {path.stem: path for path in sorted((TEMPLATE / "examples").glob("*.yaml"))}
    if example and example not in examples:
        raise UserError(f"There is no example '{example}'. {suggest(example, examples)}")
    with new_workspace(directory) as root:
        copy(TEMPLATE / layout.RAW, root / layout.RAW)
        copy(examples[example] if example else TEMPLATE / layout.PARAMS, root / layout.PARAMS)


def create_for_download(
    directory: Path, source: Path, metric: str, preset: str = "default", **options: Any
) -> list[str]:
    """Returns what was decided, a line each."""
    from leadline.project.presets.params_file import compose_params
    from leadline.project.survey.survey import survey

    with new_workspace(directory) as root:
        found = survey(source, root, metric, **options)
        text, decisions = compose_params(found, metric, preset)
        write_text(root / layout.PARAMS, text)
        # Competitions' rules often forbid republishing their data, so DVC holds it, not git.
        ignored = (root / ".gitignore").read_text("utf-8").replace("!/data/raw\n", "")
        write_text(root / ".gitignore", ignored)
        add = [sys.executable, "-m", "dvc", "add", "--quiet", str(layout.RAW)]
        subprocess.run(add, cwd=root, check=True, env=os.environ | {"DVC_NO_ANALYTICS": "1"})
    return [*found.decisions, *decisions]


@contextmanager
def new_workspace(directory: Path) -> Iterator[Path]:
    if directory.exists() and any(directory.iterdir()):
        raise UserError(f"{directory} is not empty, and init never overwrites. Name a new folder.")
    parent = directory.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".leadline-", dir=parent) as aside:
        root = Path(aside, "workspace")
        for name in PIPELINE:
            copy(TEMPLATE / name, root / name)
        copy(Path(__file__).with_name("README.workspace.md"), root / "README.md")
        write_pins(TEMPLATE / "constraints.txt", root)
        git("init", "--quiet", "--initial-branch=main", cwd=root)
        yield root
        # The user's global ignore file must not keep the pipeline or its data pointer out.
        git("-c", "core.excludesFile=", "add", "--all", cwd=root)
        git(*identity(root), "commit", "--quiet", "-m", "Start a leadline workspace", cwd=root)
        if directory.exists():
            for child in root.iterdir():
                shutil.move(child, directory)
        else:
            root.rename(directory)


def copy(source: Path, target: Path) -> None:
    """Contents only: an installed package's files may be read-only."""
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    elif source.name != "__pycache__":
        for child in source.iterdir():
            copy(child, target / child.name)
