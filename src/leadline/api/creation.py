"""Making a workspace, from Python."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from leadline.api.base import PathLike
from leadline.api.workspace import Workspace
from leadline.core.errors import UserError, suggest

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame | PathLike | Sequence[PathLike]"
PRESETS = ("fast", "default", "best")
OPTION = re.compile(r"(?<![\w'-])--([a-z][a-z-]*)(?: '?([^' =]+)=(\w+)'?)?")


def init(
    directory: PathLike,
    *,
    source: PathLike | None = None,
    train: "Table | None" = None,
    test: "Table | None" = None,
    sample: "pd.DataFrame | PathLike | None" = None,
    labels: "pd.DataFrame | pd.Series | PathLike | None" = None,
    tables: "Mapping[str, pd.DataFrame] | None" = None,
    metric: str | None = None,
    target: str | Sequence[str] | None = None,
    id: str | Sequence[str] | None = None,
    preset: Literal["fast", "default", "best"] | None = None,
    pretrained: bool = False,
    example: str | None = None,
    quiet: bool = False,
    **options: Any,
) -> Workspace:
    """Make a workspace in a new or empty `directory`, print what was decided, and open it.

    >>> init("houses", source="house-prices.zip", metric="rmsle")
    >>> init("churn", train=train, test=test, target="left", metric="auc", preset="fast")

    Args:
        source: A competition's download: a folder, a zip or one table. With neither this nor
            `train`, the workspace is Titanic's, or that of the write-up `example`.
        train, test, sample, labels: DataFrames, which keep their dtypes and a named index, or the
            names of files in `source`. Without `test`, rows with no target are predicted.
        tables: Other DataFrames to join, by name.
        metric: The competition's metric, or the import path of your own.
        target, id: Column names, where they cannot be told from the tables.
        preset: How much to train. It is `default` unless given.
        pretrained: Add the pretrained models that suit the task, and so allow their download.
        options: Any other option of `leadline init`, as in `date_order="day_first"`.

    Raises:
        UserError: With what to change. Nothing is left behind.
    """
    given = {"train": train, "test": test, "sample": sample, "labels": labels, "metric": metric}
    given |= {"target": target, "id": id, "preset": preset, "pretrained": pretrained} | options
    given = {key: value for key, value in given.items() if value is not None and value is not False}
    try:
        with tempfile.TemporaryDirectory(prefix="leadline-") as folder:
            if source is None and train is not None:
                from leadline.project.survey.frames import save_tables

                source, given = folder, save_tables(Path(folder), given, tables or {})
            elif tables or any(hasattr(value, "iloc") for value in given.values()):
                raise UserError("DataFrames go with --train, and not with --from. Give one way.")
            decisions = create(Path(directory).expanduser(), source, example, **given)
    except UserError as error:
        message = str(error)
        if source == folder:  # Name the DataFrames, not the files that they were saved to.
            message = message.replace(f"{folder}{os.sep}", "").replace(".parquet", "")
        raise UserError(OPTION.sub(as_argument, message)) from None
    if decisions and not quiet:
        print(*decisions, sep="\n")
    return Workspace(directory)


def create(
    directory: Path, source: PathLike | None, example: str | None, **options: Any
) -> list[str]:
    """Make the workspace, and return what was decided. Errors name the command line's options."""
    from leadline.project.create import create_for_download, create_for_titanic

    if source is None:
        if options:
            raise UserError(f"--{next(iter(options)).replace('_', '-')} goes with --from.")
        create_for_titanic(directory, example)
        return []
    from leadline.project.survey.options import Options

    known = [*Options.__dataclass_fields__, "metric", "preset"]
    if unknown := [key for key in options if key not in known]:
        raise UserError(f"init has no option '{unknown[0]}'. {suggest(unknown[0], known)}")
    if example:
        raise UserError("Give --example or your own data, not both.")
    if not isinstance(options.get("metric"), str):
        raise UserError("Give the competition's --metric by its name, such as auc or rmse.")
    if (preset := options.get("preset", "default")) not in PRESETS:
        raise UserError(f"There is no preset '{preset}'. {suggest(preset, PRESETS)}")
    options = {key: list(v) if isinstance(v, tuple) else v for key, v in options.items()}
    return create_for_download(directory, Path(source).expanduser().resolve(), **options)


def as_argument(option: re.Match[str]) -> str:
    name = "source" if option[1] == "from" else option[1].replace("-", "_")
    return f"{name}={{{option[2]!r}: {option[3]!r}}}" if option[2] else f"`{name}`"
