import os

import pytest
from hypothesis import settings

from leadline.core.process import set_up_process

set_up_process()
os.environ["DVC_NO_ANALYTICS"] = "1"
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def no_git_configuration():
    """Tests run as a user who has never set git up."""
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="skip the tests that run a workspace")


@pytest.fixture(autouse=True, scope="session")
def no_runs_when_quick(request):
    """By what a test does, so that a new one needs no mark."""
    from workspaces import Workspace

    with pytest.MonkeyPatch.context() as patch:
        for method in ("start", "run_stages") if request.config.getoption("quick") else ():
            patch.setattr(Workspace, method, lambda *_, **__: pytest.skip("It runs a workspace."))
        yield
