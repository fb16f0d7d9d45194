"""The part of a plan that says what a stage runs and reads."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from leadline.core.files import hash_files
from leadline.core.imports import discard_old_bytecode, is_installed
from leadline.core.stage import Plan, hash_source
from leadline.core.versions import PYTHON, version_of
from leadline.pipeline.plan import library, own_code

hash_once = cache(hash_source)


def forget_files() -> None:
    """Plans share what they learn of the files, which may have changed since the last plans."""
    own = (own_code.code_roots, own_code.read_script, own_code.files_of, own_code.places_spelt)
    for remembering in (hash_once, hash_unreleased, library.imports_of_module, *own):
        remembering.cache_clear()


def describe_sources(modules: Iterable[str], files: Iterable[str], unused: Iterable[str]) -> Plan:
    """Hashes and versions of all that these lead to, but for the `unused` packages."""
    own_files, imported = own_code.trace(modules, map(Path, files))
    for file in own_files:
        discard_old_bytecode(file)
    own_modules, packages = library.follow(imported)
    roots = own_code.code_roots()
    traced = {n.partition(".")[0] for n in imported for root in roots if own_code.files_of(n, root)}
    packages -= {*library.PLUMBING, *unused, *traced}
    sources = sorted({*own_modules, *(file.as_posix() for file in own_files)})
    libraries = sorted({name for package in packages for name in library.distributions_of(package)})
    unreleased = {name: hashed for name in sorted(packages) if (hashed := hash_unreleased(name))}
    return ({"unreleased": unreleased} if unreleased else {}) | {
        "sources": {source: hash_once(source) for source in sources},
        "versions": {name: version_of(name) for name in libraries} | {"python": PYTHON},
    }


@cache
def hash_unreleased(package: str) -> str | None:
    """For a package that can change under one version: editable, or on PYTHONPATH."""
    spec = find_spec(package)
    places = (spec.submodule_search_locations or filter(None, [spec.origin])) if spec else ()
    editable = [Path(place) for place in places if not is_installed(place)]
    files = sorted(f for place in editable for f in (place, *place.rglob("*.py")) if f.is_file())
    for file in files:
        discard_old_bytecode(file)
    return hash_files(*files) if files else None
