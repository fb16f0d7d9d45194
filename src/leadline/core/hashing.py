"""Hashes of the user's files, which may be large, and which may change under the same mtime."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from leadline.core import layout
from leadline.core.files import hash_files, read_json, write_json

MAX_ALWAYS_READ = 2**22


def content_hash(path: Path) -> str:
    """A large file is read again only when its ctime has moved, which no copy can set back."""
    note = layout.HASHES / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
    try:
        noted = read_json(note)
    except (FileNotFoundError, ValueError):
        noted = {}
    status = path.stat()
    seen = {
        "as_dvc_sees_it": [status.st_ino, status.st_size, status.st_mtime_ns],
        "ctime": status.st_ctime_ns,
    }
    if status.st_size > MAX_ALWAYS_READ and seen.items() <= noted.items():
        return noted["hash"]
    current = seen | {"hash": hash_files(path)}
    looks_unchanged = seen["as_dvc_sees_it"] == noted.get("as_dvc_sees_it")
    if looks_unchanged and current["hash"] != noted["hash"]:
        # Or DVC would keep the old content's md5, and an attempt would hold the old content.
        with suppress(OSError):
            path.touch()
    if current != noted:
        write_json(note, current)
    return str(current["hash"])
