"""Running git."""

import subprocess
from pathlib import Path

from leadline.core.errors import UserError


def git(*arguments: str | Path, cwd: Path | None = None) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=cwd, capture_output=True, encoding="utf-8")
    except FileNotFoundError as error:
        raise UserError("git is not installed, or not on PATH. Install it.") from error
    if done.returncode:
        raise UserError(f"git failed: {done.stderr.strip()}")
    return done.stdout


def identity(cwd: Path | None = None) -> list[str]:
    """Options that let git commit for a user who has set no name or address."""
    stand_ins = {"user.name": "leadline", "user.email": "leadline@localhost"}
    unset = [key for key in stand_ins if not git("config", "--default=", key, cwd=cwd).strip()]
    return [option for key in unset for option in ("-c", f"{key}={stand_ins[key]}")]
