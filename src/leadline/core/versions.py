"""The versions of installed libraries, found without importing them."""

import sys
from functools import cache
from importlib import metadata

PYTHON = "{}.{}".format(*sys.version_info)


@cache
def version_of(library: str) -> str | None:
    # XGBoost comes in a build without CUDA, under another name.
    for name in (library, f"{library}-cpu"):
        for distribution in metadata.distributions(name=name):
            return distribution.version
    return None
