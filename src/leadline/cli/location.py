"""Finding the workspace that a command is run in."""

import os
import sys
from pathlib import Path

from leadline.core import layout
from leadline.core.errors import UserError


def enter_workspace() -> None:
    """Make the workspace the working directory, and its Python files importable."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / layout.PIPELINE).exists() and (folder / layout.STAGES).is_dir():
            os.chdir(folder)
            sys.path += [str(folder / root) for root in layout.CODE_ROOTS]
            return
    raise UserError(
        f"{Path.cwd()} is not in a workspace. Go to one, or make one with `leadline init DIR`."
    )


def enter_fresh_workspace(only_models: bool = False) -> None:
    from leadline.experiments.freshness import require_fresh

    enter_workspace()
    require_fresh(only_models)
