import pytest
from mock_kaggle import SLUG

SUBMIT = ("kaggle", "submit", "-c", SLUG)


def refused(status, message="", **headers):
    return status, {"error": {"code": status, "message": message}}, headers


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("leadline.experiments.kaggle.client.TIMEOUT", 0.5)


def test_submit_records_uploads_waits_and_stores_once(bench, kaggle):
    kaggle.mishaps["GetSubmission"] = [refused(404), (200, {"ref": 1}, {})]
    kaggle.mishaps["CreateSubmission"] = [refused(429, **{"Retry-After": "7"})]
    bench.group_by("coin")

    said = bench.says(*SUBMIT, "-m", 'A "coin"\nand more')

    assert "Submissions left today: 4. Attempt 3 scored 0.75 public." in said
    assert kaggle.pauses == [7, 2, 3]
    assert kaggle.blobs["submitted-1"] == bench.read("submissions/submission.csv")
    attempt = bench.attempts[-1]
    assert (attempt["public"], attempt["private"]) == (0.75, None)
    assert kaggle.submissions[0]["description"] == f'Attempt 3: A "coin" [leadline {attempt["id"]}]'
    assert kaggle.calls("CreateSubmission")[0]["Authorization"] == "Bearer made-up-token"
    assert "Authorization" not in kaggle.calls("PUT")[0]
    assert "made-up-token" not in said + bench.git("log", "--all", "--patch")
    assert bench.git("status", "--short") == ""

    assert "no submission is spent" in bench.says("kaggle", "submit", "-m", "A retry")
    assert (len(kaggle.submissions), len(bench.attempts)) == (1, 3)
    bench.leadline("kaggle", "submit", "--again")
    bench.leadline("kaggle", "submit", 1)
    assert len(kaggle.submissions) == 3
    assert kaggle.blobs["submitted-3"].decode() == bench.git(
        "show", "attempt-1:submissions/submission.csv"
    )


def test_a_lost_answer_spends_no_second_submission(bench, kaggle, impatient, tmp_path):
    kaggle.mishaps["CreateSubmission"], kaggle.lists_new = ["do and hang"], False
    assert "may have taken the submission" in bench.refusal(*SUBMIT)
    assert "does not list it yet" in bench.refusal(*SUBMIT)
    kaggle.lists_new = True
    assert "scored 0.75" in bench.says(*SUBMIT)
    assert "no submission is spent" in bench.clone(tmp_path / "clone").says("kaggle", "submit", 2)
    assert len(kaggle.calls("CreateSubmission")) == 1


def test_a_request_that_never_arrived_is_sent_later(bench, kaggle, monkeypatch):
    kaggle.mishaps["CreateSubmission"] = [refused(503)]
    assert "HTTP 503" in bench.refusal(*SUBMIT, 2)
    assert "Try again in 10 min" in bench.refusal(*SUBMIT, 2)
    monkeypatch.setattr("leadline.experiments.kaggle.submitting.SECONDS_IN_DOUBT", 0)
    bench.leadline(*SUBMIT, 2)
    assert len(kaggle.submissions) == 1


def test_a_slow_score_is_fetched_without_another_upload(bench, kaggle):
    kaggle.outcome, kaggle.lists_new = {}, False
    assert "not scored it yet" in bench.says(*SUBMIT, 2, "--wait", 0)
    kaggle.submissions[0] |= {"status": "COMPLETE", "publicScore": "0.5"}
    assert "scored 0.5" in bench.says(*SUBMIT, 2)
    assert len(kaggle.calls("PUT")) == 1


@pytest.mark.parametrize(
    ("call", "mishaps", "message"),
    [
        ("ListSubmissions", [refused(401, "Bad made-up-token")], "credentials in KAGGLE_API_TOKEN"),
        ("StartSubmissionUpload", [refused(403)], f"competitions/{SLUG}/rules"),
        ("StartSubmissionUpload", [(200, {"code": 403, "message": "No"}, {})], "Accept its rules"),
        ("GetSubmissionLimits", [(200, {"numToday": 5}, {})], "daily limit, with 5 submitted"),
        ("StartSubmissionUpload", [refused(429, **{"Retry-After": "900"})], "Try again in 900 s"),
        ("StartSubmissionUpload", [(200, b"<html>", {})] * 4, "connection to Kaggle failed"),
        ("ListSubmissions", ["hang"] * 4, "timed out"),
        ("PUT", [refused(403)], "upload failed with HTTP 403, and no submission was spent"),
        ("CreateSubmission", [refused(400, "Daily allowance used")], '"Daily allowance used"'),
    ],
)
def test_each_refusal_names_its_cause_and_allows_a_retry(
    bench, kaggle, impatient, call, mishaps, message
):
    kaggle.mishaps[call] = list(mishaps)
    refusal = bench.refusal(*SUBMIT, 2)
    assert message in refusal
    assert "made-up-token" not in refusal
    assert "s1gned" not in refusal
    assert not kaggle.submissions
    assert "scored 0.75" in bench.says(*SUBMIT, 2)


@pytest.mark.parametrize("mishap", [refused(500), refused(403), (200, {}, {})])
def test_unknown_limits_block_no_submission(bench, kaggle, mishap):
    kaggle.mishaps["GetSubmissionLimits"] = [mishap] * 4
    assert f"to {SLUG}. Attempt 2 scored 0.75" in bench.says(*SUBMIT, 2)


def test_a_rejected_file_and_a_wrong_competition(bench, kaggle):
    assert "Name the competition once" in bench.refusal("kaggle", "submit")
    assert "denied access to 'colors'" in bench.refusal("kaggle", "submit", 2, "-c", "colors")
    assert not (bench.root / "submissions/competition.txt").exists()
    kaggle.outcome = {"status": "ERROR", "errorDescription": "Expected 61 rows."}
    assert 'rejected the file of attempt 2: "Expected 61 rows."' in bench.refusal(*SUBMIT, 2)
    assert bench.attempts[1]["public"] is None


def test_submitting_shares_no_file_unasked(bench, kaggle):
    bench.write("mine.py", "import settings\n\ndef same(rows):\n    return rows\n")
    bench.write("settings.py", "KEY = 'swordfish'\n")
    with bench.params() as params:
        params["recipes"]["plain"]["steps"] = [{"custom": "mine.same"}]

    assert "not recorded yet" in bench.rerun().refusal(*SUBMIT)
    assert "a password: settings.py" in bench.says(*SUBMIT, "-m", "Private")
    assert "swordfish" not in bench.git("log", "--all", "--patch")
    bench.leadline(*SUBMIT, "-m", "Shared", "--add", "settings.py")
    assert "swordfish" in bench.git("show", "attempt-4:settings.py")
