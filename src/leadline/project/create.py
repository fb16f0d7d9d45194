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
from leadline.core.files import copy_file, write_bytes, write_text
from leadline.experiments.git import git, identity
from leadline.pipeline.template import TEMPLATE, shipped_files
from leadline.project.pins import write_pins


def create_for_titanic(directory: Path, example: str | None) -> None:
    examples = {path.stem: path for path in sorted((TEMPLATE / "examples").glob("*.yaml"))}
    if example and example not in examples:
        raise UserError(f"There is no example '{example}'. {suggest(example, examples)}")
    with new_workspace(directory) as root:
        for file in (TEMPLATE / layout.RAW).iterdir():
            copy_file(file, root / layout.RAW / file.name)
        copy_file(examples[example or "titanic"], root / layout.PARAMS)


def create_for_download(
    directory: Path, source: Path, metric: str, preset: str = "default", **options: Any
) -> list[str]:
    """Returns what was decided, a line each."""
    from leadline.project.presets.params_file import compose_params
    from leadline.project.survey.survey import survey

    with new_workspace(directory) as root:
        found = survey(source, root, metric, **options)
        text, decisions = compose_params(found, found.metric, preset)
        write_text(root / layout.PARAMS, text)
        # Competitions' rules often forbid republishing their data, so DVC holds it, not git.
        ignored = (root / ".gitignore").read_text("utf-8").replace("!/data/raw\n", "")
        write_text(root / ".gitignore", ignored)
        add = [sys.executable, "-m", "dvc", "add", "--quiet", str(layout.RAW)]
        subprocess.run(add, cwd=root, check=True, env=os.environ | {"DVC_NO_ANALYTICS": "1"})
    return [*found.decisions, *decisions]


@contextmanager
def new_workspace(directory: Path) -> Iterator[Path]:
    if (directory / layout.PIPELINE).exists():
        raise UserError(
            f"{directory} is a workspace already, and init never overwrites. Name a new folder, or "
            f"use this one. In Python, leadline.Workspace({str(directory)!r}) opens it."
        )
    if directory.is_file():
        raise UserError(f"{directory} is a file, and init never overwrites. Name a new folder.")
    if directory.exists() and any(directory.iterdir()):
        raise UserError(f"{directory} is not empty, and init never overwrites. Name a new folder.")
    parent = directory.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".leadline-", dir=parent) as aside:
        root = Path(aside, "workspace")
        for name, content in shipped_files().items():
            write_bytes(root / name, content)
        copy_file(Path(__file__).with_name("README.workspace.md"), root / "README.md")
        write_pins(root)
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
