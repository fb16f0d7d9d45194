"""Writing an export: the fitted models, the code that applies them, and proof that it does."""

import os
import re
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

import numpy as np

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.artifacts.results import fitted_path, read_fitted, read_result
from leadline.artifacts.tables import read_rows
from leadline.core import layout
from leadline.core.errors import UserError, listing
from leadline.core.files import copy_file, hash_files, read_json, write_text
from leadline.core.names import as_list
from leadline.core.stage import module_file, plan_path, read_plan
from leadline.core.text import counted
from leadline.core.versions import PYTHON, version_of
from leadline.data.submission.rows import TRAIN_ROW
from leadline.features.featurize import load_recipe
from leadline.features.relational.reading import stored_path
from leadline.pipeline.plan.library import PLUMBING, distributions_of
from leadline.pipeline.plan.references import normal
from leadline.pipeline.predict import needs_train, predict_rows, recipes_used
from leadline.pipeline.template import is_shipped
from leadline.project.export import manifest as places
from leadline.project.export.manifest import Input, Manifest
from leadline.project.export.portable import write_portable
from leadline.project.export.sources import copy_library, copy_own_files, refuse_tokens
from leadline.project.export.wheels import download_wheels

MAX_TRIAL_ROWS = 200
# In Hugging Face's cache: a model's folder, and the revision that was read.
SNAPSHOT = re.compile(r"(.*[/\\]models--[^/\\]+)[/\\]snapshots[/\\]([^/\\]+)")
README = """\
# A competition entry, exported by leadline

```sh
python predict.py FILE -o submission.csv
```

It needs Python 3.11 or newer and the libraries in requirements.txt, but no network.

{}
"""


def export(folder: Path, wheels_for: str | None) -> list[str]:
    """Returns sentences on what the folder holds."""
    wheels_for = None if wheels_for is None else str(wheels_for)  # A notebook may give 3.12.
    check_request(folder, wheels_for)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as aside:
        summary = write_folder(new := Path(aside, "new"), wheels_for)
        folder.mkdir(exist_ok=True)
        # What the user added, such as Kaggle's dataset-metadata.json, stays.
        for name in {path.name for path in (*new.iterdir(), places.WHEELS, places.HUB_CACHE)}:
            if (folder / name).exists():
                (folder / name).rename(Path(aside, name))
        # Last, so that half an export does not run.
        for entry in sorted(new.iterdir(), key=lambda entry: entry.name == "predict.py"):
            entry.rename(folder / entry.name)
    return summary


def check_request(folder: Path, wheels_for: str | None) -> None:
    if wheels_for is not None and not re.fullmatch(r"3\.1[1-9]", wheels_for):
        raise UserError(
            f"Wheels were asked for '{wheels_for}', which is no Python from 3.11 on. Give what "
            "`python --version` says in the competition's notebook, such as 3.12."
        )
    for reserved in (layout.RAW.parent, layout.KEPT, layout.STAGES):
        if folder.is_relative_to(reserved.resolve()):
            raise UserError(f"The pipeline reads {reserved}, so export to a folder outside it.")
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not is_free and not (folder / places.WORKSPACE / places.TRIAL_ROWS).is_file():
        raise UserError(f"{folder} exists, and is no earlier export. Name a new or empty folder.")


def write_folder(folder: Path, wheels_for: str | None) -> list[str]:
    root, recipes = folder / places.WORKSPACE, recipes_used()
    plans = [plan_path("submit"), *(plan_path("train", model) for model in recipes)]
    plans += [plan_path("featurize", recipe) for recipe in set(recipes.values())]
    refuse_tokens(plans)
    sources, libraries, unreleased = (
        sorted({name for plan in plans for name in read_json(plan).get(key, ())})
        for key in ("sources", "versions", "unreleased")
    )
    files = [source for source in sources if not module_file(source)]
    # Steps read a side table as parquet. Only the user's code may want the file itself.
    has_own_code = any(path.endswith(".py") and not is_shipped(path) for path in files)
    copied = [path for path in files if has_own_code or not stored_path(path).exists()]
    manifest = Manifest(inputs_among(files), copy_own_files(copied, unreleased, root))
    packages = copy_library(filter(module_file, sources), folder)
    stored = [*plans, plan_path("evaluate"), *filter(Path.exists, map(stored_path, files))]
    for path in [*stored, layout.SAMPLE, layout.TABLES / "schema.json"]:
        copy_file(path, root / path)
    summary = [f"Models: {listing(recipes)}.", *copy_fitted(recipes, root), write_trial(root)]
    if data := [path for path in files if not path.endswith(".py")]:
        summary.append(f"It holds these files' contents: {listing(data)}.")

    manifest.write(folder)
    modules, opened = rehearse(folder)
    if pretrained := copy_pretrained(opened, folder / places.HUB_CACHE):
        summary.append(f"It holds pretrained weights: {listing(pretrained)}. Check their licences.")
        rehearse(folder)
    versions = versions_needed(libraries, packages, set(modules) - set(unreleased))
    manifest.versions, manifest.wheels_for = {"Python": PYTHON} | versions, wheels_for
    manifest.write(folder)
    if wheels_for:
        download_wheels(versions, wheels_for, folder / places.WHEELS)
        summary.append(f"It holds the libraries' wheels, for Python {wheels_for} on Linux.")
    pins = [f"{name}=={version.partition('+')[0]}\n" for name, version in versions.items()]
    write_text(folder / "requirements.txt", "".join(pins))
    write_text(folder / "README.md", README.format("\n".join(f"- {line}" for line in summary)))
    write_text(folder / ".gitignore", "*\n")
    return summary


def inputs_among(files: list[str]) -> list[Input]:
    data = read_plan("ingest")["data"]
    test_folder = Path(as_list(data.get("test") or data["train"])[0]).parent

    def described(path: str, is_sample: bool = False) -> Input:
        from_test = Path(os.path.relpath(path, test_folder)).as_posix()
        return Input(normal(path), from_test, hash_files(Path(path)), is_sample)

    inputs = [described(path) for path in files if Path(path).is_relative_to(layout.RAW)]
    # A sample that also lists train's rows was marked with the help of train.
    if data.get("sample") and TRAIN_ROW not in read_frame(layout.SAMPLE):
        inputs.append(described(data["sample"], is_sample=True))
    return inputs


def copy_fitted(recipes: dict[str, str], root: Path) -> list[str]:
    """Copy the ensemble, its models and their recipes. Returns where they keep training rows."""
    copied, holders, pooled = [layout.EVALUATION / "evaluation.json"], [], []
    for model in recipes:
        copied.append(layout.MODELS / model / "result.json")
        for split in read_result(model).shares:
            if write_portable(root, fitted_path(model, split), read_fitted(model, split)):
                holders.append(f"the model {model}")
    for name in sorted(set(recipes.values())):
        copied.append(layout.SCALES / f"{name}.json")
        if write_portable(root, layout.FITTED_STEPS / f"{name}.pkl", recipe := load_recipe(name)):
            holders.append(f"the recipe {name}")
        if needs_train(name, recipe):
            pooled.append(name)
            copied += [layout.FOLDS, *layout.TABLES.glob("*.parquet")]
    for path in copied:
        copy_file(path, root / path)
    if pooled:
        return [
            f"It holds all of train's rows and labels, and test's rows, since the recipe "
            f"{listing(pooled)} looks at other rows or at their history. Keep it private."
        ]
    if holders:
        return [f"It holds training rows, in {listing(dict.fromkeys(holders))}. Keep it private."]
    return [
        "It holds no table of training rows. It does hold what was learned from them, such as "
        "category names, words and mean labels, and whatever classes of your own keep."
    ]


def write_trial(root: Path) -> str:
    test = read_rows("test")
    rows = test.iloc[:: -(-len(test) // MAX_TRIAL_ROWS)].reset_index(drop=True)
    write_frame(root / places.TRIAL_ROWS, rows)
    np.save(root / places.TRIAL_PREDICTION, predict_rows(rows))
    return f"It checks itself on {counted(len(rows), 'row')} of test, which it holds."


def rehearse(folder: Path) -> tuple[list[str], list[str]]:
    """The modules that the folder imports as it predicts, and the files that it opens."""
    report = folder.with_name("rehearsal.json")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "leadline.project.export.rehearsal", report],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise UserError(
            f"Away from the workspace, the models do not predict what they do here:\n{done.stderr}"
            "If your own code reads a file, list it under the step's `files`. If it draws random "
            "numbers as it predicts, seed them."
        )
    found = read_json(report)
    return found["modules"], found["files"]


def copy_pretrained(opened: list[str], cache: Path) -> list[str]:
    """Copy what was read of Hugging Face's cache, without its links. Returns the models' names."""
    snapshots = sorted({found.groups() for path in opened if (found := SNAPSHOT.match(path))})
    for model, revision in snapshots:
        for part in (Path(model, "snapshots", revision), Path(model, "refs")):
            for file in filter(Path.is_file, part.rglob("*")):
                copy_file(file, cache / file.relative_to(Path(model).parent))
    return [Path(m).name.removeprefix("models--").replace("--", "/") for m, _ in snapshots]


def versions_needed(libraries: list[str], packages: set[str], modules: set[str]) -> dict[str, str]:
    """Of the libraries that the code names, those which prediction did import, plumbing last."""
    named = {*libraries, *(name for package in packages for name in distributions_of(package))}
    providers = metadata.packages_distributions()
    loaded = {name for module in modules for name in (module, *providers.get(module, ()))}
    needed = sorted(named & loaded, key=lambda name: (name in PLUMBING, name.lower()))
    return {name: str(version_of(name)) for name in needed}
