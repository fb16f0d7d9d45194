"""`leadline init`."""

import shlex
from pathlib import Path
from typing import Any

import click


def pairs(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    found = {name: value for name, _, value in (pair.rpartition("=") for pair in values)}
    if "" in found or len(found) < len(values):
        raise click.UsageError(f"{option.opts[0]} takes {option.metavar}, once for a column.")
    return found


@click.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", help="Start from one of the Titanic write-ups.")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, path_type=Path),
    help="A competition's download: a folder, a zip or one table.",
)
@click.option(
    "--metric", help="The competition's metric, such as auc or map@3, or your own: module.name."
)
@click.option("--preset", type=click.Choice(["fast", "default", "best"]), help="Default: default.")
@click.option("--pretrained", is_flag=True, help="Add pretrained models, and allow their download.")
@click.option("--target", multiple=True, help="The column to predict. Repeat it for several.")
@click.option("--id", multiple=True, help="The id column. Repeat it for several.")
@click.option("--task", type=click.Choice(["binary", "multiclass", "ordinal", "regression"]))
@click.option("--train", multiple=True, help="The training file. Repeat it to stack several.")
@click.option("--test", multiple=True, help="The test file. Repeat it to stack several.")
@click.option(
    "--test-flag",
    multiple=True,
    callback=pairs,
    metavar="COLUMN=VALUE",
    help="What marks test's rows, if one file holds all.",
)
@click.option("--sample", help="The sample submission's name.")
@click.option("--no-sample", is_flag=True, help="Ignore the sample submission.")
@click.option("--labels", multiple=True, help="A file of labels. Repeat it to stack several.")
@click.option("--encoding", help="The files' encoding if it is not UTF-8, such as cp1252 or gbk.")
@click.option("--header", is_flag=True, help="Take every file's first row as its header.")
@click.option(
    "--no-header",
    multiple=True,
    type=click.Choice(["train", "test", "sample", "labels"]),
    help="A file with no header. Repeat it for several.",
)
@click.option("--weight", help="A column of row weights, or a formula: '5 if holiday else 1'.")
@click.option("--classes", multiple=True, help="A class. Repeat it to give them all, in order.")
@click.option("--one-hot", is_flag=True, help="The target columns are the classes of one target.")
@click.option("--label-separator", help="What parts the labels, if a target's cell lists several.")
@click.option("--quantiles", multiple=True, type=float, help="A quantile to predict. Repeat it.")
@click.option(
    "--columns",
    multiple=True,
    callback=pairs,
    metavar="COLUMN=TYPE",
    help="A type: number, category, date, text or mixed. Repeat it.",
)
@click.option("--decimal", type=click.Choice(["point", "comma"]))
@click.option("--date-order", type=click.Choice(["day_first", "month_first", "year_first"]))
@click.option(
    "--takes", type=click.Choice(["label", "probability", "value"]), help="Your metric's input."
)
@click.option(
    "--direction", type=click.Choice(["higher", "lower"]), help="Your metric's better scores."
)
@click.option(
    "--loss", help="The built-in metric that models train on in place of yours, such as mae."
)
@click.option(
    "--metric-by", help="A column, such as a query, within whose groups the metric is computed."
)
@click.option("--metric-column", multiple=True, help="Another column that the metric reads.")
def init(directory: Path, example: str | None, source: Path | None, **options: Any) -> None:
    """Make a workspace: for Titanic, a write-up, or any competition.

    With --from, it works out the files, ids, targets and task. The other options are for when it
    cannot tell.
    """
    from leadline.api.creation import create

    given = {name: value for name, value in options.items() if value}
    if decisions := create(directory, source, example, **given):
        click.echo("\n".join(f"  {decision}" for decision in decisions))
        click.echo("All of this is in params.yaml, where you can correct it.")
    click.echo(f"Made {directory}. Next: cd {shlex.quote(str(directory))} && leadline run")


COMMANDS = [init]
