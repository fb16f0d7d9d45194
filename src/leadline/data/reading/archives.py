"""Zips and compressed files that hold one table."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from leadline.core.errors import UserError, listing
from leadline.data.reading.limits import MAX_TABLE_BYTES, check_size

ZIP_START = b"PK\x03\x04"
COMPRESSED: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
# A workbook is a zip too.
WORKBOOK_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml"}
# zipfile raises RuntimeError for a password, and its subclass for a rare compression.
FAULTS = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    FileExistsError,
)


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


def unpack_table(file: Path, path: Path, start: bytes, to: Path) -> None:
    """Unpack the one table in `file`, which begins with `start` and the user knows as `path`."""
    with archive_errors(path), ExitStack() as stack:
        if start.startswith(ZIP_START):
            archive = stack.enter_context(zipfile.ZipFile(file))
            if len(found := members(archive)) != 1:
                raise UserError(
                    f"{path} holds {len(found)} files ({listing(i.filename for i in found)}), not "
                    "one table. Unpack it, and name the table's own file."
                )
            check_size(path, [found[0].file_size], MAX_TABLE_BYTES)
            source = stack.enter_context(archive.open(found[0]))
        else:
            [opener] = [each for form, each in COMPRESSED.items() if re.match(form, start)]
            source = stack.enter_context(opener(file))
        target = stack.enter_context(to.open("wb"))
        while block := source.read(2**22):
            check_size(path, [target.tell(), len(block)], MAX_TABLE_BYTES)
            target.write(block)


def is_packed(start: bytes) -> bool:
    return any(re.match(form, start) for form in (ZIP_START, *COMPRESSED))
