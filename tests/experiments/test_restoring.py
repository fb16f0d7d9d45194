import shutil

import numpy as np
import pytest
from experiments.driving import contents_of
from workspaces import CHECKOUT

from leadline.experiments import cleaning, contents, packing, restoring
from leadline.experiments.lock_file import Lock, parse_yaml


def test_restore_is_exact_and_keeps_later_attempts(bench):
    second = bench.files
    bench.leadline("restore", 1)
    first = bench.files
    assert first["params.yaml"] != second["params.yaml"]
    assert bench.git("diff", "--name-only", "attempt-1", "--", ":!submissions/attempts") == ""
    bench.leadline("restore", 2)
    assert bench.files == second
    assert bench.git("status", "--short") == ""

    bench.leadline("restore", 1)
    bench.group_by("coin").leadline("record", "-m", "From the first")
    third = bench.attempts[2]
    assert third["previous"]["number"] == 1
    assert third["changes"] == ["models.rule.params.by: c → coin"]


def test_uncommitted_work_is_never_overwritten(bench):
    bench.write("params.yaml", bench.read("params.yaml") + b"# An idea\n")
    bench.write("submissions/submission.csv", "made by hand")
    bench.write("kept/new/about.json", "{}")
    bench.write("notes.txt", "unrelated")
    edited = bench.files

    refusal = bench.refusal("restore", 1)

    assert "kept/new/about.json, params.yaml, submissions/submission.csv." in refusal
    assert bench.files == edited
    bench.leadline("restore", 1, "--set-aside")
    [aside] = (bench.root / "set-aside").glob("2*")
    for path in ("params.yaml", "submissions/submission.csv", "kept/new/about.json"):
        assert (aside / path).read_bytes() == edited[path]
    assert not (bench.root / "kept/new").exists()
    assert bench.read("notes.txt") == b"unrelated"
    assert "set-aside" not in bench.git("status", "--short")


def test_a_killed_restore_is_finished_by_the_next(bench, monkeypatch):
    second, left = bench.files, iter(range(2))

    def replace_twice(*arguments, replace=restoring.replace):
        next(left)
        replace(*arguments)

    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(restoring, "replace", replace_twice)
        bench.leadline("restore", 1)
    assert bench.files != second
    bench.leadline("restore", 2)
    assert bench.files == second


def test_leadline_itself_is_recorded_but_left_alone(bench, monkeypatch):
    bench.write("src/leadline/part.py", "old = 1\n")
    bench.leadline("record", "-m", "In a checkout", "--add", "src/leadline/part.py")
    assert bench.git("show", "attempt-3:src/leadline/part.py") == "old = 1\n"
    bench.write("src/leadline/part.py", "new = 2\n")
    recorded = contents.leadline_version()
    monkeypatch.setattr(contents, "leadline_version", lambda: "9.0+abc")

    assert f"made with leadline {recorded} (now 9.0+abc)" in bench.says("restore", 3)
    assert bench.read("src/leadline/part.py") == b"new = 2\n"


def test_a_squashed_copy_is_not_taken_for_the_attempt(bench, tmp_path):
    bench.git("reset", "--soft", "attempt-1~")
    bench.git("commit", "-m", "Squashed")
    clone = bench.clone(tmp_path / "clone", "--no-tags")

    assert len(clone.attempts) == 2
    assert "lacks the commit of attempt 1" in clone.refusal("restore", 1)
    assert clone.json("compare", 1, 2)["verdict"] == "better"
    clone.git("fetch", "--tags")
    clone.leadline("restore", 1)
    assert b"by: c\n" in clone.read("params.yaml")


def test_large_and_private_files_stay_out_of_git_yet_survive_gc_and_travel(
    bench, tmp_path, monkeypatch
):
    monkeypatch.setattr(packing, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(packing, "MAX_KEPT_BYTES", 1000)
    second = bench.files
    bench.write("data/raw/train.csv", bench.read("data/raw/train.csv").replace(b"green", b"olive"))
    bench.rerun().leadline("keep", "rule", "--as", "by-side")
    bench.git("switch", "--quiet", "--create", "large")
    said = bench.group_by("coin").says("record", "-m", "Large")
    assert "data/raw.dvc" in said
    assert "kept.dvc" in said
    third = bench.files

    bench.write("data/raw/train.csv", bench.read("data/raw/train.csv").replace(b"olive", b"lime"))
    shutil.rmtree(bench.root / "kept/by-side")
    bench.group_by("c").leadline("record", "-m", "Other data")
    fourth = bench.files
    assert bench.attempts[3]["changes"] == [
        *("models.rule.params.by: coin → c", "kept: removed by-side", "data/raw changed")
    ]
    assert bench.git("status", "--short") == ""
    assert bench.git("ls-files", "kept", "data", "submissions/submission.csv") == "data/raw.dvc\n"
    assert bench.git("log", "--all", "--oneline", "-S", "olive") == ""

    bench.write("junk.bin", np.random.default_rng(0).bytes(1000))
    bench.dvc("add", "junk.bin")
    (bench.root / "junk.bin.dvc").unlink()
    cached = set(bench.root.glob(".dvc/cache/files/md5/*/*"))
    bench.dvc("gc", "--workspace", "--force")
    assert len(set(bench.root.glob(".dvc/cache/files/md5/*/*"))) < len(cached) - 10

    clone = bench.clone(tmp_path / "clone")
    assert "submission of attempt 3 is not on this machine" in clone.says("compare", 3, 4)
    assert "Run `dvc push` where" in clone.refusal("restore", 3)
    assert clone.git("status", "--short") == ""
    for workspace in (bench, clone):
        workspace.dvc("remote", "add", "--local", "--default", "shared", str(tmp_path / "remote"))
    bench.dvc("push", "submissions/held.dvc", "data/raw.dvc", "kept.dvc")
    pulled = clone.copy(tmp_path / "pulled")
    pulled.dvc("pull", "data/raw.dvc", "kept.dvc")
    assert pulled.read("data/raw/train.csv") == fourth["data/raw/train.csv"]

    for workspace in (clone, bench):
        workspace.leadline("restore", 3)
        assert workspace.files == third
        workspace.leadline("restore", 4)
        assert workspace.files == fourth
        assert workspace.json("compare", 3, 4)["predictions"]["changed"] > 10
    bench.leadline("restore", 2)
    assert bench.files.items() >= second.items()
    assert "same as attempt 2's" in bench.rerun().says("record", "-m", "As before")

    # On a branch that knows nothing of them, DVC takes them for garbage.
    bench.git("switch", "--quiet", "main")
    shutil.rmtree(bench.root / "submissions/held")
    shutil.rmtree(tmp_path / "remote")
    bench.dvc("gc", "--workspace", "--force")
    bench.leadline("restore", 3)
    assert bench.files == third

    # Only a repair shows them to `dvc push` again.
    bench.leadline("history", "--mend")
    bench.dvc("push", "submissions/held.dvc")
    assert bench.read("submissions/submission.csv") in contents_of(tmp_path / "remote")


def test_clean_deletes_only_what_a_run_can_make_again(bench, monkeypatch):
    monkeypatch.setattr(packing, "MAX_KEPT_BYTES", 1000)
    cache = bench.root / ".dvc/cache/files"
    bench.git("switch", "--quiet", "--create", "other")
    bench.write("mine.bin", "only another branch points to this")
    bench.dvc("add", "mine.bin")
    bench.git("add", "mine.bin.dvc")
    bench.git("commit", "-m", "My own data")
    bench.leadline("keep", "rule")
    bench.rerun().leadline("record", "-m", "Kept")
    third, earlier = bench.files, bench.read("data/models/rule/result.json")
    bench.git("switch", "--quiet", "main")
    shutil.rmtree(bench.root / "kept/rule-1")
    shutil.rmtree(bench.root / ".git/leadline/files")
    shutil.rmtree(bench.root / "submissions/held")
    bench.group_by("coin")
    assert earlier in contents_of(cache)

    assert "Freed" in bench.says("clean")

    assert earlier not in contents_of(cache)
    assert contents_of(bench.root / "data/models") < contents_of(cache)
    assert b"only another branch points to this" in contents_of(cache)
    bench.leadline("restore", 3, "--set-aside")
    assert bench.files == third


def test_clean_covers_the_tables_that_any_stage_reads_in():
    stages = parse_yaml((CHECKOUT / "dvc.yaml").read_bytes())["stages"]
    folders = [stages[name]["outs"][0] for name in ("ingest", "side_tables")]
    lock = Lock({folder: {"outs": [{"path": folder, "md5": folder}]} for folder in folders})

    assert list(cleaning.remakable_outputs(lock, None)) == ["data/tables", "data/side_tables"]


def test_data_behind_a_symlink_is_hashed_but_never_overwritten(bench, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    test = (bench.root / "data/raw/test.csv").rename(elsewhere / "test.csv")
    (bench.root / "data/raw/linked").symlink_to(elsewhere)
    with bench.params() as params:
        params["data"]["test"] = "data/raw/linked/test.csv"
    assert f"only its hash is kept: {test}" in bench.rerun().says("record", "-m", "Linked")

    test.write_bytes(edited := test.read_bytes().replace(b"red", b"blue"))

    assert f"made with another {test}" in bench.says("restore", 3)
    assert test.read_bytes() == edited
