"""The versions that a workspace needs, in files that pip reads."""

import json
import re
from importlib import metadata
from pathlib import Path

from leadline.core.files import write_text
from leadline.pipeline.template import TEMPLATE

PIN = re.compile(r"(?m)^([\w.-]+)==([^\s;]+).*\n")
OWN_REQUIREMENT = re.compile(r"(?m)^(?:# Install )?leadline(\[[^]]*\])?(?![\w.-]).*\n")


def write_pins(workspace: Path) -> list[str]:
    """Keeps the lines that the user added. Returns the names of the files that changed."""
    if workspace.resolve() == TEMPLATE:
        return []
    changed = []
    for name, update in (("constraints.txt", constraints), ("requirements.txt", requirements)):
        path = workspace / name
        present = path.read_text("utf-8").rstrip() + "\n" if path.exists() else ""
        if (text := update(present)) != present:
            write_text(path, text)
            changed.append(name)
    return changed


def constraints(present: str) -> str:
    """Pin what is installed here, and anything that is not at the version we test with."""
    installed = {canonical(found.name): found.version for found in metadata.distributions()}
    tested = (TEMPLATE / "constraints.txt").read_text("utf-8")

    def pinned(line: re.Match[str]) -> str:
        # A local label, such as `+cpu`, names a build that only one index has.
        version = installed.get(canonical(line[1]), line[2]).partition("+")[0]
        return line[0].replace(f"=={line[2]}", f"=={version}", 1)

    ours = {canonical(line[1]) for line in PIN.finditer(tested)}
    others = PIN.sub(lambda line: "" if canonical(line[1]) in ours else line[0], present)
    added = [line for line in others.splitlines(True) if line not in tested.splitlines(True)]
    return PIN.sub(pinned, tested) + "".join(added)


def requirements(present: str) -> str:
    text = present or "-c constraints.txt\n"
    if not (line := OWN_REQUIREMENT.search(text)):
        return f"{text}{own_requirement()}\n"
    return text.replace(line[0], f"{own_requirement(line[1] or '')}\n")


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def own_requirement(extras: str = "") -> str:
    """leadline, from where this copy came (PEP 610). It is not on PyPI."""
    distribution, name = metadata.distribution("leadline"), f"leadline{extras}"
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"# Install {name} {distribution.version} from its wheel or its repository."
    if vcs := origin.get("vcs_info"):
        return f"{name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}  # version {distribution.version}"
