import os
import re
import signal
import sys

import pytest
from hypothesis import settings

from leadline.core.process import set_up_process

set_up_process()
os.environ["DVC_NO_ANALYTICS"] = "1"
# A shell's background job ignores Ctrl-C, and the stages that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# --quick leaves these out, as slow or in need of an extra. They are patterns for files, then tests.
SLOW_FILES = re.compile(
    r"tests/(api|experiments|pipeline|project/(export|presets|test_))"
    r"|test_(embed|forecasts|forms|gpu|machine|no_leaks|pipeline|runs|tabicl)\.py"
    r"|tests/report/test_(?!statistics)"
)
SLOW_TESTS = re.compile(
    r"\[.*\b(chronos|network|realmlp|tabicl|tabm)\b|realmlp|monotone|::test_every_import"
)
# These need POSIX's signals or its shell.
POSIX_FILES = re.compile(r"test_(cluster|faults|repro|tutorial|walk_through)\.py")


@pytest.fixture(autouse=True, scope="session")
def no_git_configuration():
    """Tests run as a user who has never set git up."""
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="skip the slow tests")


def pytest_configure(config):
    count = 10 if config.getoption("quick") else 40
    settings.register_profile(
        "seeded", derandomize=True, deadline=None, max_examples=count, database=None
    )
    settings.load_profile("seeded")


def pytest_ignore_collect(collection_path, config):
    path = collection_path.as_posix()
    is_slow = config.getoption("quick") and SLOW_FILES.search(path)
    return True if is_slow or (sys.platform == "win32" and POSIX_FILES.search(path)) else None


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [item for item in items if not SLOW_TESTS.search(item.nodeid)]


@pytest.fixture(autouse=True, scope="session")
def no_runs_when_quick(request):
    """Whatever its file, a test that runs a workspace is slow."""
    from workspaces import Workspace

    with pytest.MonkeyPatch.context() as patch:
        for method in ("start", "run_stages") if request.config.getoption("quick") else ():
            patch.setattr(Workspace, method, lambda *_, **__: pytest.skip("It runs a workspace."))
        yield
