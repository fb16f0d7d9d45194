"""Which files may leave this machine, through `git push` or `dvc push`.

A file that a step imports may hold a password. So one that is new to git stays private, unless
params.yaml names it, leadline wrote it, or the user adds it.
"""

import re
from collections.abc import Collection
from pathlib import Path

from leadline.core import layout
from leadline.experiments.contents import is_code, relative
from leadline.experiments.git import blobs_of, committed_objects, list_files
from leadline.experiments.lock_file import Lock, parse_yaml
from leadline.pipeline.plan.references import strings_in
from leadline.pipeline.template import is_shipped

KEPT_FILE = re.compile(r"kept/[^/]+/(about\.json|oof\.parquet|test\.parquet)")


def private_among(paths: Collection[str], agreed: Collection[str]) -> list[str]:
    new = [
        path
        for path in paths
        if path not in agreed and not (KEPT_FILE.fullmatch(path) or is_shipped(path))
    ]
    if not new:
        return []
    # Code is ignored for a reason, even where params.yaml names it.
    ignored = list_files("--others", "--ignored", "--exclude-standard", "--", *new)
    private = {path for path in new if path in ignored and is_code(path)}
    named = named_files()
    unnamed = [path for path in new if path not in named and Path(path).stat().st_size]
    # A restored file may be new to this branch, but not to the repository.
    committed = committed_objects() if unnamed else set()
    private.update(path for path, blob in blobs_of(unnamed).items() if blob not in committed)
    return sorted(private)


def named_files() -> set[str]:
    """What params.yaml gives as a path or an import path, and each stage's script."""
    stages = Lock.of_workspace().stages
    named = {f"{layout.STAGES.name}/{stage.partition('@')[0]}.py" for stage in stages}
    for text in strings_in(parse_yaml(layout.PARAMS.read_bytes())):
        named.add(relative(text))
        *modules, _ = text.split(".")
        for root in layout.CODE_ROOTS:
            for depth in range(1, len(modules) + 1):
                stem = root.joinpath(*modules[:depth]).as_posix()
                named.update([f"{stem}.py", f"{stem}/__init__.py"])
    return named
