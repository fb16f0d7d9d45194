"""Run in a new export, by a process of its own, to learn what it needs beyond its files."""

import os
import sys
import tempfile
from pathlib import Path

from leadline.core.errors import plain_errors
from leadline.core.files import write_json
from leadline.project.export.command import entered
from leadline.project.export.manifest import Manifest


def rehearse(folder: Path, report: Path) -> None:
    """Report the modules that prediction imports, and the files that it opens."""
    opened = set()

    def note(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            opened.add(os.fspath(arguments[0]))

    sys.addaudithook(note)
    with (
        plain_errors(),
        tempfile.TemporaryDirectory(prefix="leadline-") as aside,
        entered(folder, Manifest.read(folder), Path(aside)),
    ):
        from leadline.project.export.trial import repeat_trial

        repeat_trial()
    write_json(report, {"modules": list(sys.modules), "files": sorted(opened)})


if __name__ == "__main__":
    rehearse(Path.cwd(), Path(sys.argv[1]))
