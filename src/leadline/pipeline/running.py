"""What surrounds every stage: the workspace's lock, plain errors and the check for edits."""

import gc
from importlib import import_module

from filelock import FileLock

from leadline.core import layout
from leadline.core.errors import UserError, plain_errors
from leadline.core.process import end_with_dvc, use_one_thread
from leadline.core.stage import hash_source, read_plan


def run_stage(stage: str, *names: str) -> None:
    """Be the workspace's only stage. One that outlived a killed DVC is waited for."""
    use_one_thread()
    # Imports make many objects and no garbage, so frequent collections would only slow them.
    gc.set_threshold(100_000)
    with plain_errors():
        end_with_dvc()
        with FileLock(layout.LOCKS / "stage"):
            call_stage(stage, *names)
    gc.freeze()  # Spares a last collection at exit.


def call_stage(stage: str, *names: str) -> None:
    """Do a stage's work in this process."""
    main = import_module(f"leadline.pipeline.stages.{stage}").main
    if stage == "plan":
        main()
        return
    plan = read_plan(stage, *names)
    main(plan, *names)
    # Otherwise DVC would file this result under the old code and serve it after an undo.
    for source, planned in plan["sources"].items():
        if hash_source(source) != planned:
            raise UserError(f"{source} was edited during the run. Run again.")
