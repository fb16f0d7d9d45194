"""`leadline upgrade`."""

import click

from leadline.cli.location import current_workspace


@click.command()
def upgrade() -> None:
    """Bring an older workspace's pipeline files and pins up to date."""
    if done := current_workspace().upgrade():
        click.echo("\n".join([*done, "`git diff` shows the changes. Next: leadline run"]))
    else:
        click.echo("This workspace is up to date.")


COMMANDS = [upgrade]
