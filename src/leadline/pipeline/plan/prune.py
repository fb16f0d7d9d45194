"""Removing what models and recipes left behind when they were removed from params.yaml."""

import re
import shutil
from collections.abc import Collection
from pathlib import Path

from ruamel.yaml import YAML

from leadline.core import layout
from leadline.core.files import write_text, yaml_text


def prune(models: Collection[str], recipes: Collection[str]) -> None:
    for folder in (layout.MODELS, layout.JOURNALS):
        keep_only(folder, models)
    for folder in (layout.FEATURES, layout.FITTED_STEPS, layout.SCALES):
        keep_only(folder, recipes)
    prune_lock({"train": models, "featurize": recipes, "scale": recipes})


def keep_only(folder: Path, names: Collection[str]) -> None:
    for path in folder.glob("*"):
        if path.stem in names:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def prune_lock(names_by_stage: dict[str, Collection[str]]) -> None:
    if not layout.PIPELINE_LOCK.exists():
        return
    # Parsing the lock costs more than the rest of this stage, so look before parsing.
    text = layout.PIPELINE_LOCK.read_text("utf-8")
    dead = [
        f"{stage}@{name}"
        for stage, name in re.findall(r"^  (\w+)@(.+):$", text, re.MULTILINE)
        if name not in names_by_stage.get(stage, [name])
    ]
    if dead:
        yaml = YAML()
        lock = yaml.load(text)
        for stage in dead:
            del lock["stages"][stage]
        write_text(layout.PIPELINE_LOCK, yaml_text(lock, yaml))
