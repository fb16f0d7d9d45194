"""Finding the workspace that a command is run in."""

from pathlib import Path

from leadline.api.workspace import Workspace, enter


def current_workspace() -> Workspace:
    return enter(Path.cwd())
