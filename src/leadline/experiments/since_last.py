"""The line that ends a run: how its result compares with the last recorded attempt."""

from pathlib import Path

from leadline.core.errors import UserError
from leadline.experiments.comparable import obstacle_between
from leadline.experiments.contents import Provenance
from leadline.experiments.ledger import read_ledger
from leadline.experiments.results import Results
from leadline.experiments.significance import one_line
from leadline.experiments.snapshot import of_attempt, of_workspace


def line() -> str | None:
    # DVC runs a queued experiment in a copy under .dvc/tmp, which has no history of its own.
    if ".dvc" in Path.cwd().parts:
        return None
    try:
        ledger = read_ledger()
        if (base := ledger.base()) is None:
            return None
        obstacle = None
        if base.results.scoring is None:
            current = of_workspace(Provenance.of_workspace())
            obstacle = obstacle_between(of_attempt(base, ledger), current)
        name = f"attempt {ledger.label(base)}"
        return one_line(base.results, Results.of_workspace(), name, obstacle)
    except (UserError, OSError, ValueError, KeyError):
        # A remark must not fail a run. `leadline compare` reports the same fault.
        return None
