"""What surrounds every stage: the workspace's lock, plain errors and the checks for stale results.

Little is imported at the top, so that Ctrl-C is handled from the start.
"""

import gc
from importlib import import_module

from leadline.core.errors import UserError, plain_errors


def run_stage(stage: str, *names: str) -> None:
    """Be the workspace's only stage. One that outlived a killed DVC is waited for."""
    with plain_errors():
        from filelock import FileLock

        from leadline.core import layout
        from leadline.core.process import end_with_dvc, set_up_process
        from leadline.pipeline.template import require_current_pipeline

        end_with_dvc()
        set_up_process()
        # Imports make many objects and no garbage, so frequent collections would only slow them.
        gc.set_threshold(100_000)
        require_current_pipeline()
        with FileLock(layout.LOCKS / "stage"):
            call_stage(stage, *names)
    gc.freeze()  # Spares a last collection at exit.


def call_stage(stage: str, *names: str) -> None:
    """Do a stage's work in this process."""
    from leadline.core.stage import hash_source, read_plan
    from leadline.pipeline.plan.own_code import loaded_files

    main = import_module(f"leadline.pipeline.stages.{stage}").main
    if stage == "plan":
        main()
        return
    plan, loaded_before = read_plan(stage, *names), loaded_files()
    main(plan, *names)
    # In either case DVC would file this result under the wrong inputs, and serve it later.
    for source, planned in plan["sources"].items():
        if hash_source(source) != planned:
            raise UserError(f"{source} was edited during the run. Run again.")
    known = {*loaded_before, *plan["sources"], *plan.get("unreleased", ())}
    for file, package in loaded_files().items():
        if file not in known and package not in known:
            raise UserError(
                f"Your code imports {file} in a way that leadline cannot follow, so an edit there "
                f'would go unnoticed. Add this line to the file that imports it: USES = "{file}"'
            )
