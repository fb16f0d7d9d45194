"""What a preset adds when test lies in the future: each series' history, and forecasters."""

from typing import Any

from leadline.config.metric import metric_of
from leadline.config.recipes import StepSpec
from leadline.core.names import as_list
from leadline.project.presets.boosters import Settings
from leadline.project.presets.budget import HUGE, LARGE, Budget
from leadline.project.survey.panel import Panel

Commented = list[tuple[StepSpec, str]]
# Lags say all that these would of a series, and fresher.
REPLACED_STEPS = ("count", "target_encode", "drop")
# ETS and Theta fit a season only up to this length, and suit no series that is mostly zeros.
MAX_SMOOTHED_SEASON, MAX_ZEROS = 12, 0.3
MAX_SMOOTHED_SERIES = 6_000
# Few series, with other columns beside them, may follow those columns more than their own past.
MAX_ROWS_FOR_PLAIN_MODELS = 20_000


def look_ahead(budget: Budget, content: dict[str, Any], steps: Commented) -> Commented:
    """Adapt params.yaml's `content` to the panel. Returns the base recipe's steps."""
    panel = budget.found.panel
    assert panel
    content["validation"]["folds"] = count_folds(budget, panel)
    if panel.is_regular and budget.found.data.task == "regression":
        return forecast(budget, panel, content, steps)
    if "series" in panel.settings:
        at = next((i for i, (step, _) in enumerate(steps) if "drop" in step), len(steps))
        steps = [*steps[:at], *past_outcomes(panel), *steps[at:]]
        content["recipes"]["base"]["steps"] = [step for step, _ in steps]
    return steps


def count_folds(budget: Budget, panel: Panel) -> int:
    """As many replays of test as leave the first of them half of train."""
    settings = panel.settings
    fitting = int((panel.length - settings["gap"]) / 2 / settings["horizon"] + 0.25)
    if budget.rows >= 5 * HUGE:
        affordable = 1 if budget.is_fast else 2
    elif budget.rows < LARGE:
        affordable = 4 if budget.is_fast else 6
    else:
        affordable = {"fast": 2, "default": 3, "best": 5}[budget.preset]
    return max(min(fitting, affordable), 1)


def past_outcomes(panel: Panel) -> Commented:
    series = " and ".join(as_list(panel.settings["series"]))
    return [
        ({"lags": {"lags": [1, 2]}}, f"The earlier outcomes of each {series}, as far as known."),
        ({"rolling": {"windows": [5, 20, "all"]}}, ""),
        ({"rolling": {"windows": ["all"], "statistics": ["count"]}}, ""),
    ]


def forecast(budget: Budget, panel: Panel, content: dict[str, Any], steps: Commented) -> Commented:
    found, seasons = budget.found, panel.settings.get("seasons", [])
    log = {"log": True} if metric_of(budget.metric).loss.scale else {}
    keys, time = as_list(panel.settings.get("series")), found.validation["column"]
    covariates = set(found.columns) - {*keys, time, *as_list(found.data.id)}
    recipes: dict[str, Any] = {}
    models = {"seasonal_naive": per_series("seasonal_naive", seasons[:1])}
    if covariates and budget.rows < MAX_ROWS_FOR_PLAIN_MODELS:
        plain = [name for name, model in content["models"].items() if model["recipe"] == "base"]
        models |= {name: content["models"][name] | {"recipe": "plain"} for name in plain[:4]}
        recipes["plain"] = {"steps": [step for step, _ in steps]}

    steps = [(step, note) for step, note in steps if not set(step) & set(REPLACED_STEPS)]
    steps += history_steps(budget, panel, log)
    # Trees cannot follow a date beyond train's, and a series' name adds little to its past.
    unwanted = [time, f"{time}_year"] if found.columns[time] == "date" else [time]
    unwanted += [key for key in keys if len(keys) == 1 and panel.series_count > 50]
    unwanted += [n for n in as_list(found.data.id) if n in found.columns and n not in keys]
    steps.append(({"drop": list(dict.fromkeys(unwanted))}, "These would not carry over to test."))
    recipes["base"] = {"steps": [step for step, _ in steps]}

    last = f"_season{seasons[0]}" if seasons else ""
    offsets = {"from_smoothed": [f"smooth2{last}", "smooth1"]}
    if not budget.is_fast:
        offsets["from_latest"] = list(dict.fromkeys([f"lag1{last}", "lag1"]))
    if panel.zeros > MAX_ZEROS:
        offsets["from_smoothed"] = [f"mean{2 * max([*seasons[:1], 6])}"]
    for name, to in offsets.items():
        recipes[name] = {"extends": "base", "steps": [{"relative": {"to": to} | log}]}
    models |= global_models(budget, list(offsets))

    season = seasons[0] if seasons else 1
    smooths = season <= MAX_SMOOTHED_SEASON and panel.zeros <= MAX_ZEROS
    if smooths and not budget.is_fast and panel.series_count <= MAX_SMOOTHED_SERIES:
        models |= {kind: per_series(kind, seasons[:1]) for kind in ("ets", "theta")}
    if found.pretrained:
        models["chronos"] = per_series("chronos", [])
    recipes["series"] = {"steps": [{"timeline": {}}], "columns": ["series_number", "period"]}
    blend = {"method": "greedy"} | ({"by_series": True} if keys else {})
    ending = {"blend": blend, "submit": content.pop("submit") | {"model": "blend"}}
    content.pop("blend", None)
    content |= {"recipes": recipes, "models": models} | ending
    return steps


def history_steps(budget: Budget, panel: Panel, log: Settings) -> Commented:
    seasons = panel.settings.get("seasons", [])
    cycle = max([*seasons[:1], 6])
    spread = {"windows": [cycle], "statistics": ["median", "min", "max", "std"]}
    steps: Commented = [
        ({"calendar": {}}, "How far ahead the row lies, and its place in the season."),
        (
            {"lags": {"lags": [1, 2, 3, 4, 6]} | log},
            "Lag 1 is the latest value that the row can know, however far back that is.",
        ),
        ({"rolling": {"windows": [3, cycle, 2 * cycle, 4 * cycle, "all"]} | log}, ""),
        ({"rolling": spread | log}, ""),
        ({"smooth": {"halflives": [1, 4] if seasons else [1, 2, 4]} | log}, "Smoothing and trend."),
    ]
    for season in seasons:
        same = {"season": season} | log
        steps += [
            ({"lags": {"lags": [1, 2, 3]} | same}, f"The same place in a season of {season}."),
            ({"rolling": {"windows": [5], "statistics": ["median"]} | same}, ""),
            ({"smooth": {"halflives": [0.5, 2, 6]} | same}, ""),
        ]
    if panel.zeros > 0.05:
        steps.append(({"time_since": {}}, "The periods since the last value above zero."))
    return steps


def global_models(budget: Budget, recipes: list[str]) -> dict[str, Settings]:
    """Each learns all series at once, as a correction to a simple forecast."""
    loss = metric_of(budget.metric).loss
    rounds = {"fast": 120, "default": 300, "best": 900}[budget.preset]
    params = {
        "n_estimators": rounds,
        "learning_rate": round(18 / rounds, 2),
        "num_leaves": 8 if budget.rows < 3_000 else 31 if budget.rows < 5 * HUGE else 63,
        "min_child_samples": 40,
        "colsample_bytree": 0.5,
        "max_bin": 63,
    }
    scaled: Settings = {"offset": "{target}_offset", "unit": "{target}_unit"}
    # Under a plain error, the largest series would otherwise be all that a model learns.
    power = 1 if loss.objective == "squared" else 0
    is_scale_free = loss.scale or loss.relative_to or metric_of(budget.metric).reads_series
    even = {} if is_scale_free else {"unit_power": power}
    models = {"lightgbm": {"kind": "lightgbm", "recipe": recipes[0], "params": params}}
    for recipe in recipes[1:]:
        models["lightgbm_latest"] = {"kind": "lightgbm", "recipe": recipe, "params": dict(params)}
    if not budget.is_fast and budget.rows < 2 * HUGE:
        models["splines"] = {"kind": "splines", "recipe": recipes[0], "params": {"pieces": 4}}
    return {name: model | scaled | even for name, model in models.items()}


def per_series(kind: str, seasons: list[int]) -> Settings:
    params = {"params": {"season": seasons[0]}} if seasons else {}
    return {"kind": kind, "recipe": "series"} | params
