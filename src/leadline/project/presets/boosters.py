"""The presets' gradient boosters."""

from typing import Any

from leadline.project.presets.budget import HUGE, LARGE, SMALL, WIDE, Budget

Settings = dict[str, Any]


def booster(
    budget: Budget, kind: str, recipe: str, rate: float, params: Settings, length: int = 1
) -> Settings:
    """Rounds and patience are inversely proportional to the learning rate."""
    rate = round(rate * budget.learning_rate_factor, 3)
    total_rate = 300 if budget.is_cheap else 60 if budget.is_fast else 100 * length
    rounds = int(round((total_rate if budget.affords_boosters else 15) / rate, -2))
    patience = int(round((12 if budget.is_cheap else 3) / rate, -1))
    size = "iterations" if kind == "catboost" else "n_estimators"
    seeds = 2 if budget.is_cheap and kind == "lightgbm" and not budget.is_fast else 1
    seeds *= 2 if budget.is_best and budget.rows >= SMALL and budget.round_cost < 300_000 else 1
    return {
        "kind": kind,
        "recipe": recipe,
        "params": {size: rounds, "learning_rate": rate} | params,
        "early_stopping": budget.stopping(patience),
    } | ({"seeds": seeds} if seeds > 1 else {})


def on_logs(budget: Budget, model: Settings, squared_loss: Settings) -> Settings:
    """A long-tailed target is easier to learn as its logarithm, under the squared loss."""
    # That is biased low under a squared error, and the fast preset has no other booster.
    loss = budget.loss
    suits = loss.objective == "absolute" or (loss.objective == "squared" and not budget.is_fast)
    if not (budget.found.long_tailed and suits) or loss.scale or loss.relative_to == "series":
        return model
    return model | {"params": model["params"] | squared_loss, "log_target": True}


def lightgbm(budget: Budget) -> Settings:
    params: Settings = {
        "num_leaves": 16 if budget.rows < 5_000 else 31 if budget.rows < HUGE else 63,
        "colsample_bytree": 0.5,
        "subsample": 0.8,
        "min_child_samples": budget.by_rows(10, 10, 20),
        "reg_lambda": 2,
        "min_data_per_group": 20,
    }
    if budget.columns >= WIDE:
        params |= {"colsample_bytree": 0.1, "max_bin": 63}
    model = booster(budget, "lightgbm", budget.richest_recipe, 0.04, params)
    return on_logs(budget, model, {"objective": "l2"})


def lightgbm_greedy(budget: Budget) -> Settings:
    """Hardly regularised, for tables with much to learn and little noise."""
    params = {
        "num_leaves": 16 if budget.rows < 5_000 else 31 if budget.rows < HUGE else 127,
        "colsample_bytree": 0.7 if budget.columns < WIDE else 0.2,
        "min_child_samples": 10,
        "min_data_per_group": 20,
    }
    return booster(budget, "lightgbm", "base", 0.04, params, length=3)


def lightgbm_random(budget: Budget) -> Settings:
    params = {
        "extra_trees": True,
        "num_leaves": 16 if budget.rows < 5_000 else 31,
        "colsample_bytree": 0.8 if budget.columns < WIDE else 0.2,
        "min_child_samples": 8,
        "reg_lambda": 2,
        "min_data_per_group": 20,
    }
    return booster(budget, "lightgbm", "base", 0.06, params)


def lightgbm_deep(budget: Budget) -> Settings:
    """Random split points let it grow far deeper, and so find interactions of many columns."""
    model = lightgbm_random(budget)
    model["params"] |= {
        "num_leaves": 128,
        "colsample_bytree": 0.5,
        "min_child_samples": 3,
        "reg_lambda": 0.5,
        "max_cat_to_onehot": 32,
    }
    model.pop("seeds", None)  # Its trees are many and random enough.
    return model


def lightgbm_on_local(budget: Budget) -> Settings:
    """A second layer: it learns where the neighbours' predictions go wrong."""
    base = {"kind": "local_kernel", "params": {"steps": 100}, "boost_from": {"kind": "splines"}}
    return lightgbm(budget) | {"boost_from": base}


def catboost(budget: Budget) -> Settings:
    params: Settings = {"depth": 5 if budget.rows < SMALL or budget.outputs > 1 else 6}
    if budget.rows >= LARGE and budget.outputs == 1:
        params = {"depth": 7, "l2_leaf_reg": 10}
    # Crosses of categories are costly, and pay where those have many values.
    crosses = budget.is_best and budget.high_cardinality_columns
    params |= {"one_hot_max_size": 24, "max_ctr_complexity": 2 if crosses else 1}
    if not (budget.is_best or budget.in_time):
        # This takes a third of the time, and a blend does as well with it.
        params |= {"rsm": 0.4, "border_count": 64, "leaf_estimation_iterations": 2}
    model = booster(budget, "catboost", "base", 0.06, params)
    return on_logs(budget, model, {"loss_function": "RMSE"})


def catboost_on_splines(budget: Budget) -> Settings:
    """The splines fit the smooth trends, which trees can only approximate in steps."""
    return catboost(budget) | {"boost_from": {"kind": "splines"}}


def catboost_shallow(budget: Budget) -> Settings:
    params: Settings = {"depth": 5, "rsm": 0.5, "one_hot_max_size": 64, "max_ctr_complexity": 1}
    if budget.loss.objective == "absolute" and not budget.loss.relative_to:
        params["loss_function"] = "RMSE"
    return booster(budget, "catboost", budget.richest_recipe, 0.08, params)


def xgboost(budget: Budget) -> Settings:
    params = {"max_depth": 6, "subsample": 0.8, "colsample_bynode": 0.4, "reg_lambda": 3}
    return booster(budget, "xgboost", "base", 0.05, params)
