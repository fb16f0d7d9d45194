"""Bringing a download's files into a workspace."""

import os
import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath

from leadline.core.errors import UserError
from leadline.data.reading import archives
from leadline.data.reading.limits import MAX_DOWNLOAD_BYTES, MAX_FILES, check_size

TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".parquet", ".pq", ".gz", ".zip"}
TABLE_ENDINGS |= {".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".bz2", ".xz"}
TABLE_ENDINGS |= {".feather", ".ftr", ".fea", ".fth", ".arrow", ".ipc", ".psv", ".train", ".test"}
# What a description may be. Images, sound, settings and the like stay behind.
NOTE_ENDINGS = {".md", ".rst", ".pdf", ".names"}


def bring_in(source: Path, raw: Path) -> list[Path]:
    """Copy or unpack `source` into `raw`, and return the files that may be tables."""
    if source.is_dir():
        copy_folder(source, raw)
    elif not source.exists():
        raise UserError(f"There is no folder or zip {source}. Correct --from.")
    elif is_one_table(source):
        check_limits(source, [source.stat().st_size])
        raw.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, raw / source.name)
    elif source.suffix.lower() == ".zip" or zipfile.is_zipfile(source):
        unzip(source, raw, shown=source)
    else:
        raise UserError(
            f"{source} is not a folder, a zip or a table. Give --from the one that holds the train "
            "and test files."
        )
    for bundle in [file for file in files_in(raw) if is_bundle(file, source / file.name)]:
        unzip(bundle, bundle.parent / bundle.stem, shown=source / bundle.name, beside=raw)
        bundle.unlink()
    return [file for file in files_in(raw) if file.suffix.lower() in TABLE_ENDINGS]


def is_one_table(source: Path) -> bool:
    return source.is_file() and source.suffix.lower() in TABLE_ENDINGS - {".zip"}


def files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.is_file())


def is_wanted(name: str) -> bool:
    ending = PurePosixPath(name).suffix.lower()
    return ending in TABLE_ENDINGS | NOTE_ENDINGS and not archives.is_junk(name)


def is_bundle(file: Path, shown: Path) -> bool:
    """A zip of several files. One that holds a table, and nothing hidden, is read as it is."""
    if file.suffix.lower() != ".zip":
        return False
    with archives.archive_errors(shown), zipfile.ZipFile(file) as archive:
        files = [name for name in archive.namelist() if not re.match("__MACOSX/|.*/$", name)]
        return len(files) != 1 or archives.is_junk(files[0])


def check_limits(source: Path, sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise UserError(
            f"{source} holds more than {MAX_FILES:,} tables and notes, which is leadline's "
            "limit. Give --from a folder with just the competition's tables."
        )
    check_size(source, sizes, MAX_DOWNLOAD_BYTES)


def copy_folder(source: Path, raw: Path) -> None:
    files: list[Path] = []
    for folder, inner, names in os.walk(source):
        inner[:] = [name for name in inner if not archives.is_junk(name)]
        found = [Path(folder, name) for name in names if is_wanted(name)]
        files += [file for file in found if file.is_file()]
        if len(files) > MAX_FILES:
            break
    check_limits(source, [file.stat().st_size for file in files])
    for file in files:
        target = raw / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copyfile(file, target)
        except PermissionError as error:
            raise UserError(f"{file} may not be read. Change its permissions.") from error


def unzip(file: Path, folder: Path, shown: Path, beside: Path | None = None) -> None:
    """Members become plain files, links too. What lies in `beside` counts towards the limits."""
    with archives.archive_errors(shown), zipfile.ZipFile(file) as archive:
        paths = {item: safe_path(item.filename, shown) for item in archive.infolist()}
        wanted = [item for item in archives.members(archive) if is_wanted(str(paths[item]))]
        present = [each.stat().st_size for each in files_in(beside)] if beside else []
        check_limits(shown, [item.file_size for item in wanted] + present)
        # The folder that a zip was made from is no part of the names.
        tops = {paths[item].parent.parts[:1] for item in wanted}
        skipped = len(tops.pop()) if len(tops) == 1 else 0
        for item in wanted:
            target = folder.joinpath(*paths[item].parts[skipped:])
            if target.exists():
                continue  # The user has unpacked it already.
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(item) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)


def safe_path(name: str, archive: Path) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or any(part[1:2] == ":" for part in path.parts):
        raise UserError(
            f"{archive} holds '{name}', which would be written outside its folder. Nothing was "
            "unpacked from it; get the archive again from the competition."
        )
    return path
