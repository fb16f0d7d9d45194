"""A workspace of the first release survives, with its user's stages and edits."""

import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from released import presets
from ruamel.yaml import YAML
from workspaces import ASCII_LOCALE, Workspace

from leadline.core.errors import UserError
from leadline.core.files import read_json, write_text
from leadline.pipeline.running import call_stage
from leadline.pipeline.template import PIPELINE_VERSION, is_shipped, shipped_files
from leadline.project import upgrade
from leadline.project.merging import merge_lines


@pytest.fixture
def old(tmp_path, monkeypatch):
    workspace = Workspace.released(tmp_path / "old")
    monkeypatch.chdir(workspace.root)
    return workspace


def files():
    paths = (path for path in Path().rglob("*") if path.parts[0] not in (".git", "data"))
    return {path: path.read_bytes() for path in paths if path.is_file()}


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new, 1), "utf-8")


def test_an_old_workspace_says_to_upgrade_and_then_runs_with_its_users_edits(old):
    before, params = files(), Path("params.yaml").read_bytes()
    assert "Run `leadline upgrade`" in old.run("leadline", "run", fails=True)
    assert files() == before
    assert "Run `leadline upgrade`" in old.run("dvc", "repro", fails=True)

    assert "from version 1 to 2" in old.run("leadline", "upgrade")
    Path("tally.txt").unlink()

    assert "Remember to upload it." in old.run("leadline", "run", "tally")
    assert Path("tally.txt").read_text() == "40 rows\n"
    assert old.summary["score"] == pytest.approx(0.88, abs=0.02)
    assert Path("params.yaml").read_bytes() == params
    assert "# My own stage." in Path("dvc.yaml").read_text()
    assert {"/notebooks/", "kaggle.json"} <= set(ignored := Path(".gitignore").read_text().split())
    assert "!/data/raw" not in ignored
    assert "seaborn\n" in Path("requirements.txt").read_text()
    assert "webencodings==" in Path("constraints.txt").read_text()


@pytest.mark.parametrize("number", range(len(presets.TASKS)))
def test_params_that_the_first_release_wrote_pass_todays_checks(old, number):
    documents = Path(presets.__file__).with_suffix(".yaml").read_bytes().split(b"---\n")
    if b"kind: tabm" in documents[number]:
        pytest.importorskip("tabm")
    Path("params.yaml").write_bytes(documents[number])
    presets.write_tables(presets.TASKS[number][0], Path("data/raw"))

    upgrade.upgrade_pipeline()
    for stage in ("plan", "ingest", "side_tables", "digest", "check"):
        call_stage(stage)

    assert Path("data/checked").exists()
    assert Path("params.yaml").read_bytes() == documents[number]


def test_kept_predictions_are_tied_to_their_rows_by_the_first_run_that_has_the_data(old):
    Path("data/raw").rename("later")
    upgrade.upgrade_workspace()
    about = Path("kept/earlier/about.json")
    assert "columns" not in read_json(about)

    Path("later").rename("data/raw")
    old.run("leadline", "run", "--dry", "plan")

    assert set(read_json(about)["columns"]["test"]) == {"a", "b", "c"}


def test_a_second_upgrade_changes_nothing(old):
    upgrade.upgrade_workspace()
    once = files()

    assert upgrade.upgrade_workspace() == []
    assert files() == once


def test_an_upgrade_that_is_killed_before_any_write_is_finished_by_the_next(
    old, tmp_path, monkeypatch
):
    edit("stages/digest.py", "    write_folds(folds)\n", "    write_folds(folds)\n    print(1)\n")
    writes, write_bytes = [], upgrade.write_bytes

    def write_or_die(path, content):
        writes.append(path)
        if len(writes) == limit:
            raise KeyboardInterrupt
        write_bytes(path, content)

    monkeypatch.setattr(upgrade, "write_bytes", write_or_die)
    limit = 0
    with old.copy(tmp_path / "undisturbed").entered():
        upgrade.upgrade_pipeline()
        expected = files()
    # Each try gets one write further than the last.
    for limit in [1, 2, *[3] * (len(writes) - 1)]:  # noqa: B007
        writes.clear()
        try:
            upgrade.upgrade_pipeline()
        except KeyboardInterrupt:
            assert "PIPELINE_VERSION" not in Path("stages/__init__.py").read_text()

    assert files() == expected


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("    train(name, plan)\n", "    print(name)\n"),
        ('    stage.run("train", main)\n', '    print(stage.read_plan("submit"))\n'),
    ],
)
def test_an_edit_that_cannot_work_in_the_new_script_is_set_aside_and_named(old, line, added):
    edit("stages/train.py", line, line + added)
    mine = Path("stages/train.py").read_bytes()

    said = "\n".join(upgrade.upgrade_pipeline())

    [copy] = Path("set-aside/stages").iterdir()
    assert copy.read_bytes() == mine and copy.as_posix() in said
    assert is_shipped("stages/train.py")


def test_edits_to_the_pipeline_file_survive_whatever_its_layout(old):
    pipeline = YAML(typ="safe").load(Path("dvc.yaml"))
    pipeline["stages"]["check"]["deps"].append("notes.txt")
    pipeline["stages"]["submit"]["cmd"] += " && echo done"
    del pipeline["stages"]["report"]
    YAML().dump(pipeline, Path("dvc.yaml"))

    upgrade.upgrade_pipeline()

    stages = YAML().load(Path("dvc.yaml"))["stages"]
    assert {"notes.txt", "data/side_tables"} <= set(stages["check"]["deps"])
    assert stages["submit"]["cmd"].endswith("echo done")
    assert {"tally", "side_tables"} <= set(stages) and "report" not in stages


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("stages/side_tables.py", "print('mine')", "Rename yours"),
        ("dvc.yaml", "stages: [", "not valid YAML"),
        ("dvc.yaml", "stages: {side_tables: {cmd: python mine.py}}", "Rename yours"),
        ("stages/__init__.py", "PIPELINE_VERSION = 99", "pip install -r requirements.txt"),
    ],
)
def test_what_cannot_be_upgraded_is_refused_before_anything_changes(old, name, text, message):
    Path(name).write_text(text)
    before = files()

    with pytest.raises(UserError, match=message):
        upgrade.upgrade_workspace()
    assert files() == before


def test_a_newer_workspace_gets_one_message_from_every_way_in(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w")
    edit(workspace.root / "stages/__init__.py", f"= {PIPELINE_VERSION}", "= 99")

    for command in (("leadline", "run"), ("dvc", "repro"), ("python", "-m", "stages.train", "svc")):
        assert "Install the newer leadline" in workspace.run(*command, fails=True)


def test_the_first_release_is_told_that_it_is_too_old_for_a_workspace(tmp_path):
    workspace = Workspace.titanic(tmp_path / "w")
    # Like that release, this has no `pipeline`. Stages look in src first.
    write_text(workspace.root / "src/leadline/__init__.py", "")

    assert "too old for this" in workspace.run("python", "-m", "stages.plan", fails=True)


def test_imports_of_modules_that_have_moved_are_named(old):
    edit(
        "stages/tally.py",
        "from pathlib",
        "from leadline.store.tables import read_rows\nfrom pathlib",
    )

    assert "stages/tally.py imports leadline.store.tables" in upgrade.upgrade_pipeline()[-1]


def test_an_old_custom_metric_keeps_its_loss_in_any_locale(old):
    edit("params.yaml", "metric: auc", "metric: {use: a.b, takes: value, higher_is_better: false}")
    code = "from leadline.project.upgrade import upgrade_pipeline; print(upgrade_pipeline())"

    assert "loss: rmse" in old.run(sys.executable, "-c", code, env=ASCII_LOCALE)
    text = Path("params.yaml").read_text("utf-8")
    assert "Größe zählt" in text and "higher_is_better: false, loss: rmse}" in text


def test_files_that_the_user_removed_stay_away(old):
    shutil.rmtree(".dvc")
    shutil.rmtree("kept")

    upgrade.upgrade_pipeline()

    assert not Path(".dvc").exists() and not Path("kept").exists()


def test_windows_line_endings_are_no_edit(old):
    for name in ("stages/train.py", ".dvcignore"):
        Path(name).write_bytes(Path(name).read_bytes().replace(b"\n", b"\r\n"))

    upgrade.upgrade_pipeline()

    assert is_shipped("stages/train.py") and is_shipped(".dvcignore")
    assert not Path("set-aside").exists()


TEXTS = st.lists(st.sampled_from("abcde")).map(lambda lines: "".join(f"{x}\n" for x in lines))


@given(TEXTS, TEXTS)
def test_a_merge_takes_the_only_side_that_changed(base, other):
    assert merge_lines(base, other, base) == other
    assert merge_lines(base, base, other) == other
    assert merge_lines(base, other, other) == other


def test_every_earlier_version_is_in_the_package():
    for version in range(1, PIPELINE_VERSION + 1):
        assert {"dvc.yaml", "stages/train.py"} <= shipped_files(version).keys()
