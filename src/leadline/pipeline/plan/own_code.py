"""Following the user's code, without running it, to every file that it imports or names.

`sys.path.append(HERE / "lib")` is not evaluated. Instead, every folder that the code's strings
can spell is searched for its imports. A file too many costs a rerun; one too few, a wrong result.
"""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from leadline.core import layout
from leadline.core.imports import is_installed

LOADERS = {"import_module", "__import__", "run_module", "run_path", "spec_from_file_location"}
MAX_PATH_PARTS = 4
MAX_PATH_LENGTH = 250


@dataclass
class Script:
    """What a Python file refers to."""

    # Each with the folder that it is relative to, if it is.
    imports: list[tuple[Path | None, str]] = field(default_factory=list)
    strings: set[str] = field(default_factory=set)
    # Itself and the folders above it that it reaches through `__file__`.
    starts: list[Path] = field(default_factory=list)
    loads_by_name: bool = False


def trace(modules: Iterable[str], files: Iterable[Path] = ()) -> tuple[set[Path], set[str]]:
    """The user's files that these modules and files lead to, and every name that they import."""
    found, names, size = set(files), set(modules), -1
    while size < len(found) + len(names):  # Until a pass finds nothing new.
        size = len(found) + len(names)
        scripts = [read_script(file) for file in found if file.suffix == ".py"]
        # A path may be spelt in one file and used in another.
        places = places_spelt(
            frozenset(start for script in scripts for start in script.starts),
            frozenset(text for script in scripts for text in script.strings),
        )
        folders = set(filter(Path.is_dir, places))
        found |= {p for p in places - folders if p.suffix == ".py" or p.is_relative_to(layout.RAW)}
        for script in scripts:
            names.update(name for base, name in script.imports if base is None)
            found.update(f for base, name in script.imports if base for f in files_of(name, base))
            if script.loads_by_name:
                names.update(text for text in script.strings if is_dotted_name(text))
                named = places_spelt(frozenset(script.starts), frozenset(script.strings))
                plugins = named - {Path(), *script.starts}
                found.update(file for folder in plugins for file in folder.glob("*.py"))
        roots = {*code_roots(), *folders}
        found.update(file for name in names for root in roots for file in files_of(name, root))
    return found, names


@cache
def code_roots() -> list[Path]:
    """With any that PYTHONPATH or an editable install has in the workspace."""
    listed = (nearest_form(entry) for entry in sys.path if not is_installed(entry))
    return [*layout.CODE_ROOTS, *(root for root in listed if ".." not in root.parts)]


def nearest_form(path: str | Path) -> Path:
    """Relative to the workspace, so that a plan is the same wherever that lies."""
    try:
        return Path(os.path.relpath(path or "."))
    except ValueError:  # On another drive.
        return Path(path)


def is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


@cache
def files_of(module: str, root: Path) -> list[Path]:
    """The files under `root` that importing this module runs."""
    names = module.split(".")
    if names[0] == "leadline":
        return []
    stems = [root.joinpath(*names[:depth]) for depth in range(1, len(names) + 1)]
    endings = ("/__init__.py", ".py", *EXTENSION_SUFFIXES)
    return [file for stem in stems for end in endings if (file := Path(f"{stem}{end}")).is_file()]


@cache
def places_spelt(starts: frozenset[Path], strings: frozenset[str]) -> set[Path]:
    """The files and folders that exist, and that a few of these strings spell when joined."""
    parts = {part for text in strings for part in spellings(text) if len(part) <= MAX_PATH_LENGTH}
    places = newest = {Path(), *starts}
    for _ in range(MAX_PATH_PARTS):
        joined = (folder / part for folder in filter(Path.is_dir, newest) for part in parts)
        existing = filter(os.path.exists, joined)
        newest = {nearest_form(path) for path in existing if not is_installed(str(path))} - places
        places = places | newest
    return places


def spellings(text: str) -> Iterator[str]:
    yield text.strip("/")  # As in f"{HERE}/lib".
    yield text.strip(".").replace(".", "/").strip("/")  # As in f"plugins.{name}".
    whole = os.path.expanduser(os.environ.get(text, text) if text.isidentifier() else text)  # noqa: PTH111
    if whole.strip("/"):
        yield whole


@cache
def read_script(file: Path) -> Script:
    script = Script()
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        return script  # The check stage reports it when it imports the file.
    words = [getattr(node, "attr", None) or getattr(node, "id", None) for node in nodes]
    script.loads_by_name = not LOADERS.isdisjoint(words)
    above = file.absolute().parents
    for node in nodes:
        if isinstance(node, ast.Import):
            script.imports += [(None, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = nearest_form(above[min(node.level, len(above)) - 1]) if node.level else None
            package = f"{node.module}." if node.module else ""
            script.imports += [(base, package + alias.name) for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            script.strings.add(node.value)
    steps_up = words.count("parent") + words.count("dirname") + 3 * words.count("parents")
    if "__file__" in words:
        script.starts = [nearest_form(folder) for folder in above[: max(steps_up, 1)]]
    return script


def loaded_files() -> dict[str, str]:
    """The workspace's files that this process has imported, each with its top package."""
    loaded, workspace = {}, f"{Path.cwd()}{os.sep}"
    for name, module in sys.modules.copy().items():
        # Not `module.__file__`: some libraries' modules import on any access.
        path, package = str(getattr(module, "__dict__", {}).get("__file__")), name.split(".")[0]
        if path.startswith(workspace) and package != "leadline" and not is_installed(path):
            loaded[nearest_form(path).as_posix()] = package
    return loaded
