"""`leadline kaggle download`, `submit` and `sync`."""

import shlex
from pathlib import Path

import click

from leadline.cli.attempts import show_recorded
from leadline.cli.location import enter_workspace
from leadline.core.imports import import_extra
from leadline.core.text import counted

COMPETITION = click.option("-c", "--competition", "slug", help="Its slug. Needed the first time.")


@click.group()
def kaggle() -> None:
    """Download from Kaggle, submit to it, and fetch scores."""


def require_sdk() -> None:
    import_extra("kagglesdk", "kaggle", "`leadline kaggle`")


@kaggle.command()
@click.argument("slug")
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: SLUG.zip."
)
def download(slug: str, out: Path | None) -> None:
    """Fetch a competition's files, for `leadline init --from`."""
    require_sdk()
    from leadline.experiments.kaggle import downloading
    from leadline.experiments.kaggle.client import connect, parse_slug

    with connect(parse_slug(slug)) as competition:
        out = out or Path(f"{competition.slug}.zip")
        about = competition.about()
        downloading.download(competition, out)
    scoring = competition.cleaned(about.evaluation_metric or "")
    click.echo(f"Saved {out} ({out.stat().st_size / 1e6:,.1f} MB).")
    if scoring:
        click.echo(f"Kaggle scores it by: {scoring}")
    if about.is_kernels_submissions_only:
        click.echo("It takes notebooks only, so `leadline kaggle submit` cannot enter it.")
    metric = downloading.own_metric_name(scoring) or "METRIC"
    click.echo(
        f"Next: leadline init {competition.slug} --from {shlex.quote(str(out))} --metric {metric}"
    )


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
def submit(
    name: str | None, message: str | None, slug: str | None, wait: float, again: bool
) -> None:
    """Record the workspace, upload its submission and store the score.

    With ATTEMPT, upload that attempt's. Repeating the command spends no second submission.
    """
    if name and message:
        raise click.UsageError("Give ATTEMPT or -m, not both: an attempt has its message.")
    require_sdk()
    from leadline.experiments.kaggle import submitting
    from leadline.experiments.kaggle.choice import chosen_slug
    from leadline.experiments.kaggle.client import connect
    from leadline.experiments.ledger import read_ledger
    from leadline.experiments.recording import record

    enter_workspace()
    with connect(chosen_slug(slug)) as competition:
        ledger = read_ledger()
        attempt = ledger.find(name) if name else submitting.already_recorded(ledger)
        if attempt is None:
            if message is None:
                raise click.UsageError("These results are not recorded yet. Describe them with -m.")
            show_recorded(recorded := record(message))
            attempt = recorded.attempt
        attempt = submitting.submit(competition, attempt, wait, again, click.echo)
    if scores := " and ".join(f"{value} {board}" for board, value in attempt.leaderboard.items()):
        click.echo(
            f"Attempt {attempt.number} scored {scores}. "
            f"Its CV score was {attempt.results.with_error}."
        )


@kaggle.command()
@COMPETITION
def sync(slug: str | None) -> None:
    """Store the scores of all your submissions, public and private."""
    require_sdk()
    from leadline.experiments.kaggle import syncing
    from leadline.experiments.kaggle.choice import chosen_slug
    from leadline.experiments.kaggle.client import connect

    enter_workspace()
    with connect(chosen_slug(slug)) as competition:
        done = syncing.sync(competition)
    for attempt, board, value in done.stored:
        click.echo(f"  Attempt {attempt.number}: {board} {value}")
    others = {"still being scored": done.pending, "of no attempt here": done.strangers}
    rest = "".join(f", {count} {what}" for what, count in others.items() if count)
    click.echo(
        f"Stored {counted(len(done.stored), 'new score')}. "
        f"Kaggle has {counted(done.seen, 'submission')}{rest}."
    )


COMMANDS = [kaggle]
