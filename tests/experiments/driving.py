"""A small workspace, run once and copied, and the command line called in this process."""

import contextlib
import json
import shutil
import subprocess
import sys
from unittest import mock

from click.testing import CliRunner
from dvc.repo import Repo
from workspaces import Workspace, made_up_tables

from leadline.cli.main import leadline
from leadline.core.errors import UserError
from leadline.experiments.freshness import only_reports
from leadline.experiments.results import Results


class Bench(Workspace):
    def copy(self, root):
        return Bench(super().copy(root).root)

    def clone(self, root, *options):
        self.git("clone", "--quiet", *options, self.root.as_uri(), str(root))
        return Bench(root)

    def rerun(self):
        """What `dvc repro` leaves, for a fraction of its cost."""
        self.run_stages("side_tables")
        with self.entered(), Repo() as repo, repo.lock:
            for stage in repo.index.stages:
                if not only_reports(stage.addressing) and "held" not in stage.addressing:
                    stage.save()
                    stage.commit()
                    stage.dump(update_pipeline=False)
        return self

    def group_by(self, column):
        """`c` predicts the label, `side` does far better, and `coin` not at all."""
        with self.params() as params:
            params["models"]["rule"]["params"]["by"] = column
        return self.rerun()

    def leadline(self, *arguments):
        with contextlib.chdir(self.root), mock.patch.object(sys, "path", sys.path.copy()):
            result = CliRunner().invoke(leadline, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def says(self, *arguments):
        """The output on one line, wherever it was wrapped."""
        return " ".join(self.leadline(*arguments).split())

    def refusal(self, *arguments):
        try:
            output = self.leadline(*arguments)
        except UserError as error:
            return str(error)
        raise AssertionError(f"It did not refuse:\n{output}")

    def json(self, *arguments):
        return json.loads(self.leadline(*arguments, "--json"))

    @property
    def attempts(self):
        return self.json("history")["attempts"]

    def git(self, *arguments, fails=False):
        person = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
        done = subprocess.run(["git", *person, *arguments], cwd=self.root, capture_output=True)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout.decode()

    def dvc(self, *arguments):
        from dvc.cli import main

        with contextlib.chdir(self.root):
            assert main([*arguments, "--quiet"]) == 0

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, path):
        return (self.root / path).read_bytes()

    @property
    def files(self):
        """The bytes of everything that an attempt is."""
        patterns = ["params.yaml", "dvc.lock", "*.py", "kept/**/*.*", "data/raw/*", "data/raw.dvc"]
        found = [file for pattern in patterns for file in self.root.glob(pattern)]
        own = {file.relative_to(self.root).as_posix(): file.read_bytes() for file in found}
        return own | self.results


def contents_of(folder):
    return {file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def with_two_attempts(tmp_path_factory):
    """Attempt 1 groups by `c`, and attempt 2, where it stands, by `side`."""
    root = tmp_path_factory.getbasetemp() / "two attempts"
    if not any(root.glob("submissions/attempts/0002-*")):
        shutil.rmtree(root, ignore_errors=True)
        train, test = (
            t.assign(side=1.5 * t.a + 2 * (t.c == "red") > 0.7, coin=t.b > 0)
            for t in made_up_tables(rows=900)
        )
        bench = Bench.holding(root, train, test, validation={"scheme": "stratified", "folds": 5})
        bench.git("add", "--all")
        bench.git("commit", "--quiet", "-m", "Use made-up data")
        bench.rerun().leadline("record", "-m", "By colour")
        bench.group_by("side").leadline("record", "-m", "By side")
    return Bench(root)


def results_of(scores, rows=1000, **given):
    """Of one round of cross-validation."""
    known, scored = [score for score in scores if score is not None], rows // len(scores)
    defaults = {
        "metric": "accuracy",
        "higher_is_better": True,
        "score": sum(known) / len(known),
        "error": 0.01,
        "submitted": "model",
        "kept": [],
        "basis": {"labels": "l", "folds": "f", "test rows": "t"},
        "test_rows": 400,
        "grouped": False,
        "repeats": 1,
        "training_rows": [rows - scored] * len(scores),
        "scored_rows": [scored] * len(scores),
        "scores": list(scores),
    }
    return Results(**defaults | given)
