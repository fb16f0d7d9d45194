import pytest
from experiments.driving import with_two_attempts

import leadline


@pytest.fixture
def bench(tmp_path_factory, tmp_path):
    return with_two_attempts(tmp_path_factory).copy(tmp_path / "my workspace")


@pytest.fixture
def workspace(bench):
    return leadline.Workspace(bench.root)
