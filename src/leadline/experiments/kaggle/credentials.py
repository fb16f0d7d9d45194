"""Finding the user's credentials where Kaggle's own command does. The SDK looks in fewer places."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import requests
from kagglesdk import KaggleClient, get_access_token_from_env
from kagglesdk.kaggle_creds import KaggleCredentials

from leadline.core.errors import UserError

ADVICE = (
    "Run `kaggle auth login`, or create a token at https://www.kaggle.com/settings, under API, and "
    "put it in the variable KAGGLE_API_TOKEN or the file ~/.kaggle/access_token."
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

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self.username:
            request.prepare_auth((self.username, self.secret))
        else:
            request.headers["Authorization"] = f"Bearer {self.secret}"
        return request


def find_credentials(client: KaggleClient) -> Iterator[Credentials]:
    """Each is looked for only once those before it have been refused."""
    try:
        token, place = get_access_token_from_env()
    except OSError:
        # The SDK tries the variable as a path, and a token can be too long for one.
        token, place = os.environ.get("KAGGLE_API_TOKEN"), "KAGGLE_API_TOKEN"
    if token:
        yield Credentials("~/.kaggle/access_token" if place == "access_token" else place, token)
    if (username := os.environ.get("KAGGLE_USERNAME")) and (key := os.environ.get("KAGGLE_KEY")):
        yield Credentials("KAGGLE_USERNAME and KAGGLE_KEY", key, username)
    yield from keys_in_files()
    yield from tokens_of_login(client)


def keys_in_files() -> Iterator[Credentials]:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    chosen = os.environ.get("KAGGLE_CONFIG_DIR")
    for folder in [Path(chosen)] if chosen else [Path.home() / ".kaggle", config / "kaggle"]:
        if (file := folder / "kaggle.json").exists():
            try:
                # It may hold Kaggle's other settings alone.
                if "key" in (content := json.loads(file.read_bytes())):
                    yield Credentials(str(file), str(content["key"]), str(content["username"]))
            except (OSError, ValueError, KeyError, TypeError):
                raise UserError(f"{file} is not JSON with a username and a key. {ADVICE}") from None


def tokens_of_login(client: KaggleClient) -> Iterator[Credentials]:
    """What `kaggle auth login` stored: its current token, and then a renewed one."""
    place = KaggleCredentials.DEFAULT_CREDENTIALS_FILE
    try:
        if login := KaggleCredentials.load(client):
            yield Credentials(place, login.get_access_token())
            login.refresh_access_token()
            yield Credentials(place, login.get_access_token())
    except (OSError, ValueError, TypeError, AttributeError):
        raise UserError(
            f"The login in {place} could not be read or renewed. Check your network, or run "
            "`kaggle auth login` again."
        ) from None
