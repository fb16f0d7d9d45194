"""Which models a preset trains, and how it validates and blends them.

benchmarks/arena.py measures these choices.
"""

from leadline.project.presets import boosters, non_tree_models, text
from leadline.project.presets.boosters import Settings
from leadline.project.presets.budget import HUGE, LARGE, SMALL, TINY, VAST, WIDE, Budget

# Under this, a kernel cannot learn its scales, and discriminant analysis takes its place.
FEW_ROWS_PER_CLASS = 50


def choose_models(budget: Budget) -> dict[str, Settings]:
    boosts, narrow = budget.affords_boosters, budget.columns < WIDE
    non_tree = budget.affords_non_tree_models and (narrow or not budget.is_fast)
    full = not (budget.is_fast or budget.is_mostly_text)
    best, small = budget.is_best, budget.rows < LARGE
    has_lightgbm = boosts or best or not non_tree
    has_catboost = full and boosts and (narrow or best)
    embeds = budget.found.pretrained and bool(budget.prose) and budget.rows < HUGE
    few_each = not boosts and budget.rows < FEW_ROWS_PER_CLASS * budget.outputs
    deep = full and budget.generates and narrow and (small or (best and budget.rows < HUGE))
    greedy = has_lightgbm and full and not budget.in_time and (best or not deep)
    local = non_tree and full and boosts and narrow and not budget.in_time
    # From some size on, the local kernel does the plain one's work and more.
    plain = budget.rows < (SMALL if local else LARGE)
    wanted = {
        text.text: text.suits(budget),
        text.embeddings: embeds and text.suits(budget),
        boosters.lightgbm: has_lightgbm and (full or not budget.in_time),
        boosters.lightgbm_greedy: greedy,
        boosters.lightgbm_deep: deep,
        # Random split points overfit less to the past.
        boosters.lightgbm_random: has_lightgbm and (budget.in_time or (best and not deep)),
        boosters.lightgbm_on_local: local and best,
        boosters.catboost: has_catboost,
        boosters.catboost_on_splines: has_catboost and budget.boosts_from_splines,
        boosters.catboost_shallow: has_catboost and not budget.boosts_from_splines,
        boosters.xgboost: best and boosts,
        non_tree_models.splines: non_tree,
        non_tree_models.kernel: non_tree and (full or not boosts) and (best or not few_each),
        non_tree_models.kernel_plain: non_tree and full and (best or plain),
        non_tree_models.local_kernel: local,
        non_tree_models.local_kernel_on_splines: local and best,
        non_tree_models.local_kernel_generated: local and best and budget.generates,
        non_tree_models.discriminant: non_tree and few_each,
        non_tree_models.mlp: non_tree and full,
        non_tree_models.extra_trees: non_tree and full and (best or small or not boosts),
        non_tree_models.tabm: non_tree and best and budget.rows >= SMALL,
        non_tree_models.tabicl: budget.found.pretrained and non_tree_models.suits_tabicl(budget),
    }
    return {model.__name__: model(budget) for model, is_wanted in wanted.items() if is_wanted}


def choose_validation(budget: Budget) -> Settings:
    """Even numbers of folds keep two cores, or any even number, busy."""
    is_random = budget.found.validation["scheme"] in ("stratified", "plain")
    if budget.is_fast and budget.rows >= VAST and is_random:
        return {"scheme": "holdout", "share": 0.1}
    is_large = budget.rows >= LARGE or budget.round_cost > 500_000
    is_costly = {
        "fast": budget.rows >= LARGE,
        "default": budget.round_cost > 2_000_000 if budget.is_mostly_text else is_large,
        "best": False,
    }
    few = (
        budget.in_time
        or budget.rows >= HUGE
        or (budget.affords_boosters and is_costly[budget.preset])
    )
    chosen = {"folds": 4 if few else 8 if budget.is_best else 6}
    if budget.rows < (SMALL if budget.is_best else TINY) and not budget.in_time:
        chosen["repeats"] = 3
    return budget.found.validation | chosen


def choose_blend(budget: Budget) -> Settings:
    """Stacking also calibrates, but needs more rows than hill climbing, and no drift."""
    is_small = budget.rows < 5 * LARGE and not text.suits(budget)
    if budget.in_time and budget.found.data.task != "regression" and is_small:
        return {"method": "mean"}  # A few folds in time are too noisy to fit weights on.
    return {"method": "greedy" if budget.rows < TINY or budget.in_time else "stack"}
