"""`leadline init`."""

import shlex
from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", help="Start from one of the Titanic write-ups.")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="A competition's download: a folder or a zip.",
)
@click.option("--metric", help="The competition's metric, such as auc, rmsle or map@3.")
@click.option("--preset", type=click.Choice(["fast", "default", "best"]), help="Default: default.")
@click.option("--pretrained", is_flag=True, help="Add pretrained models, and allow their download.")
@click.option("--target", multiple=True, help="The column to predict. Repeat it for several.")
@click.option("--id", multiple=True, help="The id column. Repeat it for several.")
@click.option("--task", type=click.Choice(["binary", "multiclass", "ordinal", "regression"]))
@click.option("--train", help="The training file's name in the download.")
@click.option("--test", help="The test file's name.")
@click.option("--sample", help="The sample submission's name.")
@click.option("--labels", help="The name of a separate file of labels.")
@click.option("--weight", help="A column of row weights.")
@click.option("--classes", multiple=True, help="A class. Repeat it to give them all, in order.")
@click.option("--decimal", type=click.Choice(["point", "comma"]))
@click.option("--date-order", type=click.Choice(["day_first", "month_first", "year_first"]))
def init(directory: Path, example: str | None, source: Path | None, **options: Any) -> None:
    """Make a workspace: for Titanic, a write-up, or any competition.

    With --from, it works out the files, ids, targets and task. The other options are for when it
    cannot tell.
    """
    from leadline.project.create import create_for_download, create_for_titanic

    given: dict[str, Any] = {
        name: list(v) if isinstance(v, tuple) else v for name, v in options.items() if v
    }
    if source is None:
        if given:
            raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} goes with --from.")
        create_for_titanic(directory, example)
    elif example:
        raise click.UsageError("Give --example or --from, not both.")
    elif "metric" not in given:
        raise click.UsageError("--from needs the competition's --metric, such as auc or rmse.")
    else:
        for decision in create_for_download(directory, source, **given):
            click.echo(f"  {decision}")
        click.echo("All of this is in params.yaml, where you can correct it.")
    click.echo(f"Made {directory}. Next: cd {shlex.quote(str(directory))} && leadline run")


COMMANDS = [init]
