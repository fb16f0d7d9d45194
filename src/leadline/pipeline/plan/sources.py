"""The part of a plan that says what a stage runs and reads."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from leadline.core.files import hash_files
from leadline.core.stage import Plan, discard_old_bytecode, hash_source
from leadline.core.versions import version_of
from leadline.pipeline.plan import library, own_code

hash_once = cache(hash_source)


def forget_files() -> None:
    """Plans share what they learn of the files, which may have changed since the last plans."""
    own = (own_code.read_script, own_code.files_of, own_code.places_spelt)
    for remembering in (hash_once, hash_unreleased, library.imports_of_module, *own):
        remembering.cache_clear()


def describe_sources(modules: Iterable[str], files: Iterable[str], unused: Iterable[str]) -> Plan:
    """Hashes and versions of all that these lead to, but for the `unused` packages."""
    own_files, imported = own_code.trace(modules, map(Path, files))
    for file in own_files:
        discard_old_bytecode(file)
    own_modules, packages = library.follow(imported)
    packages -= {*library.PLUMBING, *unused}
    packages -= {p for p in packages for root in own_code.code_roots() if is_own(p, root)}
    sources = sorted({*own_modules, *(file.as_posix() for file in own_files)})
    libraries = sorted({name for package in packages for name in library.distributions_of(package)})
    unreleased = {name: hashed for name in sorted(packages) if (hashed := hash_unreleased(name))}
    return ({"unreleased": unreleased} if unreleased else {}) | {
        "sources": {source: hash_once(source) for source in sources},
        "versions": {name: version_of(name) for name in libraries}
        | {"python": "{}.{}".format(*sys.version_info)},
    }


def is_own(package: str, root: Path) -> bool:
    return bool(own_code.files_of(package, root))


@cache
def hash_unreleased(package: str) -> str | None:
    """For a package outside the workspace that can change under one version: an editable one."""
    if not (package.isidentifier() and (spec := find_spec(package))):
        return None
    places = spec.submodule_search_locations or filter(None, [spec.origin])
    outside = [own_code.nearest_form(p) for p in places if not own_code.is_installed(p)]
    files = [
        file
        for place in outside
        if ".." in place.parts or not is_on_path(place.parent)
        for file in sorted([place, *place.rglob("*.py")])
        if file.is_file()
    ]
    for file in files:
        discard_old_bytecode(file)
    return hash_files(*files) if files else None


def is_on_path(folder: Path) -> bool:
    return folder in own_code.code_roots()
