"""The command line's entry point."""

import click

from leadline.cli import attempts, init, kaggle, predictions, run, upgrade
from leadline.cli.repeats import SingleOptions
from leadline.core.errors import plain_errors
from leadline.core.process import set_up_process

COMMANDS = [
    *init.COMMANDS,
    *run.COMMANDS,
    *attempts.COMMANDS,
    *predictions.COMMANDS,
    *kaggle.COMMANDS,
    *upgrade.COMMANDS,
]


@click.group(
    cls=SingleOptions, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="leadline")
def leadline() -> None:
    """A DVC workbench for tabular competitions."""


def main() -> None:
    set_up_process()
    with plain_errors():
        leadline(prog_name="leadline")
