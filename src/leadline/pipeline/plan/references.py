"""What params.yaml refers to: files, modules and kept predictions."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from leadline.config.data import Data
from leadline.config.models import Estimator
from leadline.config.params import RESERVED_NAMES, Params
from leadline.config.recipes import StepSpec
from leadline.config.steps import STEPS
from leadline.core import layout
from leadline.core.errors import UserError, suggest

Placed = list[tuple[str, StepSpec]]


def normal(path: str) -> str:
    return Path(os.path.normpath(path)).as_posix()


def is_raw(path: str) -> bool:
    return Path(normal(path)).is_relative_to(layout.RAW)


def require_raw(path: str, place: str) -> None:
    """Elsewhere, DVC would not keep the file with an attempt."""
    if not is_raw(path):
        raise UserError(
            f"params.yaml, {place}: '{path}' is not in {layout.RAW.as_posix()}. Put the file "
            f"there, and write {(layout.RAW / Path(path).name).as_posix()}."
        )


def files_in(path: str | Path) -> list[str]:
    """The file, or those in the folder, which may be behind links. Hidden ones are left out."""
    walked = os.walk(path, followlinks=True)
    inner = [f"{folder}/{name}" for folder, _, names in walked for name in names if name[0] != "."]
    return sorted(normal(file) for file in filter(os.path.isfile, [str(path), *inner]))


def data_files(data: Data) -> list[str]:
    """Those that exist. The ingest stage reports the others."""
    for key, paths in data.files.items():
        for path in paths:
            require_raw(path, key)
    return [file for paths in data.files.values() for path in paths for file in files_in(path)]


def nested(given: Any) -> Iterator[Any]:
    """The value, and every value inside it."""
    yield given
    if isinstance(given, dict | list):
        for inner in given.values() if isinstance(given, dict) else given:
            yield from nested(inner)


def strings_in(given: Any) -> list[str]:
    return [value for value in nested(given) if isinstance(value, str)]


def raw_files_in(given: Any) -> list[str]:
    """Any argument that names a file in data/raw is taken to be read."""
    return [normal(text) for text in filter(os.path.isfile, strings_in(given)) if is_raw(text)]


def tables_read(place: str, step: StepSpec) -> list[str]:
    """What the step's `path` arguments name, at any depth."""
    [(kind, given)] = step.items()
    stated = strings_in(given.get("path")) if isinstance(given, dict) else []
    # These may be a column or a category instead.
    inner = [value.get("path") for value in nested(given) if isinstance(value, dict)]
    possible = strings_in(inner if isinstance(given, dict) else given)
    paths = stated + [p for p in possible if is_raw(p) or (Path(p).suffix and files_in(p))]
    if kind == "custom":
        return []
    for path in paths:
        require_raw(path, place)
    return require_files(paths, place)


def files_read(place: str, step: StepSpec) -> list[str]:
    [given] = step.values()
    stated = strings_in(given.get("files")) if isinstance(given, dict) else []
    inner = [v.get(key) for v in nested(given) if isinstance(v, dict) for key in ("path", "files")]
    existing = [normal(path) for path in filter(os.path.isfile, strings_in(inner))]
    return tables_read(place, step) + require_files(stated, place) + existing + raw_files_in(given)


def require_files(paths: list[str], place: str) -> list[str]:
    for path in paths:
        if not files_in(path):
            hint = suggest(path, files_in(layout.RAW))
            raise UserError(f"params.yaml, {place}: there is no file {path}. {hint}")
    return [file for path in paths for file in files_in(path)]


def step_modules(steps: Placed) -> Iterator[str]:
    """Also of the steps inside a step. The check stage reports a name that is no step's."""
    for _, step in steps:
        lists = [value for value in nested([step]) if isinstance(value, list)]
        for inner in (item for items in lists for item in items if isinstance(item, dict)):
            for kind in STEPS.keys() & inner.keys() if len(inner) == 1 else ():
                yield module_of(f"leadline.features.steps.{STEPS[kind]}")
                if kind == "custom":
                    given = inner[kind]
                    yield module_of(str(given.get("use") if isinstance(given, dict) else given))


def model_modules(models: Iterable[Estimator]) -> Iterator[str]:
    for estimator in (member for model in models for member in model.walk()):
        yield from (estimator.traits.module, module_of(estimator.kind))


def module_of(import_path: str) -> str:
    return import_path.rpartition(".")[0]


def check_members(params: Params) -> None:
    kept = [about.parent.name for about in layout.KEPT.glob("[!.]*/about.json")]
    if name := min(set(kept) & set(params.models), default=None):
        raise UserError(f"models.{name} has the name of kept/{name}. Rename one of them.")
    members = [*params.models, *kept]
    named = [("blend.members", name, members) for name in params.blend.members or []]
    named.append(("submit.model", params.submit.model, [*members, *RESERVED_NAMES]))
    for setting, name, known in named:
        if name not in known:
            raise UserError(
                f"params.yaml, {setting}: there is no model '{name}'. {suggest(name, known)}"
            )
