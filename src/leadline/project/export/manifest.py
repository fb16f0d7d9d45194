"""What an exported folder holds, and where."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from leadline.core.files import read_json, write_json

MANIFEST = Path("export.json")
WHEELS = Path("wheels")
HUB_CACHE = Path("pretrained")
# The part of a workspace that prediction reads. The paths below are inside it.
WORKSPACE = Path("workspace")
TRIAL_ROWS = Path("data/trial/rows.parquet")
TRIAL_PREDICTION = Path("data/trial/prediction.npy")


@dataclass
class Input:
    """A file of data/raw that the competition may replace along with test."""

    path: str
    from_test: str  # Its path from the folder of the test file.
    hash: str
    is_sample: bool = False


@dataclass
class Manifest:
    inputs: list[Input]
    code_folders: list[str]
    # Those that gave the trial prediction, Python's among them.
    versions: dict[str, str] = field(default_factory=dict)
    wheels_for: str | None = None  # A version of Python.

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = read_json(folder / MANIFEST)
        return cls(**stored | {"inputs": [Input(**each) for each in stored["inputs"]]})

    def write(self, folder: Path) -> None:
        write_json(folder / MANIFEST, asdict(self))
