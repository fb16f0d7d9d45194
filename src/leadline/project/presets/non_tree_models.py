"""The presets' non-tree models. Their errors differ from boosters', which helps a blend."""

from leadline.project.presets.boosters import Settings
from leadline.project.presets.budget import LARGE, SMALL, Budget


def averaged(budget: Budget, predict: str) -> Settings:
    """Averaging the folds' models lowers their variance, but folds in time lack the latest rows."""
    return {} if budget.in_time else {"predict": predict}


def splines(budget: Budget) -> Settings:
    return {"kind": "splines", "recipe": "base"}


def kernel(budget: Budget) -> Settings:
    model = {"kind": "kernel", "recipe": budget.richest_recipe} | averaged(budget, "both")
    return model | ({"params": {"centres": 2000}} if budget.is_best else {})


def kernel_plain(budget: Budget) -> Settings:
    params = {"pieces": 1, "directions": 0, "steps": 40}
    return {"kind": "kernel", "recipe": "base", "params": params} | averaged(budget, "both")


def local_kernel(budget: Budget) -> Settings:
    model = {"kind": "local_kernel", "recipe": "base"}
    thorough = {"neighbours": 64, "steps": 150, "learning_rate": 0.15}
    return model | ({"params": thorough} if budget.is_best else {})


def local_kernel_on_splines(budget: Budget) -> Settings:
    """With the trends removed, rows need only be near in what the trends miss."""
    return local_kernel(budget) | {"boost_from": {"kind": "splines"}}


def local_kernel_generated(budget: Budget) -> Settings:
    return local_kernel(budget) | {"recipe": "generated"}


def discriminant(budget: Budget) -> Settings:
    return {"kind": "discriminant", "recipe": "base"}


def mlp(budget: Budget) -> Settings:
    return {
        "kind": "mlp",
        "recipe": "base" if budget.rows < SMALL else budget.richest_recipe,
        "params": {
            "epochs": budget.by_rows(300, 100, 30),
            "pieces": 12 if budget.columns < 100 else 3,
            "alpha": budget.by_rows(0.05, 0.3, 0.05),
            "batch_size": budget.by_rows(64, 128, 256),
        },
        "early_stopping": budget.stopping(30 if budget.is_cheap else budget.by_rows(10, 10, 5)),
        "seeds": 3 if budget.is_cheap else 2 if budget.is_best else 1,
    } | averaged(budget, "folds")


def tabm(budget: Budget) -> Settings:
    return {
        "kind": "tabm",
        "recipe": budget.richest_recipe,
        "params": {
            "epochs": 40 if budget.rows < LARGE else 16,
            "pieces": 16 if budget.columns < 100 else 3,
        },
        "early_stopping": budget.stopping(5),
    } | averaged(budget, "folds")


def suits_tabicl(budget: Budget) -> bool:
    """It was pretrained on tables of these sizes, and is slow on larger ones without a GPU."""
    is_plain = not (budget.in_time or budget.prose)
    return is_plain and 300 <= budget.rows < LARGE and budget.columns <= 100


def tabicl(budget: Budget) -> Settings:
    params = {"n_estimators": 8 if budget.is_best else 2}
    return {"kind": "tabicl", "recipe": "base", "params": params}


def extra_trees(budget: Budget) -> Settings:
    # Larger leaves bound the size of the saved trees.
    leaf = max(budget.rows * budget.outputs // 10_000, 2 if budget.affords_boosters else 1)
    params = {
        "n_estimators": 150,
        "max_features": 0.4 if budget.columns < 100 else "sqrt",
        "min_samples_leaf": leaf,
    }
    return {"kind": "extra_trees", "recipe": "base", "params": params}
