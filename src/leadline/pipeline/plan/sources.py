"""Finding the code behind an import path: the workspace's files and the installed libraries."""

import ast
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from leadline.core import layout
from leadline.core.files import hash_files
from leadline.core.versions import version_of


@dataclass
class Uses:
    """What a stage runs. Sources are subpackages (`leadline.name`) and workspace files."""

    sources: set[str] = field(default_factory=set)
    libraries: set[str] = field(default_factory=set)
    # Hashes of packages that can change under one version: editable, or on PYTHONPATH.
    unreleased: dict[str, str] = field(default_factory=dict)

    def add_import_paths(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.add_module(path.rpartition(".")[0])

    def add_module(self, module: str) -> None:
        """Add a module and, if it is the user's, everything that it imports."""
        package, *inner = module.split(".")
        if not package or package in sys.stdlib_module_names:
            return
        if package == "leadline":
            self.sources.update(f"leadline.{name}" for name in inner[:1])
            return
        files = list(workspace_files(module))
        if not files and not Path(package).is_dir():
            self.libraries.update(distributions_of(package))
            if code := unreleased_files(package):
                self.unreleased[package] = hash_files(*code)
        for file in files:
            if file.as_posix() not in self.sources:
                self.sources.add(file.as_posix())
                for imported in imports_of(file):
                    self.add_module(imported)


def workspace_files(module: str) -> Iterator[Path]:
    """The files that importing this module runs."""
    names = module.split(".")
    for root, depth in product(layout.CODE_ROOTS, range(1, len(names) + 1)):
        stem = root.joinpath(*names[:depth])
        yield from filter(Path.is_file, (stem / "__init__.py", Path(f"{stem}.py")))


@cache
def unreleased_files(package: str) -> list[Path]:
    if not (package.isidentifier() and (spec := find_spec(package))):
        return []
    places = map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))
    outside = [place for place in places if not {"site-packages", "dist-packages"} & {*place.parts}]
    return sorted(f for place in outside for f in (place, *place.rglob("*.py")) if f.is_file())


def imports_of(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:
        return  # The check stage reports it when it imports the file.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*file.parts[: -node.level], *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)


@cache
def distributions_of(package: str) -> list[str]:
    if package == "sklearn":
        return ["scikit-learn"]
    # The full index takes a good part of a second, so it is the last resort.
    return [package] if version_of(package) else metadata.packages_distributions().get(package, [])
