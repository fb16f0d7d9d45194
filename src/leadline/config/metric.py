"""The `metric` setting: a built-in name, or the user's function."""

import re
from functools import cache
from typing import Literal, NamedTuple

from leadline.config.section import Section
from leadline.core.errors import suggest

Takes = Literal["label", "probability", "ranking", "value"]


class Traits(NamedTuple):
    takes: Takes
    higher_is_better: bool


BUILT_IN = {
    "accuracy": Traits("label", True),
    "balanced_accuracy": Traits("label", True),
    "f1": Traits("label", True),
    "f1_micro": Traits("label", True),
    "f1_macro": Traits("label", True),
    "mcc": Traits("label", True),
    "qwk": Traits("label", True),
    "auc": Traits("probability", True),
    "average_precision": Traits("probability", True),
    "logloss": Traits("probability", False),
    "balanced_logloss": Traits("probability", False),
    "map@K": Traits("ranking", True),
    "rmse": Traits("value", False),
    "rmsle": Traits("value", False),
    "mae": Traits("value", False),
    "mape": Traits("value", False),
    "r2": Traits("value", True),
}
TASKS_BY_INPUT: dict[Takes, list[str]] = {
    "label": ["binary", "multiclass", "ordinal"],
    "probability": ["binary", "multiclass"],
    "ranking": ["binary", "multiclass"],
    "value": ["regression"],
}


class CustomMetric(Section):
    use: str
    takes: Literal["label", "probability", "value"]
    higher_is_better: bool


@cache
def traits_of(metric: str | CustomMetric) -> Traits:
    if isinstance(metric, CustomMetric):
        return Traits(metric.takes, metric.higher_is_better)
    if metric == "map@K":
        raise ValueError("put a number in place of K, as in map@3.")
    family = re.sub(r"^map@[1-9]\d*$", "map@K", metric)
    if family not in BUILT_IN:
        raise ValueError(f"there is no metric '{metric}'. {suggest(metric, BUILT_IN)}")
    return BUILT_IN[family]
