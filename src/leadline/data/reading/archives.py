"""Zip and gzip files that hold one table."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from leadline.core.errors import UserError, listing
from leadline.data.reading.limits import MAX_TABLE_BYTES, check_size

ZIP_START, GZIP_START = b"PK\x03\x04", b"\x1f\x8b"
# A workbook is a zip too.
WORKBOOK_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml"}
# zipfile raises RuntimeError for a password, and its subclass for a rare compression.
FAULTS = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError, FileExistsError)


@contextmanager
def archive_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        raise UserError(
            f"{path} cannot be unpacked ({error}). Download it again, or unpack it yourself."
        ) from error


def is_junk(name: str) -> bool:
    """Hidden files, and what macOS and Office leave behind."""
    parts = PurePosixPath(name).parts
    return any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in parts)


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [item for item in archive.infolist() if not (item.is_dir() or is_junk(item.filename))]


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not WORKBOOK_MEMBERS.isdisjoint(archive.namelist())


def unzip_table(archive: zipfile.ZipFile, path: Path, to: Path) -> None:
    found = members(archive)
    if len(found) != 1:
        raise UserError(
            f"{path} holds {len(found)} files ({listing(item.filename for item in found)}), not "
            "one table. Unpack it, and name the table's own file."
        )
    # zipfile never gives more than the stated size.
    check_size(path, [found[0].file_size], MAX_TABLE_BYTES)
    with archive.open(found[0]) as source, to.open("wb") as target:
        while block := source.read(2**22):
            target.write(block)


def gunzip_table(file: Path, path: Path, to: Path) -> None:
    with gzip.open(file) as source, to.open("wb") as target:
        while block := source.read(2**22):
            check_size(path, [target.tell(), len(block)], MAX_TABLE_BYTES)
            target.write(block)
