"""What Windows, macOS and Colab do differently, as far as it can be simulated."""

import contextlib
import subprocess
import sys

import psutil
from workspaces import ASCII_LOCALE, Workspace, made_up_tables


def test_pinning_and_pruning_keep_letters_that_the_locale_lacks(tmp_path):
    train, test = (rows.rename(columns={"y": "Größe"}) for rows in made_up_tables(rows=60))
    search = {"method": "grid", "space": {"stiffness": [1, 2]}}
    models = {"curves": {"kind": "splines", "recipe": "plain", "search": search}}
    settings = {"data": {"target": "Größe"}, "models": models, "compute": {"workers": 1}}
    workspace = Workspace.holding(tmp_path / "w", train, test, **settings).run_stages()
    lock, params = workspace.root / "dvc.lock", workspace.root / "params.yaml"
    lock.write_text("stages:\n  ingest:\n    cmd: Größe\n  train@gone:\n    cmd: x\n", "utf-8")

    pin = "from leadline.project.pin import pin_winner; pin_winner('curves')"
    workspace.run("python", "-c", pin, env=ASCII_LOCALE)
    workspace.run("python", "-m", "stages.plan", env=ASCII_LOCALE)

    assert "target: Größe" in params.read_text("utf-8") and b"search" not in params.read_bytes()
    assert lock.read_text("utf-8") == "stages:\n  ingest:\n    cmd: Größe\n"


SPAWNING = "import leadline.core.parallel.local as local; local.START_METHOD = 'spawn'"


def test_cyrillic_goes_from_init_to_an_export_with_windows_pipes_and_spawned_workers(tmp_path):
    names = {"a": "возраст", "c": "цвет", "y": "итог"}
    train, test = made_up_tables(lambda signal: (signal > 0).map({True: "да", False: "нет"}))
    (tmp_path / "in").mkdir()
    for name, rows in {"train": train, "test": test}.items():
        rows.rename(columns=names).to_csv(tmp_path / f"in/{name}.csv", index=False)
    (tmp_path / "in/sitecustomize.py").write_text(SPAWNING)
    windows = ASCII_LOCALE | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(tmp_path / "in")}

    def run(folder, *command):
        return Workspace(folder).run(*command, env=windows, encoding="cp1252")

    run(tmp_path, "leadline", "init", "w", "--from", "in", "--metric", "f1", "--preset", "fast")
    workspace = Workspace(tmp_path / "w")
    with workspace.params() as params:
        params["models"] = dict(list(params["models"].items())[:1])
        params["compute"] = {"workers": 2}
    run(workspace.root, "leadline", "run")
    run(workspace.root, "leadline", "export", "../entry")
    run(tmp_path, "python", "entry/predict.py", "in/test.csv", "-o", "out.csv")

    assert set(workspace.submission["итог"]) == {"да", "нет"}
    assert (tmp_path / "out.csv").read_bytes() == workspace.results["submissions/submission.csv"]
    assert "возраст" in (workspace.root / "reports/report.html").read_text("utf-8")


WORKER = """
import os, sys, time, types
from leadline.core import process

os.getppid = lambda first=os.getppid(): first
process.sys = types.SimpleNamespace(platform="win32", prefix="", base_prefix="")
process.end_with_parent()
print(os.getpid(), flush=True)
time.sleep(300)
"""


def test_a_worker_ends_with_its_parent_though_getppid_never_changes():
    start = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {WORKER!r}])"
    with subprocess.Popen([sys.executable, "-c", start], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        try:
            assert worker.is_running()
            parent.kill()
            # The pipe closes when the worker has ended too.
            assert parent.communicate(timeout=60)[0] == b""
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.kill()


NOTEBOOK = """
import pandas as pd

def state():
    return str(pd.Series(["a"]).dtype), str(pd.Series(["a"]).astype("str").dtype)

before = state()
import leadline

x, y, x_held, y_held = leadline.Workspace().fold("plain")
assert state() == before and set(x.c.cat.categories) == {"red", "green", "blue"}
print(len(x), len(x_held))
"""


def test_a_notebooks_pandas_is_left_as_it_was(tmp_path):
    workspace = Workspace.holding(tmp_path / "w", *made_up_tables())

    assert workspace.run("python", "-c", NOTEBOOK).endswith("160 80\n")
