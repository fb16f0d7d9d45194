"""`leadline record`, `score`, `history`, `compare` and `restore`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from leadline.cli.location import enter_workspace
from leadline.core.errors import listing

if TYPE_CHECKING:
    from leadline.experiments.attempt import Board
    from leadline.experiments.recording import Recorded

EXISTING = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def show(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def show_recorded(recorded: "Recorded") -> None:
    from leadline.cli.columns import wrapped

    attempt, results = recorded.attempt, recorded.attempt.results
    headline = click.style(f"Recorded attempt {attempt.number}", bold=True)
    click.echo(f"{headline}: {results.metric} {results.with_error}, tagged {recorded.tag}")
    for line in filter(None, [recorded.verdict, *attempt.changes, *recorded.remarks]):
        click.echo(wrapped(line, "  "))


@click.command()
@click.option("-m", "--message", required=True, help="What you tried.")
@click.option("--add", multiple=True, type=EXISTING, help="A file, new to git, that it may share.")
def record(message: str, add: tuple[Path, ...]) -> None:
    """Commit the current results as a numbered attempt."""
    from leadline.experiments import recording

    enter_workspace()
    recorded = recording.record(message, map(str, add))
    show_recorded(recorded)
    click.echo(f"Once it has a leaderboard score: leadline score {recorded.attempt.number} VALUE")


# A score may be negative, and is then no option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("attempt")
@click.argument("value")
@click.option("--private", is_flag=True, help="It is the private leaderboard's.")
def score(attempt: str, value: str, private: bool) -> None:
    """Store an attempt's leaderboard score. Give it again to correct it."""
    from leadline.experiments.ledger import read_ledger
    from leadline.experiments.scoring import parse_value, refuse_impossible, store_score

    enter_workspace()
    number = parse_value(value)
    refuse_impossible(read_ledger().find(attempt), number)
    board: Board = "private" if private else "public"
    scored = store_score(attempt, board, number)
    before = "" if scored.replaced in (None, number) else f", in place of {scored.replaced}"
    click.echo(
        f"Attempt {scored.attempt.number} scored {number} on the {board} leaderboard{before}. "
        f"Its CV score was {scored.attempt.results.with_error}."
    )


@click.command()
@AS_JSON
@click.option(
    "--mend", is_flag=True, help="First remake the tags and DVC's pointer to large files."
)
def history(as_json: bool, mend: bool) -> None:
    """List every attempt, on every branch."""
    from leadline.cli.history_view import history_json, history_lines
    from leadline.experiments.ledger import read_ledger

    enter_workspace()
    if mend:
        from leadline.experiments import repair

        click.echo(f"Attempts tagged: {len(repair.repair())}", err=True)
    ledger = read_ledger()
    show([json.dumps(history_json(ledger), indent=2)] if as_json else history_lines(ledger))


@click.command()
@click.argument("a", required=False)
@click.argument("b", default="workspace")
@AS_JSON
def compare(a: str | None, b: str, as_json: bool) -> None:
    """Say whether B is better than A, or within noise.

    Each is an attempt, a git revision or `workspace`. A defaults to the last attempt, and B to the
    workspace.
    """
    from leadline.cli.comparison_view import comparison_lines
    from leadline.experiments import comparison

    enter_workspace()
    found = comparison.compare(a, b)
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
    from leadline.cli.columns import printable, wrapped
    from leadline.experiments import restoring

    enter_workspace()
    done = restoring.restore(attempt, set_aside)
    headline = click.style(f"Restored attempt {done.attempt.number}", bold=True)
    click.echo(f"{headline}: {printable(done.attempt.subject)}")
    touched = {"Brought back": done.written, "Removed": done.removed}
    lines = [f"{verb} {listing(paths, 8)}" for verb, paths in touched.items() if paths]
    for line in [*(lines or ["The workspace already had its files."]), *done.remarks]:
        click.echo(wrapped(line, "  "))
    click.echo(
        "submissions/submission.csv is ready to upload. `leadline run` brings back the rest."
    )


@click.command()
def clean() -> None:
    """Free the disk space of earlier runs' models and features. Every attempt stays."""
    from leadline.experiments import cleaning

    enter_workspace()
    click.echo(f"Freed {cleaning.clean() / 1e6:,.1f} MB.")


COMMANDS = [record, score, history, compare, restore, clean]
