"""Workspaces for tests, driven through real DVC and git or, where that adds nothing, directly."""

import contextlib
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from leadline.config.load import load_params
from leadline.core.files import write_text, yaml_text
from leadline.core.stage import read_plan
from leadline.experiments.git import identity
from leadline.pipeline.running import call_stage
from leadline.project.create import create_for_titanic

CHECKOUT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
# Stricter than Windows' cp1252, and present on every machine.
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@dataclass
class Workspace:
    root: Path

    @classmethod
    def titanic(cls, root, example=None):
        create_for_titanic(root, example)
        return cls(root)

    @classmethod
    def released(cls, root):
        """A workspace as leadline 0.1.0 left it. released/make.py says what it holds."""
        shutil.unpack_archive(CHECKOUT / "tests/released/workspace.tar.gz", root, filter="data")
        return cls(root)

    @classmethod
    def holding(cls, root, train, test, sample=None, **params):
        """A workspace for these tables. `params` replace the sections of a quick default."""
        workspace = cls.titanic(root)
        shutil.rmtree(root / "data/raw")
        (root / "data/raw").mkdir()
        files = {"train": train, "test": test, "sample": sample}
        paths = {name: f"data/raw/{name}.csv" for name in files if files[name] is not None}
        for name, path in paths.items():
            files[name].to_csv(root / path, index=False)
        data = paths | {"id": "id", "target": "y", "task": "binary"} | params.pop("data", {})
        defaults = {
            "data": data,
            "metric": "accuracy",
            "validation": {"scheme": "stratified", "folds": 3},
            "recipes": {"plain": {"steps": []}},
            "models": {
                "rule": {"kind": "group_majority", "recipe": "plain", "params": {"by": "c"}}
            },
            "submit": {"model": "auto"},
        }
        write_text(root / "params.yaml", yaml_text(defaults | params, YAML()))
        return workspace

    def copy(self, root):
        shutil.copytree(self.root, root)
        return Workspace(root)

    def start(self, *command, **options):
        path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        environment = os.environ | {"PATH": path} | options.pop("env", {})
        return subprocess.Popen(command, env=environment, **pipes | {"cwd": self.root} | options)

    def run(self, *command, fails=False, **options):
        """Run a command in the workspace, and return what it printed."""
        with self.start(*command, **options) as process:
            output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", *identity(self.root), "commit", "--quiet", "-m", "A change")

    def repro(self):
        """`dvc repro`. Returns the stages that ran, the plan aside."""
        return set(re.findall(r"Running stage '(.+)'", self.run("dvc", "repro"))) - {"plan"}

    def run_stages(self, *later):
        """Call the stages up to submit in this process, then those named. Far quicker than DVC."""
        with self.entered():
            for folder in ("data/models", "data/features", "data/side_tables"):
                shutil.rmtree(folder, ignore_errors=True)
            call_stage("plan")
            params = load_params()
            calls = [("ingest",), ("side_tables",), ("digest",), ("check",)]
            calls += [
                (name, recipe) for recipe in params.recipes for name in ("featurize", "scale")
            ]
            calls += [("train", model) for model in params.models]
            for name, *key in [*calls, ("evaluate",), ("submit",), *((name,) for name in later)]:
                call_within_plan(name, *key)
        return self

    @contextlib.contextmanager
    def entered(self):
        search_path = list(sys.path)
        sys.path.append(str(self.root))
        importlib.invalidate_caches()  # A relative folder in sys.path now means another.
        try:
            with contextlib.chdir(self.root):
                yield
        finally:
            sys.path[:] = search_path
            for own in [*self.root.glob("*.py"), *self.root.glob("lib/*.py")]:
                sys.modules.pop(own.stem, None)

    @contextlib.contextmanager
    def params(self):
        """Yield params.yaml's content, and write it back."""
        content = YAML().load(self.root / "params.yaml")
        yield content
        write_text(self.root / "params.yaml", yaml_text(content, YAML()))

    @property
    def summary(self):
        return json.loads((self.root / "metrics/summary.json").read_text("utf-8"))

    @property
    def submission(self):
        path = self.root / "submissions/submission.csv"
        return pd.read_csv(path, dtype=str, keep_default_na=False)

    @property
    def results(self):
        """The bytes of everything that a run leaves for git."""
        files = [*self.root.glob("metrics/**/*.*"), self.root / "submissions/submission.csv"]
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}


def call_within_plan(name, *key):
    """Call a stage, and check that its plan hashes whatever of leadline it had to import."""
    before, plan = set(sys.modules), read_plan(name, *key)
    call_stage(name, *key)
    # The explained model's code reaches that stage through data/leader.json.
    if name != "explain" and not plan.get("idle"):
        loaded = {module for module in set(sys.modules) - before if module.startswith("leadline.")}
        assert loaded <= set(plan["sources"]), f"{name} runs code that its plan does not hash"


def made_up_tables(label=lambda signal: (signal > 0).astype(int), rows=240, seed=0):
    """Train and test, with two numbers and a category. `label` makes `y` from a noisy signal."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": range(rows + 60),
            "a": random.normal(size=rows + 60).round(3),
            "b": random.normal(size=rows + 60).round(3),
            "c": random.choice(["red", "green", "blue"], rows + 60),
        }
    )
    signal = 1.5 * table.a + 2 * (table.c == "red") - 0.7 + 0.6 * random.normal(size=len(table))
    return table[:rows].assign(y=label(signal[:rows])), table[rows:]
