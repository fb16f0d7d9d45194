"""Bringing the working directory's pipeline files and pins up to the installed leadline.

Each file is replaced whole and the stamp goes last, so an upgrade that was killed is finished by
the next. Nothing is committed.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml import YAMLError

from leadline.config.load import styled_yaml
from leadline.core import layout
from leadline.core.errors import listing
from leadline.core.files import hash_files, write_bytes, write_text, yaml_text
from leadline.core.stage import module_file
from leadline.pipeline.template import (
    PIPELINE_VERSION,
    STAMPED,
    shipped_files,
    shipped_versions,
    workspace_version,
)
from leadline.project.merging import distance, merge, name_taken
from leadline.project.pins import write_pins
from leadline.project.repro import only_run


def upgrade_workspace() -> list[str]:
    """Returns what was done, a line each."""
    from leadline.experiments.kept import fingerprint_old_kept

    with only_run():
        done = upgrade_pipeline()
        pinned = write_pins(Path())
        fingerprint_old_kept()
    if pinned:
        done.append(f"Updated {listing(pinned)} to the versions installed here.")
    return done


def upgrade_pipeline() -> list[str]:
    if (version := workspace_version()) == PIPELINE_VERSION:
        return []
    # What the user removed stays away: .dvc, for one, may lie in a folder above the workspace.
    removed = {n for n in shipped_files(version) if not (Path(n).exists() or is_script(n))}
    names = sorted(shipped_files().keys() - removed, key=lambda name: (Path(name) == STAMPED, name))
    # Every merge comes first, since one may refuse.
    upgraded = {name: upgraded_text(name, version) for name in names}
    remarks = list(upgrade_params())
    for name, text in upgraded.items():
        if text is None:
            remarks.append(set_aside(Path(name)))
            write_bytes(Path(name), shipped_files()[name])
        elif not Path(name).exists() or text != read(Path(name)):
            write_bytes(Path(name), text.encode(errors="surrogateescape"))
    done = f"Upgraded the pipeline from version {version} to {PIPELINE_VERSION}."
    return [done, *remarks, *moved_imports()]


def upgrade_params() -> Iterator[str]:
    """Write down what used to be assumed, so that the results stay the same."""
    yaml = styled_yaml()
    try:
        params = yaml.load(layout.PARAMS)
    except (OSError, YAMLError):
        return  # The next run reports it.
    metric = params.get("metric") if isinstance(params, dict) else None
    if isinstance(metric, dict) and metric.get("takes") == "value" and "loss" not in metric:
        metric["loss"] = "rmse"
        write_text(layout.PARAMS, yaml_text(params, yaml))
        yield (
            "Added `loss: rmse` to the metric in params.yaml, which is what its models trained on. "
            "Change it if another built-in metric is more like yours."
        )


def is_script(name: str) -> bool:
    return Path(name).is_relative_to(layout.STAGES)


def read(path: Path) -> str:
    return path.read_text("utf-8", "surrogateescape")


def upgraded_text(name: str, version: int) -> str | None:
    """Today's file with the user's edits, or None if they do not fit into it."""
    versions = [content.decode() for content in shipped_versions(name)]
    if not Path(name).exists():
        return versions[-1]
    yours = read(Path(name))
    # A new script of ours is already there after `restore`, and ends with its stage's call.
    if len(versions) == 1 and versions[0].splitlines()[-1] not in yours:
        raise name_taken(name)
    # A killed upgrade has already done some scripts. The other merges can be made twice.
    nearest = min(versions, key=lambda shipped: distance(shipped, yours))
    base = nearest if is_script(name) else shipped_files(version).get(name, b"").decode()
    return merge(name, base, yours, versions[-1])


def set_aside(path: Path) -> str:
    copy = layout.SET_ASIDE / path.with_stem(f"{path.stem}-{hash_files(path)[:8]}")
    write_text(layout.SET_ASIDE / ".gitignore", "*\n")
    write_bytes(copy, path.read_bytes())
    return (
        f"Your edit of {path.as_posix()} is no longer in effect, because the lines that it changed "
        f"have moved into leadline. Your file is now {copy.as_posix()}. Redo the edit before or "
        "after the new script's call, or as a step or a stage of your own."
    )


def moved_imports() -> Iterator[str]:
    """The user's scripts that import what the installed leadline no longer has."""
    for path in sorted([*Path().glob("*.py"), *Path().glob("[!.]*/*.py")]):
        imported = re.findall(r"(?m)^\s*(?:from|import) (leadline\.[\w.]+)", read(path))
        gone = [name for name in imported if not module_file(name)]
        if gone and not path.is_relative_to(layout.SET_ASIDE):
            yield (
                f"{path.as_posix()} imports {listing(gone)}, which leadline no longer has. Use "
                "`leadline.Workspace` instead: docs/python.md in leadline's source describes it."
            )
