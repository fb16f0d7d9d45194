import os
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from experiments.driving import with_two_attempts
from mock_kaggle import MockKaggle


@pytest.fixture
def bench(tmp_path_factory, tmp_path):
    return with_two_attempts(tmp_path_factory).copy(tmp_path / "my workspace")


@pytest.fixture(autouse=True)
def kaggle(monkeypatch, tmp_path):
    sdk = pytest.importorskip("kagglesdk")
    from leadline.experiments.kaggle import client, submitting

    server = MockKaggle()
    for name in list(os.environ):
        if (
            name.startswith("KAGGLE")
            or name.lower().endswith("_proxy")
            or name == "XDG_CONFIG_HOME"
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("KAGGLE_API_ENVIRONMENT", "TEST")
    monkeypatch.setenv("KAGGLE_API_TOKEN", "made-up-token")
    # The SDK's own test port is fixed, so tests that run side by side would share it.
    monkeypatch.setitem(sdk.kaggle_env._env_to_endpoint, sdk.KaggleEnv.TEST, server.url)
    endpoint = sdk.KaggleClient().http_client()._get_request_url("service", "call")
    assert urlsplit(endpoint)[:2] == ("http", f"127.0.0.1:{server.server_port}")

    server.pauses = []
    clock = SimpleNamespace(time=time.time, monotonic=time.monotonic, sleep=server.pauses.append)
    monkeypatch.setattr(client, "time", clock)
    monkeypatch.setattr(submitting, "time", clock)
    with server.running():
        yield server
