"""Which of leadline's modules, and which installed libraries, an import brings in."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.util import find_spec

from leadline.core.imports import discard_old_bytecode
from leadline.core.stage import module_file
from leadline.core.versions import version_of

# leadline's own source is uniformly formatted, and parsing all of it would double the stage's time.
IMPORT = re.compile(r"(?m)^ *(?:from ([\w.]+) import (\([^)]*\)|[\w, ]+$)|import ([\w.]+)$)")
TYPES_COMMENTS_AND_ALIASES = re.compile(r"(?m)^if TYPE_CHECKING:\n(?:    .*\n|\n)*| +#.*| as \w+")
# These check settings, move work or draw on the terminal, so their versions change no result.
PLUMBING = {
    *("annotated_types", "dask", "distributed", "dvc", "dvc_data", "filelock", "psutil"),
    *("pydantic", "pydantic_core", "rich", "ruamel", "threadpoolctl", "voluptuous"),
}


def follow(modules: Iterable[str]) -> tuple[set[str], set[str]]:
    """leadline's modules that these import, even inside functions, and the other packages."""
    own, packages, waiting = set[str](), set[str](), list(modules)
    while waiting:
        name = waiting.pop()
        if not name.startswith("leadline."):
            packages.add(name.partition(".")[0])
        elif name not in own:
            waiting.append(name.rpartition(".")[0])
            if (imported := imports_of_module(name)) is not None:
                own.add(name)
                waiting += imported
    packages -= {"leadline", "__main__", *sys.stdlib_module_names}
    return own, set(filter(str.isidentifier, packages))


@cache
def imports_of_module(name: str) -> list[str] | None:
    """None if the name is no module, but a class or a function."""
    if (file := module_file(name)) is None:
        return None
    discard_old_bytecode(file)
    imported, source = [], TYPES_COMMENTS_AND_ALIASES.sub("", file.read_text("utf-8"))
    for package, names, plain in IMPORT.findall(source):
        # Only what starts in lower case can be a module.
        inner = [f"{package}.{name}" for name in re.findall(r"\b[a-z]\w*", names)]
        imported += [plain] if plain else [package, *inner]
    return imported


@cache
def distributions_of(package: str) -> list[str]:
    """What pip calls it. Nothing, if it is not installed."""
    if package == "sklearn":
        return ["scikit-learn", "scipy"]
    if version_of(package):
        return [package]
    # The full index takes a good part of a second, so it is the last resort.
    return metadata.packages_distributions().get(package, []) if find_spec(package) else []
