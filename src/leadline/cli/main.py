"""The command line's entry point."""

import io
import sys

import click

from leadline.cli import attempts, init, kaggle, predictions, run, upgrade
from leadline.core.errors import plain_errors
from leadline.core.process import use_one_thread

COMMANDS = [
    *init.COMMANDS,
    *run.COMMANDS,
    *attempts.COMMANDS,
    *predictions.COMMANDS,
    *kaggle.COMMANDS,
    *upgrade.COMMANDS,
]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="leadline")
def leadline() -> None:
    """A DVC workbench for tabular competitions."""


def main() -> None:
    # As in the stages, so that `predict` gives the submission to the last digit.
    use_one_thread()
    # A pipe on Windows has no arrows or box lines.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    with plain_errors():
        leadline(prog_name="leadline")
