"""Print what pyproject.toml requires: python .ci/requirements.py [--lowest] [EXTRA...]

XGBoost is swapped for its build without CUDA, which is 600 MB smaller. With --lowest, each floor
becomes the exact version.
"""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]


def expanded(requirements: list[str]) -> Iterator[str]:
    for requirement in requirements:
        if own := re.fullmatch(r"leadline\[(.*)\]", requirement):
            for extra in own[1].split(","):
                yield from expanded(PROJECT["optional-dependencies"][extra])
        elif requirement.startswith("xgboost-cpu"):
            yield requirement.partition(";")[0]
        elif not requirement.startswith("xgboost"):
            yield requirement


extras = [f"leadline[{argument}]" for argument in sys.argv[1:] if argument != "--lowest"]
for line in expanded(PROJECT["dependencies"] + extras):
    print(line.replace(">=", "==", 1) if "--lowest" in sys.argv else line)
