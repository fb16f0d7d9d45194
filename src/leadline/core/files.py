"""Writes that a kill or a full disk cannot leave half done."""

import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write, which replaces `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


def copy_file(source: Path, target: Path) -> None:
    """Contents only: an installed package's files may be read-only."""
    with atomic(target) as partial:
        shutil.copyfile(source, partial)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, content: object, indent: int | None = 2) -> None:
    write_text(path, json.dumps(content, indent=indent, ensure_ascii=False) + "\n")


def yaml_text(content: object, yaml: Any) -> str:
    """Given a path, ruamel would write in the locale's encoding."""
    text = io.StringIO()
    yaml.dump(content, text)
    return text.getvalue()


def json_by_line(content: dict[str, Any]) -> str:
    """A line a key, which keeps git's diffs short."""
    lines = (f"  {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in content.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def confined(path: str) -> Path:
    """The path without a root or `..`, so that it cannot lead out of a folder."""
    return Path(*(part for part in Path(path).parts if part not in ("..", Path(path).anchor)))


def hash_files(*paths: Path) -> str:
    """A hash of the files' contents, in the order given."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]
