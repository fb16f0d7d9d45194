"""What a preset changes when test lies in the future."""

from typing import Any

from leadline.config.metric import metric_of
from leadline.core.names import as_list
from leadline.project.presets import forecast_steps
from leadline.project.presets.boosters import Settings
from leadline.project.presets.budget import HUGE, LARGE, VAST, Budget
from leadline.project.presets.features import Commented
from leadline.project.presets.forecast_steps import MAX_ZEROS
from leadline.project.presets.recipes import DraftRecipe
from leadline.project.survey.panel import Panel

Recipes = dict[str, DraftRecipe]
# Lags say all that these would of a series, and fresher.
REPLACED_STEPS = {"count", "target_encode", "drop"}
# Past these, ETS and Theta are slow and lose to the global models.
MAX_SMOOTHED_SEASON, MAX_SMOOTHED_SERIES = 12, 6_000
# A small panel may follow its other columns more than its own past, so plain models join in.
MAX_ROWS_FOR_PLAIN_MODELS, MAX_PLAIN_MODELS = 20_000, 4


def look_ahead(budget: Budget, panel: Panel, content: dict[str, Any], recipes: Recipes) -> Recipes:
    """Adapt params.yaml's `content` to the panel, and return its new recipes."""
    content["validation"]["folds"] = count_folds(budget, panel)
    if panel.is_regular and budget.found.data.task == "regression":
        recipes, models = forecasters(budget, panel, recipes, content["models"])
        content["models"] = models
        content["blend"] = {"method": "greedy"} | ({"by_series": True} if panel.keys else {})
        if panel.zeros > MAX_ZEROS:
            # It repeats chance sales, and the first fold's blend could not yet know that.
            content["blend"]["without"] = ["seasonal_naive"]
        # A few origins are too little to pick one model by.
        content["submit"] = content.pop("submit") | {"model": "blend"}
    elif panel.keys:
        steps = recipes["base"].steps
        at = next((i for i, (step, _) in enumerate(steps) if "drop" in step), len(steps))
        steps[at:at] = forecast_steps.past_labels(panel)
    content["recipes"] = {name: recipe.given() for name, recipe in recipes.items()}
    return recipes


def count_folds(budget: Budget, panel: Panel) -> int:
    """As many replays of test as leave the first of them half of train."""
    settings = panel.settings
    fitting = int((panel.median_age - settings["gap"] / 2) / settings["horizon"] + 0.25)
    if budget.rows >= 5 * HUGE:
        affordable = 1 if budget.is_fast else 2
    elif budget.rows < LARGE:
        affordable = 4 if budget.is_fast else 6
    else:
        affordable = {"fast": 2, "default": 3, "best": 5}[budget.preset]
    return max(min(fitting, affordable), 1)


def forecasters(
    budget: Budget, panel: Panel, plain: Recipes, plain_models: dict[str, Settings]
) -> tuple[Recipes, dict[str, Settings]]:
    found, base, season = budget.found, plain["base"], panel.seasons[:1]
    recipes = {base.extends: plain[base.extends]} if base.extends else {}
    models = {"seasonal_naive": per_series("seasonal_naive", season)}
    keys = {*panel.keys, found.validation["column"], *as_list(found.data.id)}
    if set(found.columns) - keys and budget.rows < MAX_ROWS_FOR_PLAIN_MODELS:
        recipes["base"] = base
        on_base = [(n, model) for n, model in plain_models.items() if model["recipe"] == "base"]
        models |= dict(on_base[:MAX_PLAIN_MODELS])

    log = {"log": True} if metric_of(budget.metric).loss.scale else {}
    steps = [(step, comment) for step, comment in base.steps if not REPLACED_STEPS & set(step)]
    steps += forecast_steps.history_steps(panel, log, budget.is_fast and budget.rows >= VAST)
    steps += forecast_steps.dropping_step(found, panel)
    recipes["history"] = DraftRecipe(steps, base.extends)
    offsets = list(forecast_steps.offsets(panel).items())[: 1 if budget.is_fast else None]
    for name, to in offsets:
        comment = "Every series on one scale, as distances from this simple forecast."
        recipes[name] = DraftRecipe([({"relative": {"to": to} | log}, comment)], "history")
        models[f"lightgbm_{name}"] = lightgbm(budget, name) | on_one_scale(budget)
    if not budget.is_fast and budget.rows < 2 * HUGE:
        splines = {"kind": "splines", "recipe": offsets[0][0], "params": {"pieces": 4}}
        models[f"splines_{offsets[0][0]}"] = splines | on_one_scale(budget)

    is_smooth = max(season, default=1) <= MAX_SMOOTHED_SEASON and panel.zeros <= MAX_ZEROS
    if is_smooth and not budget.is_fast and panel.series_count <= MAX_SMOOTHED_SERIES:
        models |= {kind: per_series(kind, season) for kind in ("ets", "theta")}
    if found.pretrained:
        models["chronos"] = per_series("chronos", [])
    numbering: Commented = [({"timeline": {}}, "For the models that take one series at a time.")]
    recipes["series"] = DraftRecipe([*numbering, ({"select": ["series_number", "period"]}, "")])
    return recipes, models


def lightgbm(budget: Budget, recipe: str) -> Settings:
    """It does not stop early: that would hold out the latest rows, which matter most."""
    rounds = {"fast": 120, "default": 300, "best": 900}[budget.preset]
    params = {
        "n_estimators": rounds,
        "learning_rate": round(18 / rounds, 2),
        "num_leaves": 8 if budget.rows < 3_000 else 31 if budget.rows < 5 * HUGE else 63,
        "min_child_samples": 40,
        "colsample_bytree": 0.5,
        "max_bin": 63,
    }
    return {"kind": "lightgbm", "recipe": recipe, "params": params}


def on_one_scale(budget: Budget) -> Settings:
    settings: Settings = {"offset": "{target}_offset", "unit": "{target}_unit"}
    loss = metric_of(budget.metric).loss
    if loss.scale or loss.relative_to:
        return settings
    # Under a plain error, the largest series would otherwise be all that a model learns.
    return settings | {"unit_power": 1 if loss.objective == "squared" else 0}


def per_series(kind: str, seasons: list[int]) -> Settings:
    params = {"params": {"season": seasons[0]}} if seasons else {}
    return {"kind": kind, "recipe": "series"} | params
