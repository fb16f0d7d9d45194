"""What dvc.lock says of a run."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ruamel.yaml import YAML, YAMLError

from leadline.core import layout


def parse_yaml(text: bytes | None) -> dict[str, Any]:
    """Empty for a file that is missing or broken, as any may be in an old commit."""
    try:
        content = YAML(typ="safe").load(text or b"")
    except YAMLError:
        return {}
    return content if isinstance(content, dict) else {}


@dataclass
class Lock:
    stages: dict[str, Any]

    @classmethod
    def parse(cls, text: bytes | None) -> "Lock":
        return cls(parse_yaml(text).get("stages", {}))

    @classmethod
    def of_workspace(cls) -> "Lock":
        path = layout.PIPELINE_LOCK
        return cls.parse(path.read_bytes() if path.exists() else None)

    def entries(self, side: str) -> list[tuple[str, str]]:
        """The path and md5 of every stage's `deps` or `outs`."""
        entries = (entry for stage in self.stages.values() for entry in stage.get(side, []))
        return [(entry["path"], entry.get("md5", "")) for entry in entries]

    @property
    def submission(self) -> str | None:
        return dict(self.entries("outs")).get(layout.SUBMISSION.as_posix())

    @property
    def inputs(self) -> dict[str, str]:
        """The md5 of everything that a stage reads and none writes."""
        outputs = {PurePosixPath(path) for path, _ in self.entries("outs")}
        holding_outputs = {folder for output in outputs for folder in output.parents}
        return {
            path: md5
            for path, md5 in self.entries("deps")
            if (place := PurePosixPath(path)) not in holding_outputs
            and outputs.isdisjoint([place, *place.parents])
        }

    def ran_with(self, params: dict[str, Any]) -> bool:
        """Whether the params that DVC noted are these."""
        for stage in self.stages.values():
            for key, noted in stage.get("params", {}).get(layout.PARAMS.name, {}).items():
                value: Any = params
                for name in key.split("."):
                    value = value.get(name) if isinstance(value, dict) else None
                if value != noted:
                    return False
        return True
