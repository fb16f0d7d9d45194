"""`leadline run` and `leadline pin`."""

import sys

import click

from leadline.cli.location import enter_fresh_workspace, enter_workspace


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def run(args: tuple[str, ...]) -> None:
    """Run `dvc repro ARGS` with this Python first on PATH."""
    from leadline.project.repro import reproduce

    enter_workspace()
    sys.exit(reproduce(list(args)))


@click.command()
@click.argument("model")
def pin(model: str) -> None:
    """Replace a model's search in params.yaml by its winner."""
    from leadline.project.pin import pin_winner

    enter_fresh_workspace(only_models=True)
    winner = ", ".join(f"{name}: {value}" for name, value in pin_winner(model).items())
    click.echo(
        f"Pinned {winner}.\nThese were chosen on the folds that will now score them, so "
        f"{model}'s next score will flatter it a little."
    )


COMMANDS = [run, pin]
