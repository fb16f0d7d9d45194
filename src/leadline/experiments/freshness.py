"""Whether the workspace's results are those of its current params, code, libraries and data."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from leadline.config.load import load_params
from leadline.core import layout
from leadline.core.dvc import opened_dvc
from leadline.core.errors import UserError, listing
from leadline.core.files import read_json
from leadline.core.stage import Plan
from leadline.experiments import OnlyKeptChanged
from leadline.pipeline.plan.plans import REPORT_STAGES, make_plans
from leadline.pipeline.template import require_current_pipeline

MAX_REASONS = 4
AFTER_TRAINING = ("evaluate", "submit", "kept.dvc")

Wanted = Callable[[str], bool]


def require_fresh(
    only_models: bool = False, with_report: bool = False, any_patch: bool = False
) -> None:
    """With `only_models`, what follows training may be out of date, as it is after a `keep`.

    With `any_patch`, a library may have gone from 1.9.1 to 1.9.2, which still reads its models.
    """

    def is_wanted(stage: str) -> bool:
        is_ignored = only_models and stage in AFTER_TRAINING
        return not is_ignored and (with_report or not only_reports(stage))

    require_current_pipeline()
    if not layout.PIPELINE_LOCK.exists() or not layout.PLAN.exists():
        raise UserError("This workspace has not been run yet. Run `leadline run` first.")
    for folder in (layout.RAW, layout.KEPT):
        if (pointer := folder.with_suffix(".dvc")).exists() and not folder.exists():
            raise UserError(
                f"DVC tracks {folder.as_posix()}, which is missing. Run `dvc checkout "
                f"{pointer.as_posix()}`, or `dvc pull` in a clone, and then `leadline run`."
            )
    if reasons := reasons_to_run(is_wanted, any_patch):
        kind = OnlyKeptChanged if all(map(concerns_kept, reasons)) else UserError
        raise kind(
            f"The results are out of date: {listing(reasons, MAX_REASONS)}. "
            "Run `leadline run` first."
        )


def reasons_to_run(is_wanted: Wanted, any_patch: bool = False) -> list[str]:
    reasons = list(changes_since_plan(is_wanted, any_patch))
    if all(map(concerns_kept, reasons)):
        reasons += changes_since_lock(is_wanted)
    return list(dict.fromkeys(reasons))


def concerns_kept(reason: str) -> bool:
    return reason.startswith((f"{layout.KEPT}/", f"{layout.KEPT} "))


def current_plans() -> dict[Path, Plan]:
    """The plans of the stages that make the result, which the report's do not."""
    plans = make_plans(load_params())
    return {path: plan for path, plan in plans if not only_reports(stage_of(path))}


def stage_of(plan_file: Path) -> str:
    return "@".join(plan_file.relative_to(layout.PLAN).with_suffix("").parts)


def only_reports(stage: str) -> bool:
    return stage.partition("@")[0] in REPORT_STAGES


def changes_since_plan(is_wanted: Wanted, any_patch: bool) -> Iterator[str]:
    """What DVC cannot see until the plan stage has run again."""
    for path, plan in make_plans(load_params()):
        if not is_wanted(stage_of(path)):
            continue
        planned = read_json(path) if path.exists() else {}
        if settings_of(plan) != settings_of(planned):
            yield f"params.yaml changed for {stage_of(path)}"
            continue
        for key in ("sources", "versions"):
            now, then = plan.get(key, {}), planned.get(key, {})
            for name in sorted(name for name in now | then if now.get(name) != then.get(name)):
                if key == "sources" or not (now.get(name) and then.get(name)):
                    yield f"{name} changed"
                elif not any_patch or now[name].split(".")[:2] != then[name].split(".")[:2]:
                    yield f"{name} went from {then[name]} to {now[name]}"


def settings_of(plan: Plan) -> str:
    """As text, where 1, 1.0 and true differ."""
    return json.dumps({key: plan[key] for key in plan if key not in ("sources", "versions")})


def changes_since_lock(is_wanted: Wanted) -> list[str]:
    with opened_dvc() as dvc:
        status = dvc.status([str(layout.PIPELINE)])
    changed, unfinished = [], []
    for address, findings in status.items():
        # DVC gives names relative to its root, which may lie above the workspace.
        stage = address.rpartition(":")[2]
        if stage == "plan" or not is_wanted(stage):
            continue
        for finding in findings:
            if isinstance(finding, str):
                changed.append(f"{layout.PIPELINE} changed")
                continue
            for side, states in finding.items():
                for name, state in states.items():
                    path = Path(name)
                    is_input = side == "changed deps" and not is_generated(path)
                    if state == "not in cache":
                        continue
                    if (is_input and state != "new") or (
                        side == "changed outs" and state == "modified"
                    ):
                        changed.append(f"{path.as_posix()} changed")
                    else:
                        unfinished.append(f"{stage} has not finished")
    return changed or unfinished


def is_generated(path: Path) -> bool:
    return path.is_relative_to(layout.RAW.parent) and not path.is_relative_to(layout.RAW)
