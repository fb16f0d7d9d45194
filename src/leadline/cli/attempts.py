"""`leadline record`, `score`, `history`, `compare`, `restore` and `clean`."""

import json
from collections.abc import Iterable
from pathlib import Path

import click

from leadline.cli.location import current_workspace
from leadline.cli.predictions import EXISTING

AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
ADD = click.option(
    "--add", multiple=True, type=EXISTING, help="A file that is new to git, and may enter it."
)


def show(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def show_outcome(outcome: object) -> None:
    """Its first line in bold, and the others wrapped."""
    from leadline.cli.columns import wrapped

    headline, *details = str(outcome).split("\n")
    show([click.style(headline, bold=True), *(wrapped(line.strip(), "  ") for line in details)])


@click.command()
@click.option("-m", "--message", required=True, help="What you tried.")
@ADD
def record(message: str, add: tuple[Path, ...]) -> None:
    """Commit the current results as a numbered attempt."""
    show_outcome(recorded := current_workspace().record(message, add=add))
    click.echo(f"Once it has a leaderboard score: leadline score {recorded.attempt.number} VALUE")


# A score may be negative, and is then no option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("attempt")
@click.argument("value")
@click.option("--private", is_flag=True, help="It is the private leaderboard's.")
def score(attempt: str, value: str, private: bool) -> None:
    """Store an attempt's leaderboard score. Give it again to correct it."""
    click.echo(current_workspace().score(attempt, value, private=private))


@click.command()
@AS_JSON
@click.option(
    "--mend",
    "repairs",
    is_flag=True,
    help="First remake the tags and DVC's pointer to large files.",
)
def history(as_json: bool, repairs: bool) -> None:
    """List every attempt, on every branch."""
    from leadline.cli.history_view import history_lines

    workspace = current_workspace()
    if repairs:
        click.echo(f"Attempts tagged: {len(workspace.repair_history())}", err=True)
    found = workspace.attempts()
    show([json.dumps(found.as_json(), indent=2)] if as_json else history_lines(found))


@click.command()
@click.argument("a", required=False)
@click.argument("b", default="workspace")
@AS_JSON
def compare(a: str | None, b: str, as_json: bool) -> None:
    """Say whether B is better than A, or within noise.

    Each is an attempt, a git revision, a DVC experiment's name or `workspace`. A defaults to the
    last attempt, and B to the workspace.
    """
    from leadline.cli.comparison_view import comparison_lines

    found = current_workspace().compare(a, b)
    show(
        [json.dumps(found.as_json(), indent=2, default=str)] if as_json else comparison_lines(found)
    )


@click.command()
@click.argument("attempt")
@click.option("--set-aside", is_flag=True, help="Copy uncommitted work into set-aside/ and go on.")
def restore(attempt: str, set_aside: bool) -> None:
    """Bring back an attempt's files, byte for byte.

    Those are its params, code, data, metrics and submission. Later attempts stay in the history,
    and nothing is committed.
    """
    show_outcome(current_workspace().restore(attempt, set_aside=set_aside))
    click.echo(
        "submissions/submission.csv is ready to upload. `leadline run` brings back the rest."
    )


@click.command()
def clean() -> None:
    """Free the disk space of earlier runs' models and features. Every attempt stays."""
    click.echo(f"Freed {current_workspace().clean() / 1e6:,.1f} MB.")


COMMANDS = [record, score, history, compare, restore, clean]
