"""The line that ends a run: how its result compares with the last recorded attempt."""

from pathlib import Path

from leadline.core.errors import UserError
from leadline.experiments.ledger import read_ledger
from leadline.experiments.results import Results
from leadline.experiments.significance import one_line


def line() -> str | None:
    # DVC runs a queued experiment in a copy under .dvc/tmp, which has no history of its own.
    if ".dvc" in Path.cwd().parts:
        return None
    try:
        ledger = read_ledger()
        if (base := ledger.base()) is None:
            return None
        return one_line(base.results, Results.of_workspace(), f"attempt {ledger.label(base)}")
    except (UserError, OSError, ValueError, KeyError):
        # A remark must not fail a run. `leadline compare` reports the same fault.
        return None
