"""`leadline kaggle download`, `submit` and `sync`."""

import shlex
from pathlib import Path
from typing import Any

import click

from leadline.api.attempts import kaggle_download
from leadline.cli.attempts import ADD
from leadline.cli.location import current_workspace
from leadline.core.text import counted

COMPETITION = click.option("-c", "--competition", "slug", help="Its slug. Needed the first time.")


@click.group()
def kaggle() -> None:
    """Download from Kaggle, submit to it, and fetch scores."""


@kaggle.command()
@click.argument("slug")
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: SLUG.zip."
)
def download(slug: str, out: Path | None) -> None:
    """Fetch a competition's files, for `leadline init --from`."""
    done = kaggle_download(slug, out)
    click.echo(f"Saved {done.path} ({done.path.stat().st_size / 1e6:,.1f} MB).")
    if done.kaggle_metric:
        click.echo(f"Kaggle scores it by: {done.kaggle_metric}")
    if done.takes_only_notebooks:
        click.echo("It takes notebooks only, so `leadline kaggle submit` cannot enter it.")
    source, metric = shlex.quote(str(done.path)), shlex.quote(done.metric or "METRIC")
    click.echo(f"Next: leadline init {done.competition} --from {source} --metric {metric}")


@kaggle.command()
@click.argument("name", metavar="[ATTEMPT]", required=False)
@click.option("-m", "--message", help="What you tried, if it is not recorded yet.")
@COMPETITION
@click.option(
    "--wait",
    type=click.FloatRange(0),
    default=300,
    help="Seconds to wait for the score. Default: 300.",
)
@click.option("--again", is_flag=True, help="Spend a submission even if Kaggle has this file.")
@ADD
def submit(name: str | None, slug: str | None, **options: Any) -> None:
    """Record the workspace, upload its submission and store the score.

    With ATTEMPT, upload that attempt's. Repeating the command spends no second submission.
    """
    attempt = current_workspace().kaggle_submit(name, competition=slug, **options)
    if scores := " and ".join(f"{value} {board}" for board, value in attempt.leaderboard.items()):
        click.echo(
            f"Attempt {attempt.number} scored {scores}. "
            f"Its CV score was {attempt.results.with_error}."
        )


@kaggle.command()
@COMPETITION
def sync(slug: str | None) -> None:
    """Store the scores of all your submissions, public and private."""
    done = current_workspace().kaggle_sync(slug)
    for attempt, board, value in done.stored:
        click.echo(f"  Attempt {attempt.number}: {board} {value}")
    others = {"still being scored": done.pending, "of no attempt here": done.unmatched}
    rest = "".join(f", {count} {what}" for what, count in others.items() if count)
    click.echo(
        f"Stored {counted(len(done.stored), 'new score')}. "
        f"Kaggle has {counted(done.seen, 'submission')}{rest}."
    )


COMMANDS = [kaggle]
