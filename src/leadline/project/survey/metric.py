"""The `metric` setting from init's options. A metric of the user's own brings its file along."""

import ast
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from pydantic import ValidationError

from leadline.config.messages import explain
from leadline.config.metric import MetricSetting, MetricSpec, find, is_import_path, metric_of
from leadline.core.errors import UserError
from leadline.project.survey.options import Options


def choose_metric(
    name: str, options: Options, folders: list[Path], workspace: Path
) -> MetricSetting:
    """`folders` are where the user's module may lie."""
    if re.fullmatch(r"[\w./]+::?[^\W\d]\w*", name):  # As in lib/costs.py:score.
        name = re.sub(r"(\.py)?::?|/", ".", name.removeprefix("./"))
    is_custom = is_import_path(name) and bool(options.takes or not find(name))
    if is_custom:
        check_custom(name, options)
    elif given := [key for key in ("takes", "direction", "loss") if getattr(options, key)]:
        raise UserError(f"--{given[0]} describes a metric of your own, not {name}. Remove it.")
    keys = {
        "takes": options.takes,
        "higher_is_better": options.direction and options.direction == "higher",
        "loss": options.loss,
        "by": options.metric_by,
        "columns": options.metric_column or None,
    }
    keys = {key: value for key, value in keys.items() if value is not None}
    try:
        name = name if is_custom else metric_of(name).name
        setting = MetricSpec.model_validate({"use": name} | keys) if keys else name
        metric_of(setting)
    except ValidationError as error:
        raise UserError(explain(error, keys, "--metric")) from error
    except ValueError as error:
        said = str(error).replace("`columns`", "--metric-column").replace("`by`", "--metric-by")
        said = said.replace("`loss`", "--loss").replace("`loss: rmse`", "--loss rmse")
        raise UserError(f"--metric: {said}") from error
    if is_custom:
        bring_module(name, folders, workspace)
    return setting


def check_custom(name: str, options: Options) -> None:
    missing = []
    if not options.takes:
        missing.append("--takes label, probability or value, for what it is given")
    if options.direction not in ("higher", "lower"):
        missing.append("--direction higher or lower, for which scores are better")
    if options.takes == "value" and not options.loss:
        missing.append("--loss rmse, mae or another built-in metric, for models to train on")
    if missing:
        raise UserError(f"{name} is a metric of your own, so add: {'; '.join(missing)}.")


def bring_module(name: str, folders: list[Path], workspace: Path) -> None:
    module, _, function = name.rpartition(".")
    folder = next((each for each in folders if files_of(module, each)), None)
    if folder is None:
        if find_spec(module.partition(".")[0]) is None:
            raise UserError(
                f"--metric is {name}, but there is no {module.replace('.', '/')}.py here and no "
                "such package. Run init in the folder that holds it, or install the package."
            )
        return
    waiting = files_of(module, folder)
    if function not in waiting[-1].read_text("utf-8", errors="replace"):
        raise UserError(f"--metric is {name}, but {waiting[-1]} has no '{function}'. Correct it.")
    while waiting:
        file = waiting.pop()
        if not (copy := workspace / file.relative_to(folder)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            waiting += [f for each in imported_by(file, folder) for f in files_of(each, folder)]


def files_of(module: str, folder: Path) -> list[Path]:
    """The files that importing a module from `folder` runs, its own last."""
    parts = module.split(".")
    paths = [folder.joinpath(*parts[:count], "__init__.py") for count in range(1, len(parts) + 1)]
    paths.append(folder.joinpath(*parts).with_suffix(".py"))
    return [path for path in paths if path.is_file()] if any(map(Path.is_file, paths[-2:])) else []


def imported_by(file: Path, folder: Path) -> list[str]:
    """What may be modules, named from `folder`. In `from a import b`, both `a` and `a.b` may."""
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except SyntaxError as error:
        raise UserError(f"{file}, line {error.lineno}: {error.msg}. Correct it.") from error
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            package = file.relative_to(folder).parts[: -node.level] if node.level else ()
            module = [*package, node.module] if node.module else [*package]
            names += [".".join(module), *(".".join([*module, each.name]) for each in node.names)]
    return list(filter(None, names))
