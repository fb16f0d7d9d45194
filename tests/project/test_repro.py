import os
import subprocess
import sys
import venv

import pytest

from leadline.project.repro import python_folders


@pytest.mark.skipif(os.name != "posix", reason="On Windows it is always python.exe.")
def test_stages_run_with_this_python_where_it_is_only_called_python3(tmp_path, monkeypatch):
    environment = tmp_path / "my environment"
    venv.create(environment)
    (environment / "bin/python").replace(environment / "bin/python3")
    monkeypatch.setattr(sys, "executable", str(environment / "bin/python3"))
    monkeypatch.chdir(tmp_path)

    path = os.pathsep.join(map(str, python_folders()))
    command = "python -c 'import sys; print(sys.prefix)'"

    found = subprocess.check_output(command, shell=True, env=os.environ | {"PATH": path}, text=True)
    assert found.strip() == str(environment)
