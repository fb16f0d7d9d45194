"""Whether two runs were scored alike, where one is of the first release and cannot say."""

from leadline.config.metric import find
from leadline.core.names import as_list
from leadline.experiments.snapshot import Snapshot


def obstacle_between(old: Snapshot, new: Snapshot) -> str | None:
    """`Results.obstacle`, and what params.yaml tells of a run that stored no fingerprints."""
    sides = old, new
    if obstacle := old.results.obstacle(new.results):
        return obstacle
    if all(side.results.scoring is not None for side in sides) or not (old.params and new.params):
        return None
    before, after = (scoring_in_params(side) for side in sides)
    return next((f"the {key} differ" for key in before if before[key] != after[key]), None)


def scoring_in_params(side: Snapshot) -> dict[str, object]:
    params = side.params or {}
    data, metric = params.get("data", {}), params.get("metric")
    metric = metric if isinstance(metric, dict) else {}
    module = str(metric.get("use", "")).rpartition(".")[0].replace(".", "/")
    known = find(side.results.metric)
    is_multilabel = data.get("task") == "binary" and len(as_list(data.get("target"))) > 1
    return {
        "row weights": data.get("weight"),
        "metric's groups": metric.get("by"),
        "metric's columns": metric.get("columns"),
        "metric's versions": (
            [side.inputs.get(f"{module}{ending}") for ending in (".py", "/__init__.py")],
            # It used to count a target's zeros as hits too.
            bool(known and known.average and is_multilabel) and side.results.scoring is None,
        ),
    }
