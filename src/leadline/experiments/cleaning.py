"""Freeing disk space. `dvc gc` would also delete data that only other branches point to."""

from collections.abc import Iterator
from pathlib import Path

from leadline.core import layout
from leadline.core.dvc import Dvc, opened_dvc
from leadline.core.files import read_json
from leadline.experiments.ledger import read_ledger
from leadline.experiments.lock_file import Lock, parse_yaml
from leadline.experiments.tracked import tracked_files

# The large outputs, which a run makes again from an attempt's files.
REMAKABLE = (
    layout.TABLES,
    layout.SIDE_TABLES,
    layout.FEATURES,
    layout.FITTED_STEPS,
    layout.MODELS,
    layout.EVALUATION,
)


def clean() -> int:
    """Delete those of earlier runs from DVC's cache, and return how many bytes they had."""
    needed = {md5 for _, md5 in tracked_files(read_ledger().attempts)}
    with opened_dvc() as dvc:
        needed.update(remakable_outputs(Lock.of_workspace(), dvc))
        runs = Lock({str(run): parse_yaml(run.read_bytes()) for run in dvc.run_cache_entries()})
        files = [dvc.cached(md5) for md5 in set(remakable_outputs(runs, dvc)) - needed]
    freed = 0
    for file in filter(Path.exists, files):
        freed += file.stat().st_size
        file.unlink()
    return freed


def remakable_outputs(lock: Lock, dvc: Dvc) -> Iterator[str]:
    """The md5 of each. A folder's names a list of its files."""
    for path, md5 in lock.entries("outs"):
        if md5 and any(map(Path(path).is_relative_to, REMAKABLE)):
            yield md5
            if md5.endswith(".dir") and dvc.cached(md5).exists():
                yield from (file["md5"] for file in read_json(dvc.cached(md5)))
