"""The loop of edit and rerun through `dvc repro`, beside plain scripts: python loop.py [NAME...]"""

import sys
import tempfile
from pathlib import Path

from plain_scripts import SCRIPTS
from timing import timed

# A small model's argument, before and after.
EDITS = {"titanic": ("C: 0.1", "C: 0.3"), "digest-forest": ("n_neighbors: 3", "n_neighbors: 5")}


def measure(name: str, workspace: Path) -> dict[str, float]:
    timed("leadline", "init", workspace, *["--example", name] * (name in SCRIPTS))
    seconds = {"cold": timed("dvc", "repro", cwd=workspace)}
    seconds["no-op"] = min(timed("dvc", "repro", cwd=workspace) for _ in range(3))
    if name in EDITS:
        params = workspace / "params.yaml"
        before = params.read_text()
        for case, text in {"one model": before.replace(*EDITS[name]), "undone": before}.items():
            params.write_text(text)
            seconds[case] = timed("dvc", "repro", cwd=workspace)
    if name in SCRIPTS:
        seconds["plain script"] = timed(
            "python", Path(__file__).with_name("plain_scripts.py"), name
        )
    return seconds


if __name__ == "__main__":
    for name in sys.argv[1:] or ["titanic", *SCRIPTS]:
        with tempfile.TemporaryDirectory() as folder:
            seconds = measure(name, Path(folder, name))
        print(
            name,
            *(f"{case} {taken:.1f} s" for case, taken in seconds.items()),
            sep="  ",
            flush=True,
        )
    print(f"leadline --help  {min(timed('leadline', '--help') for _ in range(3)):.2f} s")
