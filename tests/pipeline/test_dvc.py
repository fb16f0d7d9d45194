"""Every use of DVC's internals, so that this fails when one of them moves."""

import hashlib
import shutil
from pathlib import Path

import pytest

from leadline.core import dvc as adapter
from leadline.core.errors import UserError
from leadline.experiments.git import git

PIPELINE = "stages:\n  copy:\n    cmd: cp in out\n    deps: [in]\n    outs: [out]\n"
MD5 = hashlib.md5(b"rows").hexdigest()


@pytest.fixture
def repository(tmp_path, monkeypatch):
    (tmp_path / "w").mkdir()
    monkeypatch.chdir(tmp_path / "w")
    git("init", "--quiet")
    assert adapter.run_dvc(["init", "--quiet"]) == 0
    assert adapter.run_dvc(["config", "core.check_update", "false"]) == 0
    Path("in").write_bytes(b"rows")


def test_files_go_into_the_cache_and_come_back_from_a_remote(repository, tmp_path):
    with adapter.opened_dvc() as dvc:
        assert dvc.md5("in") == MD5 and dvc.default_remote is None
        dvc.cache_file("in", MD5)
        assert dvc.cached(MD5).read_bytes() == b"rows"
        dvc.add("in")
    assert MD5 in Path("in.dvc").read_text()
    adapter.run_dvc(["remote", "add", "--default", "shared", str(tmp_path / "remote")])
    adapter.run_dvc(["push"])
    shutil.rmtree(".dvc/cache")

    with adapter.opened_dvc() as dvc:
        assert dvc.default_remote == "shared"
        dvc.fetch([MD5])
        assert dvc.cached(MD5).read_bytes() == b"rows"


def test_a_runs_status_lock_and_cache(repository):
    Path("dvc.yaml").write_text(PIPELINE)
    assert adapter.run_dvc(["repro", "--quiet"]) == 0
    lock = Path("dvc.lock")
    Path("in").write_bytes(b"more rows")

    with adapter.opened_dvc() as dvc:
        assert dvc.status(["dvc.yaml"]) == {"copy": [{"changed deps": {"in": "modified"}}]}
        assert [MD5 in entry.read_text() for entry in dvc.run_cache_entries()] == [True]
    assert adapter.is_valid_lock(lock) and adapter.BUSY_LIST.exists()

    lock.write_text("schema: '2.0'\nstages:\n  copy:\n    cm")
    assert not adapter.is_valid_lock(lock)
    with pytest.raises(UserError, match="writes it anew"), adapter.opened_dvc() as dvc:
        dvc.status(["dvc.yaml"])
