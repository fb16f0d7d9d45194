"""The loop of edit and rerun through `dvc repro`, beside plain scripts: python loop.py [NAME...]

Each case shows its wall time, then its CPU time, which a busy machine distorts less.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from plain_scripts import SCRIPTS
from timing import cpu_seconds, timed

# A small model's argument, before and after.
EDITS = {"titanic": ("C: 0.1", "C: 0.3"), "digest-forest": ("n_neighbors: 3", "n_neighbors: 5")}


def clocked(*command: object, cwd: Path | None = None, tries: int = 1) -> str:
    times = []
    for _ in range(tries):
        before = cpu_seconds()
        times.append((timed(*command, cwd=cwd), cpu_seconds() - before))
    return "{:.2f} s ({:.2f} CPU)".format(*map(min, zip(*times, strict=True)))


def measure(name: str, workspace: Path) -> Iterator[tuple[str, str]]:
    timed("leadline", "init", workspace, *(["--example", name] if name in SCRIPTS else []))
    yield "cold", clocked("dvc", "repro", cwd=workspace)
    yield "no-op", clocked("dvc", "repro", cwd=workspace, tries=3)
    if name in EDITS:
        params = workspace / "params.yaml"
        before = params.read_text()
        assert EDITS[name][0] in before
        for case, text in {"one model": before.replace(*EDITS[name]), "undone": before}.items():
            params.write_text(text)
            yield case, clocked("dvc", "repro", cwd=workspace)
    if name in SCRIPTS:
        yield "plain script", clocked("python", Path(__file__).with_name("plain_scripts.py"), name)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["titanic", *SCRIPTS]:
        with tempfile.TemporaryDirectory() as folder:
            cases = [" ".join(case) for case in measure(name, Path(folder, name))]
        print(name, *cases, sep="  ", flush=True)
    print("leadline --help ", clocked("leadline", "--help", tries=3))
