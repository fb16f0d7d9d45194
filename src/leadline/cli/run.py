"""`leadline run` and `leadline pin`."""

import sys

import click

from leadline.cli.location import current_workspace


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def run(args: tuple[str, ...]) -> None:
    """Run the stages that are out of date, and show the result.

    With ARGS, run `dvc repro ARGS` with this Python, and show DVC's own output.
    """
    if args:
        sys.exit(current_workspace().repro(*args))
    current_workspace().run()
    click.echo('\nTo keep this attempt: leadline record -m "What you tried"')


@click.command()
@click.argument("model")
def pin(model: str) -> None:
    """Replace a model's search in params.yaml by its winner."""
    winner = ", ".join(f"{name}: {value}" for name, value in current_workspace().pin(model).items())
    click.echo(
        f"Pinned {winner}.\nThese were chosen on the folds that will now score them, so "
        f"{model}'s next score will be a little optimistic."
    )


COMMANDS = [run, pin]
