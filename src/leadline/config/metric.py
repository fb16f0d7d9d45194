"""The `metric` setting: a built-in metric under any of its names, or the user's function."""

import difflib
import math
import re
from dataclasses import replace
from typing import Any, Literal

from leadline.config.built_in_metrics import BUILT_IN, TASKS_BY_INPUT, Metric
from leadline.config.section import Section
from leadline.core.names import Names, as_list

NUMBERED = r"(.+?)(?:[-_ ]at)?[-_ @{(:=]*([\d.]+|(?<=[@{])k)[})]?(?:[-_ ]?score)?"
EXAMPLES = {"k": 3, "beta": 2, "alpha": 0.9}


class MetricSpec(Section):
    """The setting's long form. `use` is a built-in metric, or an import path beside `takes`."""

    use: str
    takes: Literal["label", "probability", "value"] | None = None
    higher_is_better: bool | None = None
    loss: str | None = None
    by: str | None = None
    columns: Names | None = None


MetricSetting = str | MetricSpec


def metric_of(setting: MetricSetting | dict[str, Any]) -> Metric:
    """Raises ValueError, with a sentence that says what to write instead."""
    if isinstance(setting, str):
        return built_in(setting)
    spec = MetricSpec(**setting) if isinstance(setting, dict) else setting
    is_custom = is_import_path(spec.use) and (spec.takes or not find(spec.use))
    metric = custom(spec) if is_custom else built_in(spec.use)
    if not is_custom:
        spec.refuse_idle_keys(["use", "by", "columns"], f"for the built-in {metric.name}")
        if len(as_list(spec.columns)) > (1 if metric.reads_events else 0):
            allowed = "one column, the flag of events" if metric.reads_events else "no columns"
            raise ValueError(f"{metric.name} reads {allowed}. Correct or remove `columns`.")
    if spec.by and metric.reads_series:
        raise ValueError(f"{metric.name} is always a mean over the series. Remove `by`.")
    if spec.by and metric.formula_for_queries:
        metric = replace(
            metric,
            formula=metric.formula_for_queries,
            takes="probability",
            tasks=("binary", "regression"),
            reads_order_only=True,
        )
    return replace(metric, by=spec.by, columns=tuple(as_list(spec.columns)))


def is_import_path(name: str) -> bool:
    return "." in name and all(part.isidentifier() for part in name.split("."))


def find(name: str) -> Metric | None:
    """The built-in metric that has this name in leadline, in scikit-learn or on Kaggle."""
    name = re.sub(r"^(sklearn\.metrics\.|scipy\.stats\.|neg_)", "", name.lower())
    bare = re.sub(r"[^a-z0-9.]", "", name.replace("²", "2"))
    for metric in BUILT_IN:
        if re.fullmatch(f"({metric.name.replace('_', '')}|{metric.aliases or '-'})(score)?", bare):
            return metric
    return None


def split_number(name: str) -> tuple[str, str]:
    """map@3, ndcg_at_10 and f2_macro hold a number, but f1 and r2 do not."""
    if not find(name) and (found := re.fullmatch(r"(?i)(.*\b|.*_)f([\d.]+)(\D*)", name)):
        return f"{found[1]}fbeta{found[3]}", found[2]
    found = re.fullmatch(NUMBERED, name.lower())
    if not found or (find(name) and "@" not in name):
        return name, ""
    return found[1], found[2]


def advice_on(unknown: str) -> str:
    """Only a slip of the finger gets a guess: a metric with a like name is another metric."""
    names = [f"{each.name}@K" if each.parameter == "k" else each.name for each in BUILT_IN]
    # A letter more may be a word more, as in wrmse.
    slips = [name for name in names if name not in unknown.lower()]
    if nearest := difflib.get_close_matches(unknown.lower(), slips, n=1, cutoff=0.85):
        return f"Did you mean '{nearest[0]}'?"
    return (
        f"Choose from: {', '.join(names)}. For any other, give a function's import path, such as "
        "sklearn.metrics.recall_score."
    )


def built_in(name: str) -> Metric:
    family, number = split_number(name)
    if (metric := find(family)) is None:
        if is_import_path(name):
            return custom(MetricSpec(use=name))
        raise ValueError(f"there is no metric '{name}'. {advice_on(name)}")
    if metric.parameter is None and number:
        raise ValueError(f"{metric.name} takes no number. Remove '@{number}'.")
    if metric.parameter is None or (metric.parameter == "alpha" and not number):
        return metric
    if metric.name == "ndcg" and not number:
        return replace(metric, argument=math.inf)  # As scikit-learn's, it counts every place.
    argument = float(number) if re.fullmatch(r"\d*\.?\d+", number) else math.nan
    fits = {"k": argument.is_integer(), "beta": True, "alpha": argument < 1}[metric.parameter]
    if not (argument > 0 and fits):
        wanted = {"k": "in place of K", "beta": "for beta", "alpha": "between 0 and 1"}
        raise ValueError(
            f"put a number {wanted[metric.parameter]}, as in "
            f"{metric.name}@{EXAMPLES[metric.parameter]}."
        )
    loss = replace(metric.loss, quantile=argument if metric.parameter == "alpha" else None)
    return replace(metric, name=f"{metric.name}@{argument:g}", argument=argument, loss=loss)


def custom(spec: MetricSpec) -> Metric:
    if spec.takes is None or spec.higher_is_better is None:
        raise ValueError(
            f"say what {spec.use} takes (label, probability or value) and which way is better, as "
            f"in {{use: {spec.use}, takes: probability, higher_is_better: true}}."
        )
    tasks, labels = TASKS_BY_INPUT[spec.takes], spec.takes == "label"
    metric = Metric(spec.use, spec.use, "", spec.takes, spec.higher_is_better, tasks)
    metric = replace(metric, is_custom=True, tunes_thresholds=labels, blends_by_squares=labels)
    if spec.takes != "value":
        if spec.loss and built_in(spec.loss).name != "logloss":
            raise ValueError("classes are always trained on the log loss. Remove `loss`.")
        return metric
    if not spec.loss or (nearest := built_in(spec.loss)).takes != "value" or nearest.reads_series:
        raise ValueError(
            f"models cannot train on {spec.use} itself. Name the built-in metric that is most "
            "like it: add `loss: rmse` for a squared error, or mae, rmsle, mape, pinball@0.9 or "
            "poisson_deviance."
        )
    return replace(metric, loss=nearest.loss, refuses=nearest.refuses)
