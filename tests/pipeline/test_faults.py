"""Whatever befalls a run, the next one ends as an undisturbed run would."""

import contextlib
import os
import resource
import signal
import time

import psutil
import pytest
from filelock import FileLock
from workspaces import Workspace, made_up_tables

# Stops in its third fit until the test lets it go on, and logs each fit that it finishes.
SLOW_MODEL = """
import os, pathlib, time
from sklearn.linear_model import LogisticRegression

class Slow(LogisticRegression):
    def fit(self, x, y):
        gate, log = pathlib.Path(os.environ["GATE"]), pathlib.Path(os.environ["GATE"] + ".log")
        while gate.exists() and log.exists() and len(log.read_text()) >= 3:
            gate.write_text(str(os.getpid()))
            time.sleep(0.1)
        with log.open("a") as file:
            file.write(".")
        return super().fit(x, y)
"""
SEARCH = {"method": "grid", "folds": 1, "space": {"C": [0.001, 1]}}
FITS = 2 * (3 + 3) + 4


def wait_for(condition, seconds=90):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return found


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A workspace run up to its training, and what an undisturbed run then leaves."""
    root = tmp_path_factory.mktemp("faults")
    models = {"slow": {"kind": "slow.Slow", "recipe": "plain", "search": SEARCH}}
    workspace = Workspace.holding(
        root / "w", *made_up_tables(), models=models, compute={"workers": 1}
    )
    (workspace.root / "slow.py").write_text(SLOW_MODEL)
    workspace.run("dvc", "repro", "scale")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GATE", str(root / "open"))
        return workspace, workspace.copy(root / "undisturbed").run_stages().results


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.setenv("GATE", str(tmp_path / "gate"))
    (tmp_path / "gate").touch()
    return tmp_path / "gate"


@pytest.fixture
def lingering_shell(tmp_path):
    """Bash hands its process over to a lone command. Dash, like this one, stays as its parent."""
    path = tmp_path / "shell"
    path.write_text('#!/bin/sh\neval "$2"\nexit $?\n')
    path.chmod(0o755)
    return path


@pytest.fixture
def stalled(prepared, tmp_path, gate, lingering_shell):
    """A run that is in the middle of its search: the workspace, the run, and the stage's pid."""
    workspace = prepared[0].copy(tmp_path / "w")
    shell = {"SHELL": str(lingering_shell)}
    with workspace.start("leadline", "run", "submit", env=shell, start_new_session=True) as run:
        try:
            yield workspace, run, int(wait_for(gate.read_text))
        finally:
            gate.unlink(missing_ok=True)


@pytest.mark.parametrize("fault", ["ctrl-c", "kill dvc", "kill stage"])
def test_a_killed_search_resumes_where_it_stopped(prepared, stalled, gate, fault):
    workspace, run, stage = stalled

    if fault == "ctrl-c":
        os.killpg(run.pid, signal.SIGINT)
    else:
        os.kill(run.pid if fault == "kill dvc" else stage, signal.SIGKILL)
    assert "Traceback" not in run.communicate(timeout=30)[0]
    wait_for(lambda: has_ended(stage), seconds=5)
    gate.unlink()
    if fault == "kill dvc":  # As if it had died while writing these.
        (workspace.root / ".dvc/tmp/rwlock").write_text('{"wri')
        os.truncate(workspace.root / "dvc.lock", 300)

    assert "resuming a search with 3 fits done" in workspace.run("leadline", "run", "submit")
    assert len(gate.with_suffix(".log").read_text()) == FITS
    assert workspace.results == prepared[1]


def test_a_second_run_waits_and_an_edit_during_the_first_is_not_filed_under_it(
    prepared, stalled, gate
):
    workspace, run, _ = stalled
    original = (workspace.root / "params.yaml").read_text()

    with workspace.params() as params:
        params["models"]["slow"]["search"]["space"]["C"] = [0.0001]
    with workspace.start("leadline", "run", "submit") as second:
        assert "Waiting for another run" in second.stdout.readline()
        gate.unlink()
        run.communicate(timeout=90)
        second.communicate(timeout=90)
    assert second.returncode == 0 and workspace.summary["score"] < 0.7

    (workspace.root / "params.yaml").write_text(original)
    workspace.run("leadline", "run", "submit")
    assert workspace.results == prepared[1]


def test_code_edited_during_a_stage_fails_it(stalled, gate):
    workspace, run, _ = stalled

    (workspace.root / "slow.py").write_text(SLOW_MODEL + "# An edit.\n")
    gate.unlink()
    assert "slow.py was edited during the run" in run.communicate(timeout=90)[0]


def test_a_full_disk(prepared, tmp_path, gate):
    workspace = prepared[0].copy(tmp_path / "w")
    gate.unlink()

    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    command = ("python", "-B", "-m", "stages.train", "slow")
    assert "the disk is full" in workspace.run(
        *command, fails=True, preexec_fn=allow_only_small_files
    )
    assert not list(workspace.root.glob("data/**/*.partial"))
    workspace.run("leadline", "run", "submit")
    assert workspace.results == prepared[1]


STUCK_MODEL = """
import ctypes, os, pathlib

class Stuck:
    def fit(self, x, y):
        with open(os.environ["GATE"], "a") as gate:
            gate.write(f"{os.getpid()} ")
        # Holds the GIL, and returns for no signal.
        ctypes.PyDLL(None).pthread_mutex_lock(mutex := ctypes.create_string_buffer(64))
        ctypes.PyDLL(None).pthread_mutex_lock(mutex)

    def predict(self, x): ...
"""


def has_ended(process_id):
    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("fault", "workers"), [("kill", 1), ("kill", 2), ("ctrl-c", 1)])
def test_a_stage_that_is_stuck_in_a_c_call_ends_with_its_run(
    prepared, tmp_path, gate, lingering_shell, fault, workers
):
    workspace = prepared[0].copy(tmp_path / "w")
    (workspace.root / "stuck.py").write_text(STUCK_MODEL)
    with workspace.params() as params:
        params["models"] = {"stuck": {"kind": "stuck.Stuck", "recipe": "plain"}}
        params["compute"]["workers"] = workers
    workspace.run("python", "-m", "stages.plan")
    shell = {"SHELL": str(lingering_shell)}

    command = ("dvc", "repro", "--single-item", "train@stuck")
    with workspace.start(*command, env=shell, start_new_session=True) as run:
        stuck = int(wait_for(gate.read_text).split()[0])
        try:
            os.killpg(run.pid, signal.SIGINT) if fault == "ctrl-c" else run.kill()
            wait_for(lambda: has_ended(stuck), seconds=30)
            with FileLock(workspace.root / "data/locks/stage", timeout=10):
                assert "Traceback" not in run.communicate(timeout=30)[0]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


def test_ctrl_c_during_an_import_is_a_message_whatever_the_library_makes_of_it(prepared, tmp_path):
    workspace = prepared[0].copy(tmp_path / "w")
    (workspace.root / "pyarrow.py").write_text(
        "import signal\n"
        "try:\n    signal.raise_signal(signal.SIGINT)\n"
        "except KeyboardInterrupt:\n    raise RuntimeError('could not initialise')\n"
    )

    assert "Interrupted. Run again" in workspace.run("python", "-m", "stages.ingest", fails=True)
