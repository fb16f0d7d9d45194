"""Running the pipeline, with a line for each stage in place of DVC's output."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from leadline.api.isolation import call_isolated
from leadline.core.errors import UserError
from leadline.core.text import counted

STARTED = re.compile(r"Running stage '(.+)':")
REUSED = re.compile(r"Stage '(.+)' (didn't change|is cached)")
FAULT = re.compile(r"Error: |ERROR: |Traceback \(most recent call last\)")
# DVC's own lines. Its advice would have the user commit by hand what `record` commits.
CHATTER = re.compile(
    r"$|> python -m |(Updating|Generating) lock file|'.+' didn't change, skipping"
    r"|Verifying data sources|To track the changes with git|To enable auto staging"
    r"|\t(git add|dvc config) |Use `dvc push`|Data and pipelines are up to date"
)
SECONDS_BETWEEN_PROGRESS = 10
NAME_WIDTH = 28


def run_pipeline(root: Path, targets: Iterable[str] = (), quiet: bool = False) -> None:
    log = RunLog(quiet)
    try:
        if call_isolated(root, "leadline.project.repro:reproduce", [*targets], relay=log.read):
            raise UserError(log.failure())
        log.end_stage()
    finally:
        log.end_line()
    if log.reused:
        log.write(f"  {counted(log.reused, 'stage')} had no need to run.\n")


@dataclass
class RunLog:
    quiet: bool
    stage: str = ""
    started: float = 0.0
    last_written: float = 0.0
    is_mid_line: bool = False  # The stage's name is shown, and its time is yet to follow.
    reused: int = 0
    fault: list[str] = field(default_factory=list)  # From the first sign of a failure on.

    def read(self, line: str) -> None:
        if started := STARTED.fullmatch(line):
            self.end_stage()
            self.stage, self.started = started[1], time.monotonic()
            self.start_line()
        elif REUSED.match(line):
            self.end_stage()
            self.reused += 1
        elif self.fault or FAULT.match(line):
            self.fault.append(line)
        elif not CHATTER.match(line) and self.is_news(line):
            self.end_line()
            self.write(f"    {line.removeprefix('  ')}\n")

    def is_news(self, line: str) -> bool:
        kind, _, name = self.stage.partition("@")
        if kind == "train" and re.match(rf"  {re.escape(name)}  (fold|repeat) ", line):
            return time.monotonic() - self.last_written > SECONDS_BETWEEN_PROGRESS
        # The findings and the ranking come at the end, whether or not their stages ran.
        return kind != "report" and not (kind == "digest" and line.startswith("  Note: "))

    def start_line(self) -> None:
        self.write(f"  {self.stage}")
        self.is_mid_line = True

    def end_line(self) -> None:
        if self.is_mid_line:
            self.write("\n")

    def end_stage(self) -> None:
        # The stage went on after these lines, so they were no failure.
        for line in filter(lambda line: not CHATTER.match(line), self.fault):
            self.end_line()
            self.write(f"    {line}\n")
        if self.stage:
            if not self.is_mid_line:
                self.start_line()
            gap = " " * (NAME_WIDTH - len(self.stage))
            self.write(f"{gap} {time.monotonic() - self.started:6.1f} s\n")
        self.stage, self.fault = "", []

    def write(self, text: str) -> None:
        self.is_mid_line, self.last_written = False, time.monotonic()
        if not self.quiet:
            print(text, end="", flush=True)

    def failure(self) -> str:
        """The stage's own words if it had any, and otherwise DVC's."""
        text = "\n".join(self.fault)
        own, _, dvcs = text.rpartition("ERROR: ")
        reason = own.strip().removeprefix("Error: ") or dvcs.strip()
        return f"The stage {self.stage} failed. {reason}" if self.stage else f"DVC failed. {reason}"
