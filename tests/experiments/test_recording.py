import contextlib
import json
import shutil

import pytest
from dvc.repo import Repo
from experiments.driving import Bench

from leadline.experiments import commits, git, recording, since_last
from leadline.pipeline.plan import sources

STEP = "from helper import FACTOR\n\ndef double(rows):\n    return rows.assign(d=rows.a * FACTOR)\n"


def metrics_diff(bench, old, new):
    with contextlib.chdir(bench.root), Repo() as repo:
        found = repo.metrics.diff(old, new)
    assert not found.get("errors")
    return found["diff"]


def test_an_attempt_is_its_own_files_and_nothing_else(bench):
    bench.write("mine.py", STEP)
    bench.write("helper.py", "from password import WORD\r\nFACTOR = 2\r\n")
    bench.write("password.py", "WORD = 'swordfish'\n")
    bench.write(".git/info/exclude", "password.py\n")
    for unrelated in ("kaggle.json", ".env", "scratch.py", "staged.txt", "README.md"):
        bench.write(unrelated, "unrelated")
    bench.write(".dvc/config", bench.read(".dvc/config") + b"['remote \"r\"']\n    url = /r\n")
    bench.git("add", "staged.txt", "helper.py")
    with bench.params() as params:
        params["recipes"]["plain"]["steps"] = [{"custom": "mine.double"}]
    message = "-Say \"$HOME\" and 'é'\n\n# A second paragraph"

    said = bench.rerun().says("record", "-m", message)

    assert "The submission is the same as attempt 2's" in said
    assert "this machine only, in case of a password: password.py." in said
    committed = set(bench.git("show", "--name-only", "--format=").split())
    own = {"params.yaml", "dvc.lock", "mine.py", "helper.py"}
    assert {path for path in committed if "attempts/" not in path} == own
    assert bench.git("show", "attempt-3:helper.py").endswith("FACTOR = 2\r\n")
    assert bench.git("status", "--short").splitlines() == [
        *(" M .dvc/config", " M README.md", "A  staged.txt"),
        "?? scratch.py",
    ]
    assert bench.git("log", "-1", "--format=%B").startswith(f"Attempt 3: {message}\n")
    attempt = bench.attempts[-1]
    assert attempt["message"] == message
    assert attempt["changes"] == ["recipes.plain.steps: added {custom: mine.double}"]
    assert attempt["versions"]["numpy"] == sources.version_of("numpy")

    bench.write("helper.py", "FACTOR = 3\n")
    assert "helper.py changed" in bench.refusal("record", "-m", "Stale")


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("params.yaml", b"by: side", b"by: coin", "params.yaml changed for train@rule"),
        ("data/raw/train.csv", b"red", b"blue", "data/raw/train.csv changed"),
        ("stages/train.py", b"import", b"import ", "stages/train.py changed"),
        ("submissions/submission.csv", b",1", b",0", "submissions/submission.csv changed"),
    ],
)
def test_stale_results_are_refused(bench, path, old, new, reason):
    bench.write(path, bench.read(path).replace(old, new))
    assert reason in bench.refusal("record", "-m", "Stale")
    assert len(bench.attempts) == 2


def test_an_upgrade_or_an_unfinished_stage_is_refused(bench, monkeypatch):
    shutil.rmtree(bench.root / "data/evaluation")
    assert "evaluate has not finished" in bench.refusal("record", "-m", "Failed")
    installed = sources.version_of
    monkeypatch.setattr(sources, "version_of", lambda n: "99" if n == "numpy" else installed(n))
    assert f"numpy went from {installed('numpy')} to 99" in bench.refusal("record", "-m", "New")


def test_scores_reach_a_clone_and_move_no_name(bench, tmp_path):
    names = set(bench.git("for-each-ref", "refs/tags", "refs/attempt-*").splitlines())
    bench.leadline("score", 1, 0.5)
    assert "in place of 0.5" in bench.says("score", "attempt-1", 0.625)
    bench.leadline("score", bench.git("tag", "--list", "attempt-2-*").strip(), 0.75)
    bench.leadline("score", 2, 0.875, "--private")
    bench.leadline("history", "--mend")

    assert len(names) == 4
    assert names < set(bench.git("for-each-ref").splitlines())
    assert bench.git("log", "-1", "--format=%s") == "Score attempt 2: private 0.875\n"
    assert bench.git("status", "--short") == ""

    clone = bench.clone(tmp_path / "clone", "--no-tags")
    assert clone.git("tag") == ""
    assert clone.attempts == bench.attempts
    assert [(a["public"], a["private"]) for a in clone.attempts] == [(0.625, None), (0.75, 0.875)]
    clone.leadline("history", "--mend")
    assert names < set(clone.git("for-each-ref").splitlines())
    diff = metrics_diff(clone, "attempt-1", "attempt-2")
    assert diff["metrics/summary.json"]["score"]["new"] == bench.summary["score"]


def test_teammates_with_one_number_share_their_attempts_without_force(bench, tmp_path):
    remote = tmp_path / "remote.git"
    bench.git("clone", "--quiet", "--bare", ".", str(remote))
    bench.git("remote", "add", "origin", str(remote))
    team, made = {"coin": bench, "c": bench.copy(tmp_path / "other")}, {}
    for value, (column, member) in enumerate(team.items()):
        member.git("switch", "--quiet", "--create", "idea")
        assert "Recorded attempt 3" in member.group_by(column).says("record", "-m", column)
        made[column] = member.files
        member.git("push", "--tags")
        member.leadline("score", 3, value)
        member.leadline("score", 1, 0.5)
        member.git("switch", "--quiet", "main")
        member.git("branch", "-D", "idea")
        member.git("push", "--tags")
    for member in team.values():
        member.git("fetch", "--tags")
        member.leadline("history", "--mend")
        member.git("push", "--tags")

    newcomer = Bench(remote).clone(tmp_path / "new")
    third = {a["message"]: a for a in newcomer.attempts if a["number"] == 3}
    assert {message: a["public"] for message, a in third.items()} == {"coin": 0, "c": 1}
    for column, member in team.items():
        assert member.attempts == newcomer.attempts
        assert f"by: {column}\n" in member.git("show", "attempt-3:params.yaml")
        newcomer.leadline("restore", third[column]["id"])
        assert newcomer.files == made[column]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="It signs with an SSH key.")
def test_commits_are_signed_where_git_is_told_to(bench, tmp_path):
    key = str(tmp_path / "key")
    for setting in [("commit.gpgsign", "yes"), ("gpg.format", "ssh"), ("user.signingkey", key)]:
        bench.git("config", *setting)
    assert "git failed" in bench.refusal("record", "-m", "With no key")
    bench.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)

    bench.leadline("record", "-m", "Signed")
    bench.leadline("score", 3, 0.5)

    for commit in ("attempt-3", "HEAD"):
        assert "BEGIN SSH SIGNATURE" in bench.git("cat-file", "commit", commit)


def test_bad_scores_and_names_are_refused(bench):
    assert "Did you mean 0.784?" in bench.refusal("score", 1, 78.4)
    assert "between 0 and 1, and -0.5 does not" in bench.refusal("score", 1, -0.5)
    assert "'0,7' is not a number" in bench.refusal("score", 1, "0,7")
    assert "'nan' is not a number" in bench.refusal("score", 1, "nan")
    assert "no attempt '9'. The latest: 1, 2" in bench.refusal("score", 9, 0.5)
    assert "message is empty" in bench.refusal("record", "-m", " ")


def test_two_clones_take_one_number_and_merge(bench, tmp_path):
    other = bench.copy(tmp_path / "other")
    other.group_by("coin").leadline("record", "-m", "Theirs")
    other.leadline("score", 1, 0.25, "--private")
    with bench.params() as params:
        params["submit"]["model"] = "rule"
    bench.rerun().leadline("record", "-m", "Ours")
    bench.leadline("score", 1, 0.5)

    bench.git("pull", "--no-rebase", str(other.root), "main", fails=True)

    assert "submissions/" not in bench.git("diff", "--name-only", "--diff-filter=U")
    assert "merge is under way" in bench.refusal("score", 1, 0.6)
    assert "concludes the merge" in bench.rerun().says("record", "-m", "Both")
    assert bench.git("status", "--short") == ""
    assert len(bench.git("log", "-1", "--format=%P").split()) == 2
    attempts = {attempt["message"]: attempt for attempt in bench.attempts}
    assert [attempt["number"] for attempt in attempts.values()] == [1, 2, 3, 3, 4]
    assert (attempts["By colour"]["public"], attempts["By colour"]["private"]) == (0.5, 0.25)
    theirs = attempts["Theirs"]["id"]
    assert "Give its id:" in (refusal := bench.refusal("score", 3, 0.5))
    assert theirs in refusal
    bench.leadline("score", theirs, 0.5)
    assert bench.git("log", "-1", "--format=%s", "attempt-3") == "Attempt 3: Ours\n"
    assert "by: coin" in bench.git("show", f"{attempts['Theirs']['commit']}:params.yaml")


def test_a_detached_attempt_is_kept_and_numbered(bench):
    bench.git("switch", "--quiet", "--detach")
    assert "on no branch" in bench.says("record", "-m", "Detached")
    bench.leadline("score", 3, 0.5)
    bench.git("switch", "--quiet", "main")
    bench.git("reflog", "expire", "--expire=now", "--all")
    bench.git("gc", "--quiet", "--prune=now")
    assert "Recorded attempt 4" in bench.says("record", "-m", "Back")
    assert [(a["branch"], a["public"]) for a in bench.attempts[2:]] == [(None, 0.5), ("main", None)]
    assert "built on 2" in bench.says("history")


def test_a_workspace_in_a_subfolder_of_a_new_repository(bench, tmp_path):
    outer = Bench(tmp_path / "outer")
    inner = bench.copy(outer.root / "my games/first")
    shutil.rmtree(inner.root / ".git")
    shutil.rmtree(inner.root / "submissions/attempts")
    with contextlib.chdir(inner.root):
        assert since_last.line() is None
    assert "run `git init`" in inner.refusal("record", "-m", "Nowhere")
    outer.git("init", "--quiet")
    outer.write("notes.txt", "unrelated")
    assert "No attempts yet" in inner.says("history")

    assert "tagged my-games/first/attempt-1" in inner.says("record", "-m", "Side")
    first = inner.files
    inner.group_by("coin").leadline("record", "-m", "Coin")
    Bench(inner.root / "stages").leadline("score", 2, 0.5)

    diff = metrics_diff(inner, "my-games/first/attempt-1", "my-games/first/attempt-2")
    assert diff["metrics/summary.json"]["score"]["new"] == inner.summary["score"]
    assert inner.attempts[1]["public"] == 0.5
    assert "stages/train.py" in inner.git("ls-files")
    assert inner.json("compare", 1, 2)["verdict"] == "worse"
    inner.leadline("restore", 1)
    assert inner.files == first
    assert "notes.txt" not in outer.git("ls-files")


def test_an_edit_while_recording_is_refused(bench, monkeypatch):
    def pack_after_an_edit(*arguments, pack=recording.pack):
        bench.write("params.yaml", bench.read("params.yaml").replace(b"side", b"coin"))
        return pack(*arguments)

    monkeypatch.setattr(recording, "pack", pack_after_an_edit)
    assert "params.yaml changed just now" in bench.refusal("record", "-m", "Raced")


class Killed(BaseException):
    pass


@pytest.mark.parametrize("writes", range(4))
def test_a_kill_between_any_two_writes_loses_nothing(bench, monkeypatch, writes):
    """A record writes the tag, the attempt's file, the index and HEAD."""
    left = iter(range(writes))

    def dying(function, is_write):
        def call(*arguments, **options):
            if is_write(arguments, options) and next(left, None) is None:
                raise Killed
            return function(*arguments, **options)

        return call

    def changes_git(arguments, options):
        return "update-ref" in arguments or ("update-index" in arguments and not options["env"])

    files = bench.files
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(git, "git_bytes", dying(git.git_bytes, changes_git))
        patch.setattr(commits, "write_text", dying(commits.write_text, lambda *_: True))
        bench.leadline("record", "-m", "Killed")

    assert bench.files == files
    bench.leadline("record", "-m", "Again")
    expected = ["By colour", "By side", *["Killed"] * (writes > 0), "Again"]
    assert [(a["number"], a["message"]) for a in bench.attempts] == list(enumerate(expected, 1))
    assert bench.git("status", "--short") == ""


def test_a_key_added_later_hides_no_attempt(bench):
    [path] = bench.root.glob("submissions/attempts/0002-*.json")
    stored = json.loads(path.read_bytes()) | {"id": "abcdef01", "number": 7, "mood": "good"}
    del stored["private"]
    bench.write("submissions/attempts/0007-abcdef01.json", json.dumps(stored))
    bench.git("add", "submissions")
    bench.git("commit", "-m", "From another version")
    assert [attempt["number"] for attempt in bench.attempts] == [1, 2, 7]


def test_a_broken_file_is_skipped_and_a_newer_format_is_not(bench):
    bench.write("submissions/attempts/0007-abcdef01.json", "{")
    bench.git("add", "submissions")
    bench.git("commit", "-m", "Broken")
    assert len(bench.attempts) == 2
    bench.write("submissions/attempts/0008-abcdef02.json", json.dumps({"format": 2}))
    bench.git("add", "submissions")
    bench.git("commit", "-m", "Newer")
    assert "A newer leadline wrote 0008-abcdef02.json" in bench.refusal("history")
