"""The history's files. Each is written once under a name of its own, so none can conflict."""

import re
import secrets
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Literal

from leadline.core.files import json_by_line
from leadline.experiments.results import Results

FORMAT = 1
ATTEMPTS = "submissions/attempts"
SCORES = "submissions/scores"
FILE_NAME = re.compile(r"(\d+)-([0-9a-f]+)(-[0-9a-f]+)?\.(json|md5)")

Board = Literal["public", "private"]


@dataclass
class Score:
    attempt: str  # Its id.
    sequence: int  # Among the attempt's scores. The last for a board counts.
    recorded: str
    board: Board
    value: float
    id: str

    def path(self, attempt: "Attempt") -> str:
        return f"{SCORES}/{attempt.stem}-{self.id}.json"


@dataclass
class Attempt:
    id: str
    number: int
    recorded: str
    message: str
    branch: str | None
    results: Results
    submission: dict[str, Any]  # Its md5 and its size in bytes.
    previous: dict[str, Any] | None  # The attempt that it was built on, and how the two compare.
    changes: list[str]
    sources: list[str]  # The user's own code and side files.
    inputs: dict[str, str]  # The md5 of each source, stage script and input folder.
    versions: dict[str, str]
    fingerprint: str  # Of its files in git. It tells its commit from a rebased or squashed copy.
    # The md5 of each file that stays on the machine where it was recorded.
    private: dict[str, str] = field(default_factory=dict)

    # These come from git, not from the file.
    commits: list[str] = field(init=False, default_factory=list)  # Those that add its file.
    scores: list[Score] = field(init=False, default_factory=list)
    listing_blob: str | None = field(init=False, default=None)

    @property
    def stem(self) -> str:
        return f"{self.number:04}-{self.id}"

    @property
    def path(self) -> str:
        return f"{ATTEMPTS}/{self.stem}.json"

    @property
    def listing_path(self) -> str:
        """The list of its files that DVC tracks."""
        return f"{ATTEMPTS}/{self.stem}.md5"

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def leaderboard(self) -> dict[Board, float]:
        return {score.board: score.value for score in self.scores}


def printable(text: str) -> str:
    """A message from someone else's commit, or from a server, must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def new_id() -> str:
    """It starts with a letter, so that it is never taken for an attempt's number."""
    return secrets.choice("abcdef") + secrets.token_hex(4)[1:]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def as_text(entry: Attempt | Score) -> str:
    values = asdict(entry)
    stored = {known.name: values[known.name] for known in fields(entry) if known.init}
    return json_by_line({"format": FORMAT} | stored)


def parse_attempt(content: dict[str, Any]) -> Attempt:
    results = Results(**known_keys(Results, content["results"]))
    return Attempt(**known_keys(Attempt, content | {"results": results}))


def parse_score(content: dict[str, Any]) -> Score:
    return Score(**known_keys(Score, content))


def known_keys(kind: type, content: dict[str, Any]) -> dict[str, Any]:
    """Keys may be added within a format. Old readers skip them, and old files get defaults."""
    names = {known.name for known in fields(kind) if known.init}
    return {name: value for name, value in content.items() if name in names}
