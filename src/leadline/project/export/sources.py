"""The code and the files of data/raw that an export needs, as the stages' plans list them."""

import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.files import confined, copy_file
from leadline.core.stage import module_file
from leadline.experiments.consent import private_among
from leadline.experiments.contents import CREDENTIALS
from leadline.experiments.git import list_files
from leadline.pipeline.plan.library import follow

ENTRY_POINTS = [f"leadline.project.export.{name}" for name in ("rehearsal", "portable")]
# Kaggle's, Hugging Face's, GitHub's and AWS's tokens, and private keys.
TOKEN = re.compile(
    rb"\b(KGAT_\w{20}|hf_[a-zA-Z]{30}|gh[ps]_\w{30}|AKIA[0-9A-Z]{16}\b)|PRIVATE KEY-----"
    rb"|KAGGLE_KEY\W{1,8}[0-9a-f]{32}"
)


def copy_library(modules: Iterable[str], folder: Path) -> set[str]:
    """Copy these modules of leadline's and what they import. Returns the packages they import."""
    own, packages = follow([*ENTRY_POINTS, *modules])
    for file in filter(None, map(module_file, ["leadline", *own])):
        copy_file(file, folder / file.relative_to(layout.LIBRARY.parent))
    copy_file(Path(__file__).with_name("launcher.py"), folder / "predict.py")
    return packages


def copy_own_files(paths: list[str], unreleased: Iterable[str], root: Path) -> list[str]:
    """Also the packages that are installed from a folder. Returns the folders that hold code."""
    refuse_secrets(paths)
    places = {path: inside(path) for path in paths}
    for package in unreleased:
        spec = find_spec(package)
        for place in (spec.submodule_search_locations or [str(spec.origin)]) if spec else ():
            files = filter(Path.is_file, [Path(place), *Path(place).rglob("*.py")])
            places |= {str(file): file.relative_to(Path(place).parent) for file in files}
    refuse_tokens([path for path in places if path.endswith(".py")])
    for path, target in places.items():
        copy_file(Path(path), root / target)
    code = [inside(path) for path in paths if path.endswith(".py")]
    return sorted({folder.as_posix() for file in code for folder in file.parents})


def inside(path: str) -> Path:
    """A module beside the workspace is still found by its name. Other files would not be."""
    place = confined(path)
    if place != Path(path) and place.suffix != ".py":
        raise UserError(
            f"A step reads {path}, which is outside the workspace. Move it into "
            f"{layout.RAW.as_posix()}, name it there, and run again."
        )
    return place


def refuse_secrets(paths: list[str]) -> None:
    """An export gets uploaded, so it obeys the rule for what `git push` may take."""
    if credentials := [path for path in paths if Path(path).name in (*CREDENTIALS, ".env")]:
        raise UserError(
            f"The models read {listing(credentials)}, and an export may hold no credential. "
            "Make the step work without it, and run again."
        )
    own = [p for p in paths if inside(p) == Path(p) and not Path(p).is_relative_to(layout.RAW)]
    if private := private_among(own, list_files()):
        raise UserError(
            f"The models need {listing(private)}, which git does not track, so it may be private. "
            f"If it holds no secret, run: git add --force {' '.join(private)}"
        )


def refuse_tokens(paths: Iterable[str | Path]) -> None:
    if holding := [path for path in paths if TOKEN.search(Path(path).read_bytes())]:
        raise UserError(
            f"There is a token or a key in {listing(holding)}, and an export may hold none. "
            "Read it from an environment variable instead, and run again."
        )
