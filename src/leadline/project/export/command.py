"""An exported folder's predict.py.

It imports no library until it has chosen between those installed and those in the folder's wheels.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from leadline.core import layout
from leadline.core.errors import UserError, listing, plain_errors, suggest
from leadline.core.files import hash_files
from leadline.core.process import set_up_process
from leadline.core.text import counted
from leadline.core.versions import PYTHON, version_of
from leadline.project.export.manifest import HUB_CACHE, WHEELS, WORKSPACE, Input, Manifest


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description="Write the submission for a file's rows.")
    parser.add_argument("file", type=Path, metavar="FILE", help="a table with test's columns")
    parser.add_argument("-o", "--out", type=Path, required=True, help="the CSV file to write")
    parser.add_argument(
        "--table",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="replace a side table that does not lie beside FILE under its own name",
    )
    given = parser.parse_args()
    with plain_errors():
        file, out, manifest = given.file.absolute(), given.out.resolve(), Manifest.read(folder)
        new_files = find_new_files(manifest.inputs, file, given.table)
        check_paths(file, out, [folder, *new_files.values()])
        count = predict(folder, manifest, file, out, new_files)
    print(f"Wrote {counted(count, 'row')} to {given.out}")


def find_new_files(inputs: list[Input], file: Path, tables: list[str]) -> dict[str, Path]:
    """By path in the workspace. A competition puts its hidden tables where the public ones were."""
    beside = {each.path: file.parent / each.from_test for each in inputs}
    found = {path: place for path, place in beside.items() if place.is_file()}
    names = {Path(path).relative_to(layout.RAW).as_posix(): path for path in beside}
    for table in tables:
        name, _, place = table.partition("=")
        name = name.removeprefix(f"{layout.RAW.as_posix()}/")
        if name not in names:
            raise UserError(f"--table {table}: the models read no '{name}'. {suggest(name, names)}")
        if not Path(place).is_file():
            raise UserError(f"--table {table} names no file. Write --table {name}=FILE.")
        found[names[name]] = Path(place).absolute()
    for name, path in names.items():
        print(f"{name}: {found.get(path) or 'as exported, since there is none beside the rows'}")
    hashes = {each.path: each.hash for each in inputs}
    return {path: place for path, place in found.items() if hash_files(place) != hashes[path]}


def check_paths(file: Path, out: Path, read: list[Path]) -> None:
    if not file.is_file():
        raise UserError(f"There is no file {file}. Give the table of rows to predict.")
    if any(out.is_relative_to(path.resolve()) for path in [file, *read]):
        raise UserError(f"Writing {out} would replace or change the input. Choose another --out.")
    if out.is_dir() or not os.access(next(filter(Path.exists, out.parents)), os.W_OK):
        raise UserError(f"{out} cannot be written. Name a file in a folder that you may write to.")


def predict(
    folder: Path, manifest: Manifest, file: Path, out: Path, new_files: dict[str, Path]
) -> int:
    with tempfile.TemporaryDirectory(prefix="leadline-", ignore_cleanup_errors=True) as aside:
        is_elsewhere = bool(other_versions(manifest))
        if is_elsewhere and manifest.wheels_for == PYTHON:
            install_wheels(folder / WHEELS, Path(aside, "libraries"))
        with entered(folder, manifest, Path(aside, "workspace")):
            if is_elsewhere:
                require_same_predictions(manifest)
            from leadline.pipeline.predict import predict_file
            from leadline.project.export.new_files import put_in_place

            for each in manifest.inputs:
                if each.path in new_files:
                    put_in_place(each, new_files[each.path])
            return predict_file(file, out)


def other_versions(manifest: Manifest) -> list[str]:
    here = {name: PYTHON if name == "Python" else version_of(name) for name in manifest.versions}
    return [
        f"{name} {here[name] or 'is missing'} (exported with {version})"
        for name, version in manifest.versions.items()
        if here[name] != version
    ]


def install_wheels(wheels: Path, target: Path) -> None:
    """For this process alone, so the notebook's own libraries stay as they are."""
    print("Unpacking the exported libraries.", flush=True)
    options = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--target", str(target)]
    run_pip("install", *options, *map(str, sorted(wheels.glob("*.whl"))))
    sys.path.insert(1, str(target))
    version_of.cache_clear()


def run_pip(*arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise UserError(f"pip {arguments[0]} failed on the libraries' wheels:\n{done.stderr}")


@contextlib.contextmanager
def entered(folder: Path, manifest: Manifest, aside: Path) -> Iterator[None]:
    """Work in a copy of the folder's workspace, since the folder may be read-only."""
    for file in filter(Path.is_file, (folder / WORKSPACE).rglob("*")):
        copy = aside / file.relative_to(folder / WORKSPACE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        # Code finds its files from its own real path. Windows lets few users make links.
        if file.suffix == ".py" or sys.platform == "win32":
            shutil.copyfile(file, copy)
        else:
            copy.symlink_to(file)
    sys.path[:0] = [str(aside / root) for root in layout.CODE_ROOTS]
    sys.path += [str(aside / root) for root in manifest.code_folders]
    if (folder / HUB_CACHE).is_dir():
        os.environ.update(HF_HUB_CACHE=str(folder / HUB_CACHE), HF_HUB_OFFLINE="1")
        for older_name in ("SENTENCE_TRANSFORMERS_HOME", "TRANSFORMERS_CACHE"):
            os.environ.pop(older_name, None)
    set_up_process()
    with contextlib.chdir(aside):
        yield


def require_same_predictions(manifest: Manifest) -> None:
    """Under another version of its library, a model may fail to load, or predict nonsense."""
    try:
        from leadline.project.export.trial import repeat_trial

        repeat_trial()
    except Exception as error:
        raise UserError(
            f"The models do not work here as they did when exported: {error}\n"
            f"What differs: {listing(other_versions(manifest)) or 'the machine'}.\n"
            f"Install requirements.txt, or export again with: leadline export DIR --wheels {PYTHON}"
        ) from error
    print("The libraries here are not all those of the export, but they predict the same.")
