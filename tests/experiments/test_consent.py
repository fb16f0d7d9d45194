"""No file leaves the machine for the first time unless params.yaml names it or the user adds it."""

import sys
from unittest import mock

import pytest
from experiments.driving import contents_of

from leadline.experiments import packing

STEP = "import settings\n\ndef scale(rows):\n    return rows.assign(d=rows.a * settings.FACTOR)\n"
SETTINGS = "KEY = 'swordfish'\nFACTOR = 2\n"


@pytest.fixture
def bench(bench):
    bench.write("mine.py", STEP)
    bench.write("settings.py", SETTINGS)
    with bench.params() as params:
        params["recipes"]["plain"]["steps"] = [{"custom": "mine.scale"}]
    return bench.rerun()


def published(bench):
    """Every byte that git has, and that `dvc push` sends."""
    remote = bench.root.parent / "remote"
    bench.dvc("remote", "add", "--force", "--local", "--default", "shared", str(remote))
    if pointers := [str(path) for path in bench.root.rglob("?*.dvc")]:
        bench.dvc("push", *pointers)
    history = bench.git("log", "--all", "--patch").encode()
    return history + bench.git("diff", "--cached").encode() + b"".join(contents_of(remote))


def test_a_file_that_nobody_named_stays_here_and_is_restored(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "MAX_FILE_BYTES", 100)
    for path in ("stages/keys.json", "kept/notes.txt", "submissions/attempts/notes.txt"):
        bench.write(path, "swordfish")

    said = bench.rerun().says("record", "-m", "Scaled")

    assert "a password: kept/notes.txt, settings.py, stages/keys.json. To share" in said
    assert bench.read("submissions/submission.csv") in (shared := published(bench))
    assert b"settings.FACTOR" in shared
    assert b"swordfish" not in shared

    third = bench.files
    bench.write("settings.py", SETTINGS.replace("2", "3"))
    bench.rerun().leadline("record", "-m", "By three")
    assert bench.attempts[-1]["changes"] == ["settings.py changed"]
    bench.dvc("gc", "--workspace", "--force")
    bench.leadline("restore", 3)
    assert bench.files == third

    clone = bench.clone(tmp_path / "clone")
    clone.dvc("remote", "add", "--local", "--default", "shared", str(tmp_path / "remote"))
    assert "settings.py, stages/keys.json stayed on the machine" in clone.says("restore", 3)
    assert clone.results == bench.results


def test_adding_a_file_is_agreeing_once(bench):
    bench.write("unused.py", "")
    assert "does not use unused.py" in bench.refusal("record", "-m", "No", "--add", "unused.py")
    bench.git("switch", "--quiet", "--create", "other")
    assert "machine only" not in bench.says("record", "-m", "Shared", "--add", "settings.py")
    assert bench.git("show", "attempt-3:settings.py") == SETTINGS

    bench.git("switch", "--quiet", "main")
    bench.leadline("restore", 3)
    bench.rerun().leadline("record", "-m", "Restored on a branch that lacks it")
    assert bench.git("show", "attempt-4:settings.py") == SETTINGS


def test_ignored_code_is_private_even_where_params_name_it(bench):
    bench.write(".git/info/exclude", "mine.py\n")
    assert "a password: mine.py, settings.py." in bench.says("record", "-m", "Ignored")
    assert b"FACTOR" not in published(bench)


def test_dvc_takes_no_folder_with_a_file_that_nobody_named(bench, monkeypatch):
    monkeypatch.setattr(packing, "MAX_KEPT_BYTES", 1000)
    bench.leadline("keep", "rule")
    bench.write("kept/rule-1/notes.txt", "swordfish")
    assert "would share kept/rule-1/notes.txt" in bench.rerun().refusal("record", "-m", "Kept")
    assert b"swordfish" not in published(bench)


def test_a_helper_found_through_sys_path_is_in_the_attempt(bench):
    bench.write("mine.py", 'import sys\nsys.path.append("lib")\n' + STEP.replace("settings", "far"))
    bench.write("lib/far.py", "FACTOR = 2\n")
    with mock.patch.object(sys, "path", sys.path.copy()), mock.patch.dict(sys.modules):
        bench.rerun()
    assert "a password: lib/far.py." in bench.says("record", "-m", "Here only")
    bench.leadline("record", "-m", "Shared", "--add", "lib/far.py")
    assert bench.git("show", "attempt-4:lib/far.py") == "FACTOR = 2\n"

    (bench.root / "lib/far.py").unlink()
    bench.leadline("restore", 3)
    assert bench.read("lib/far.py") == b"FACTOR = 2\n"


def test_kaggles_key_beside_the_data_is_no_part_of_an_attempt(bench):
    bench.write("data/raw/kaggle.json", '{"key": "swordfish"}')
    bench.write("data/raw/train.csv", bench.read("data/raw/train.csv").replace(b"green", b"olive"))
    bench.rerun().leadline("record", "-m", "New data")

    assert b"olive" in (shared := published(bench))
    assert b"swordfish" not in shared
    bench.leadline("restore", 1)
    assert b"swordfish" in bench.read("data/raw/kaggle.json")
