"""The wheels of the installed libraries, for a competition's Linux machine."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from leadline.core.versions import version_of
from leadline.project.export.command import run_pip

# pip takes these literally, and does not add the older ones.
PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 32))]
LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
# With CUDA's libraries it weighs several GB, and every notebook has it.
LEFT_OUT = {"torch"}


def download_wheels(libraries: Iterable[str], python: str, folder: Path) -> None:
    options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--python-version", python]
    platforms = [f"--platform={platform}" for platform in PLATFORMS]
    run_pip("download", *options, *platforms, "--dest", str(folder), *pins(libraries, python))


def pins(libraries: Iterable[str], python: str) -> list[str]:
    """Of these and all that they require. XGBoost's is of the build without CUDA."""
    machine = LINUX | {"python_version": python, "python_full_version": f"{python}.0", "extra": ""}
    pinned, waiting = dict[str, str](), list(libraries)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name in pinned or name in LEFT_OUT:
            continue
        version = (version_of(name) or "").partition("+")[0]
        wheel = "xgboost-cpu" if name == "xgboost" else name
        pinned[name] = f"{wheel}=={version}" if version else wheel
        required = metadata.requires(name) if version and name != "xgboost" else None
        for requirement in map(Requirement, required or []):
            if not requirement.marker or requirement.marker.evaluate(machine):
                waiting.append(requirement.name)
    return sorted(pinned.values())
