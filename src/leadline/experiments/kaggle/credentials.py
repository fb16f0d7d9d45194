"""Finding the user's credentials where Kaggle's own command does. The SDK looks in fewer places."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from leadline.core.errors import UserError

ADVICE = (
    "Create a token at https://www.kaggle.com/settings, under API, and put it in the variable "
    "KAGGLE_API_TOKEN or the file ~/.kaggle/access_token."
)


@dataclass
class Credentials:
    place: str
    secret: str = field(repr=False)
    username: str | None = None  # With it, the secret is a legacy key. Without, a token.

    def __post_init__(self) -> None:
        self.secret = self.secret.strip()
        # An HTTP library would refuse it with an error that quotes it.
        if not re.fullmatch(r"[!-~]+", self.secret):
            raise UserError(f"{self.place} does not hold a Kaggle token or key alone. {ADVICE}")


def find_credentials() -> Credentials:
    from kagglesdk import get_access_token_from_env

    try:
        token, place = get_access_token_from_env()
    except OSError:
        # The SDK tries the variable as a path, and a token can be too long for one.
        token, place = os.environ.get("KAGGLE_API_TOKEN"), "KAGGLE_API_TOKEN"
    if token:
        return Credentials("~/.kaggle/access_token" if place == "access_token" else place, token)
    if (username := os.environ.get("KAGGLE_USERNAME")) and (key := os.environ.get("KAGGLE_KEY")):
        return Credentials("KAGGLE_USERNAME and KAGGLE_KEY", key, username)
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    chosen = os.environ.get("KAGGLE_CONFIG_DIR")
    for folder in [Path(chosen)] if chosen else [Path.home() / ".kaggle", config / "kaggle"]:
        if (file := folder / "kaggle.json").exists():
            try:
                content = json.loads(file.read_bytes())
                return Credentials(str(file), str(content["key"]), str(content["username"]))
            except (OSError, ValueError, KeyError, TypeError):
                raise UserError(f"{file} is not JSON with a username and a key. {ADVICE}") from None
    raise UserError(f"Found no Kaggle credentials. {ADVICE}")
