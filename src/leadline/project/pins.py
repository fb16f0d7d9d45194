"""The versions that a workspace needs, in files that pip reads."""

import json
import re
from importlib import metadata
from pathlib import Path

from leadline.core.files import write_text


def write_pins(constraints: Path, workspace: Path) -> None:
    """Pin what is installed here, and anything that is not at the version we test with."""
    installed = {canonical(found.name): found.version for found in metadata.distributions()}

    def pinned(line: re.Match[str]) -> str:
        # A local label, such as `+cpu`, names a build that only one index has.
        return f"{line[1]}=={installed.get(canonical(line[1]), line[2]).partition('+')[0]}"

    text = re.sub(r"(?m)^([\w.-]+)==([^\s;]+)", pinned, constraints.read_text("utf-8"))
    write_text(workspace / "constraints.txt", text)
    write_text(workspace / "requirements.txt", f"-c constraints.txt\n{own_requirement()}\n")


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def own_requirement() -> str:
    """leadline, from where this copy came (PEP 610). It is not on PyPI."""
    distribution = metadata.distribution("leadline")
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"# Install leadline {distribution.version} from its wheel or its repository."
    if vcs := origin.get("vcs_info"):
        return f"leadline @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"leadline @ {origin['url']}  # version {distribution.version}"
