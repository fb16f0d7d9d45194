"""A real Dask scheduler and two workers, on loopback."""

import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from workspaces import Workspace, made_up_tables

from leadline.core.errors import UserError
from leadline.core.files import write_json
from leadline.core.parallel.cluster import cluster_workers
from leadline.core.stage import plan_path, read_plan
from leadline.models.training.cross_validation import train

OWN_CODE = """
import os, pathlib, signal
from sklearn.linear_model import LogisticRegression

def square(rows):
    return rows.assign(square=rows.c_target**2)

class Fragile(LogisticRegression):
    def fit(self, x, y):
        # On the cluster, the first worker to get here dies.
        if marker := os.environ.get("DIES_ONCE"):
            try:
                os.mkdir(marker)
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return super().fit(x, y)
"""
SETTINGS = {
    "metric": "logloss",
    "recipes": {"own": {"steps": [{"target_encode": "c"}, {"custom": "mine.square"}]}},
    "models": {
        "fragile": {"kind": "mine.Fragile", "recipe": "own"},
        "searched": {
            "kind": "lightgbm",
            "recipe": "own",
            "search": {"method": "random", "trials": 3},
        },
    },
}


@pytest.fixture
def scheduler(tmp_path):
    file, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
        environment = os.environ | {"DIES_ONCE": str(tmp_path / "died")}
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=environment))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        while not (file.exists() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        assert address.startswith("tcp://127.0.0.1:")
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_result(tmp_path, scheduler):
    local = Workspace.holding(tmp_path / "local", *made_up_tables(), **SETTINGS)
    (local.root / "mine.py").write_text(OWN_CODE)
    remote = local.copy(tmp_path / "remote")
    with remote.params() as params:
        params["compute"] = {"scheduler": scheduler}

    remote.run("leadline", "run", "submit")

    assert (tmp_path / "died").exists()
    assert remote.results == local.run_stages().results


def test_the_shared_state_outlives_the_worker_that_held_it(tmp_path, scheduler, monkeypatch):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/far_helper.py").write_text("def add(a, b):\n    return a + b\n")
    (tmp_path / "w").mkdir()
    monkeypatch.chdir(tmp_path / "w")
    plan = {"sources": {"../outside/far_helper.py": ""}, "versions": {}}

    def add(shared, job):
        return importlib.import_module("far_helper").add(shared, job)

    with cluster_workers(10, scheduler, plan) as workers:
        client = workers.client
        assert list(workers.map(add, range(4))) == [10, 11, 12, 13]
        while len(holders := client.who_has([workers.state])[workers.state.key]) > 1:
            client.amm.run_once()  # Drops spare copies, as it does every two seconds.
        [pid] = client.run(os.getpid, workers=list(holders)).values()
        os.kill(pid, signal.SIGKILL)

        assert list(workers.map(add, [5])) == [15]


def test_a_worker_with_another_version_is_refused(tmp_path, scheduler):
    workspace = Workspace.holding(tmp_path / "w", *made_up_tables()).run_stages()

    with workspace.entered(), pytest.raises(UserError, match="another version of numpy"):
        write_json(plan_path("compute"), {"scheduler": scheduler})
        train("rule", read_plan("train", "rule") | {"versions": {"numpy": "0.1"}})


def test_an_unreachable_scheduler_is_named(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        compute = {"scheduler": f"tcp://127.0.0.1:{unused.getsockname()[1]}"}
        workspace = Workspace.holding(tmp_path / "w", *made_up_tables(), compute=compute)

        with pytest.raises(UserError, match="no scheduler answers there"):
            workspace.run_stages()
