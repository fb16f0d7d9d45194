import base64
import io
import json
import random
import zipfile

import pytest
from experiments.driving import Bench
from mock_kaggle import SLUG, MockKaggle

import leadline


@pytest.fixture
def folder(tmp_path, kaggle):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("train.csv", random.Random(0).randbytes(500_000))
    kaggle.blobs["data"] = archive.getvalue()
    return Bench(tmp_path)


@pytest.mark.parametrize("tokens", [True, False])
def test_sync_reads_every_page_and_knows_a_file_uploaded_by_hand(bench, kaggle, tokens):
    kaggle.gives_page_tokens = tokens
    first, _ = bench.attempts
    kaggle.add(b"", description=f"Renamed [leadline {first['id']}]", privateScore="0.625")
    kaggle.add(bench.read("submissions/submission.csv"), publicScore="0.875")
    for _ in range(41):
        kaggle.add(b"other", description="attempt 2", publicScore="0.1")
    kaggle.add(bench.read("submissions/submission.csv").replace(b",1", b",0"), publicScore="0.2")
    kaggle.add(b"", status="PENDING")

    said = bench.says("kaggle", "sync", "-c", SLUG)

    assert "3 new scores. Kaggle has 45 submissions, 1 still being scored, 42 of no attempt" in said
    assert [(a["public"], a["private"]) for a in bench.attempts] == [(0.75, 0.625), (0.875, None)]
    head = bench.git("rev-parse", "HEAD")
    assert "Stored 0 new scores" in bench.says("kaggle", "sync")
    assert bench.git("rev-parse", "HEAD") == head


def test_download_is_whole_or_absent(folder, kaggle):
    kaggle.mishaps["GET"] = [(200, b"<html>", {})]
    assert "not a whole zip" in folder.refusal("kaggle", "download", SLUG)
    assert not list(folder.root.glob("*.zip*"))
    kaggle.mishaps["GetCompetition"] = [(404, {}, {})]
    assert "or it is closed" in folder.refusal("kaggle", "download", SLUG)
    kaggle.mishaps["GET"] = [(200, b"PK", {"Content-Length": 99})]
    said = folder.says("kaggle", "download", f"https://www.kaggle.com/competitions/{SLUG}/data")
    assert f"Next: leadline init {SLUG} --from {SLUG}.zip --metric auc" in said
    assert folder.read(f"{SLUG}.zip") == kaggle.blobs["data"]
    assert "exists already" in folder.refusal("kaggle", "download", SLUG)
    assert "is no competition" in folder.refusal("kaggle", "download", "../up")


def test_a_download_resumes_and_another_host_gets_no_token(folder, kaggle):
    with MockKaggle().running() as storage:
        kaggle.storage_url, storage.bytes_a_request = storage.url, 1 << 16
        storage.blobs["data"] = b"An older version" * 40_000
        assert "connection to Kaggle failed" in folder.refusal("kaggle", "download", SLUG)
        storage.blobs["data"] = kaggle.blobs["data"]
        assert "connection to Kaggle failed" in folder.refusal("kaggle", "download", SLUG)

        # Four tries of an eighth each cannot be enough, unless they go on from the last four.
        done = leadline.kaggle_download(SLUG, folder.root / f"{SLUG}.zip")

    assert done.path.read_bytes() == kaggle.blobs["data"]
    assert not list(folder.root.glob(".*partial"))
    assert all("Authorization" in headers for headers in kaggle.calls("DownloadDataFiles"))
    assert not any("Authorization" in headers for headers in storage.calls("GET"))


def test_an_expired_token_gives_way_to_the_login_which_is_renewed(folder, kaggle):
    login = {
        "refresh_token": "r",
        "access_token": "old",
        "access_token_expiration": "2999-01-01T00Z",
    }
    folder.write("home/.kaggle/credentials.json", json.dumps(login))
    folder.write("home/.kaggle/kaggle.json", '{"competition": "no key here"}')
    kaggle.expired = {"made-up-token", "old"}

    said = folder.says("kaggle", "download", SLUG)

    assert "refused KAGGLE_API_TOKEN, so ~/.kaggle/credentials.json is used" in said
    sent = [headers.get("Authorization", "none").split()[-1] for _, headers in kaggle.requests]
    assert sent[:4] == ["made-up-token", "old", "none", "renewed-by-r"]
    kaggle.expired.add("renewed-by-r")
    assert "Run `kaggle auth login`" in folder.refusal("kaggle", "download", SLUG, "-o", "b.zip")


def test_credentials_are_found_wherever_kaggle_keeps_them(folder, kaggle, monkeypatch):
    def authorization():
        folder.leadline("kaggle", "download", SLUG, "-o", f"{len(kaggle.requests)}.zip")
        scheme, value = kaggle.calls("GetCompetition")[-1]["Authorization"].split()
        return value if scheme == "Bearer" else base64.b64decode(value).decode()

    monkeypatch.delenv("KAGGLE_API_TOKEN")
    assert "Found no Kaggle credentials" in folder.refusal("kaggle", "download", SLUG)
    folder.write("home/.config/kaggle/kaggle.json", '{"key": "half')
    assert "half" not in folder.refusal("kaggle", "download", SLUG)
    assert not kaggle.requests
    folder.write("home/.kaggle/kaggle.json", json.dumps({"username": "file", "key": "k1"}))
    assert authorization() == "file:k1"
    monkeypatch.setenv("KAGGLE_USERNAME", "variable")
    monkeypatch.setenv("KAGGLE_KEY", "k2")
    assert authorization() == "variable:k2"
    folder.write("home/.kaggle/access_token", "t3\n")
    assert authorization() == "t3"
    monkeypatch.setenv("KAGGLE_API_TOKEN", "t" * 300)
    assert authorization() == "t" * 300
    monkeypatch.setenv("KAGGLE_API_TOKEN", "first\nsecond")
    assert "second" not in folder.refusal("kaggle", "download", SLUG)
