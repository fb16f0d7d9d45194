"""`leadline predict`, `export`, `keep` and `folds`."""

from pathlib import Path

import click

from leadline.cli.location import current_workspace

EXISTING = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
WRITTEN = click.Path(dir_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("file", type=EXISTING)
@click.option("-o", "--out", type=WRITTEN, required=True, help="The CSV file to write.")
def predict(file: Path, out: Path) -> None:
    """Apply the current attempt to new rows, without training."""
    click.echo(f"Wrote {current_workspace().predict_file(file, out):,} rows to {out}")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(resolve_path=True, path_type=Path))
@click.option(
    "--wheels",
    metavar="PYTHON",
    help="Add the libraries' wheels for Linux and this version of Python, such as 3.12.",
)
def export(folder: Path, wheels: str | None) -> None:
    """Write a folder that predicts offline, as a code competition needs."""
    summary = current_workspace().export(folder, wheels=wheels)
    click.echo("\n".join([f"Wrote {folder}.", *summary]))
    click.echo(f"Next: python {folder / 'predict.py'} FILE -o submission.csv")


@click.command()
@click.argument("model")
@click.option("--as", "name", help="The name to keep it under. Default: MODEL-1, MODEL-2, ...")
@click.option("--oof", type=EXISTING, help="Out-of-fold predictions made elsewhere.")
@click.option("--test", type=EXISTING, help="Test predictions made elsewhere.")
def keep(model: str, name: str | None, oof: Path | None, test: Path | None) -> None:
    """Save a model's predictions for later blends.

    With --oof and --test, take predictions made elsewhere on the folds that `leadline folds`
    exports, and keep them under the name MODEL.
    """
    if bool(oof) != bool(test):
        raise click.UsageError("Give both --oof and --test.")
    if oof and test:
        name = current_workspace().keep_predictions(name or model, oof, test)
    else:
        name = current_workspace().keep(model, name)
    click.echo(f"Kept as kept/{name}. It is a candidate for the blend from the next run on.")


@click.command()
@click.option("-o", "--out", type=WRITTEN, required=True, help="The CSV file to write.")
def folds(out: Path) -> None:
    """Export each train row's fold, for models made elsewhere."""
    columns = ", ".join(current_workspace().export_folds(out))
    click.echo(f"Wrote {out}. Add each row's out-of-fold prediction under: {columns}")


COMMANDS = [predict, export, keep, folds]
