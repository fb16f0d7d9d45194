"""Every attempt that any ref can reach. It needs no tags, and nothing of DVC."""

import json
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.files import read_json, write_json
from leadline.experiments.attempt import (
    ATTEMPTS,
    FILE_NAME,
    FORMAT,
    SCORES,
    Attempt,
    parse_attempt,
    parse_score,
    printable,
)
from leadline.experiments.git import find_commit, git, prefix, read_blobs, tree_of

RESTORED = layout.RAW.parent / "restored.json"


@dataclass
class Added:
    blob: str
    commits: list[str] = field(default_factory=list)


@dataclass
class Ledger:
    attempts: list[Attempt]  # In order of number.
    next_number: int

    def match(self, name: str) -> Attempt | None:
        """The attempt with this number, id or tag."""
        wanted = re.sub(r"^#|^(.+/)?attempt[- ]", "", name.strip()).lstrip("0")
        found = [a for a in self.attempts if wanted in names_of(a)]
        if len(found) > 1:
            choices = "".join(
                f"\n  {a.id}  {a.recorded[:10]}  {printable(a.subject)}" for a in found
            )
            raise UserError(f"Two clones each recorded an attempt {wanted}. Give its id:{choices}")
        return found[0] if found else None

    def find(self, name: str) -> Attempt:
        if attempt := self.match(name):
            return attempt
        raise UserError(f"There is no attempt '{name}'. {self.choices()}")

    def choices(self) -> str:
        if not self.attempts:
            return "Record the first with `leadline record -m TEXT`."
        latest = listing(self.label(attempt) for attempt in self.attempts[-3:])
        return f"The latest: {latest}. `leadline history` lists them all."

    @cached_property
    def by_id(self) -> dict[str, Attempt]:
        return {attempt.id: attempt for attempt in self.attempts}

    @cached_property
    def uses_of_numbers(self) -> Counter[int]:
        return Counter(attempt.number for attempt in self.attempts)

    def label(self, attempt: Attempt) -> str:
        """What to type for it."""
        shared = self.uses_of_numbers[attempt.number] > 1
        return f"{attempt.number}-{attempt.id}" if shared else str(attempt.number)

    def last_on_branch(self) -> Attempt | None:
        here = tree_of(find_commit("HEAD"))
        candidates = [attempt for attempt in self.attempts if attempt.path in here] or self.attempts
        return candidates[-1] if candidates else None

    def base(self) -> Attempt | None:
        """What the workspace is built on: this branch's last attempt, or one restored since."""
        last = self.last_on_branch()
        if last and RESTORED.exists() and (note := read_json(RESTORED))["after"] == last.id:
            return self.by_id.get(note["restored"], last)
        return last

    def note_restored(self, attempt: Attempt, upgraded: dict[str, str]) -> None:
        """`upgraded` has the md5 of its files after an upgrade, if one followed."""
        last = self.last_on_branch() or attempt
        write_json(RESTORED, {"restored": attempt.id, "after": last.id, "upgraded": upgraded})


def names_of(attempt: Attempt) -> list[str]:
    endings = [attempt.id, *(commit[:7] for commit in attempt.commits)]
    return [str(attempt.number), attempt.id, *(f"{attempt.number}-{end}" for end in endings)]


def read_ledger() -> Ledger:
    files = added_files()
    documents = [name for name in files if name.endswith(".json")]
    attempts, scores = {}, []
    for name, text in zip(documents, read_blobs(files[n].blob for n in documents), strict=True):
        try:
            content = json.loads(text)
            if content["format"] > FORMAT:
                raise UserError(f"A newer leadline wrote {name} in the history. Upgrade this one.")
            if name.count("-") > 1:  # A score's name has its own id after the attempt's.
                scores.append(parse_score(content))
                continue
            attempt = parse_attempt(content)
        except (ValueError, KeyError, TypeError):
            # A commit cannot be repaired, so it must not block the rest for ever.
            print(
                f"Skipped {name} in commit {files[name].commits[0][:7]}: unreadable.",
                file=sys.stderr,
            )
            continue
        attempt.commits = files[name].commits
        if tracked := files.get(f"{attempt.stem}.md5"):
            attempt.listing_blob = tracked.blob
        attempts[attempt.id] = attempt
    for score in sorted(scores, key=lambda score: (score.sequence, score.recorded, score.id)):
        if score.attempt in attempts:
            attempts[score.attempt].scores.append(score)
    highest = max((int(name.partition("-")[0]) for name in files), default=0)
    return Ledger(
        sorted(attempts.values(), key=lambda a: (a.number, a.recorded, a.id)), highest + 1
    )


def added_files() -> dict[str, Added]:
    """The history's files by name, each as first committed."""
    prefix()
    commits = git("rev-list", "--all", "--topo-order", "--reverse")
    # -c shows a file that a merge commit itself adds.
    options = ["--stdin", "--root", "-r", "-c", "--raw", "--no-abbrev", "--diff-filter=A", "-z"]
    tokens = iter(git("diff-tree", *options, "--", ATTEMPTS, SCORES, feed=commits).split("\0"))
    files: dict[str, Added] = {}
    commit = ""
    for token in tokens:
        if not token.startswith(":"):
            commit = token
        elif FILE_NAME.fullmatch(name := Path(next(tokens)).name):
            files.setdefault(name, Added(token.split()[-2])).commits.append(commit)
    return files
