"""Which models a preset trains. benchmarks/quality.py measures these choices."""

from dataclasses import dataclass
from typing import Any

from leadline.survey.result import Survey

Settings = dict[str, Any]
TINY, SMALL, LARGE, HUGE = 400, 1_500, 10_000, 200_000  # Rows.
MANY_CLASSES = 20
WIDE = 400


@dataclass
class Portfolio:
    found: Survey
    metric: str
    preset: str

    def __post_init__(self) -> None:
        found = self.found
        self.rows, self.best = found.train_rows, self.preset == "best"
        self.columns = len(found.columns) + 32 * list(found.columns.values()).count("text")
        many = found.data.task == "multiclass" and found.class_count > 2
        self.outputs = found.class_count if many else 1
        # A booster's cost a round. Below `thorough`, patience and more seeds cost next to nothing.
        self.work = self.rows * self.columns * self.outputs
        self.thorough = self.rows < SMALL and self.work < 60_000
        self.in_time = found.validation["scheme"] == "time"
        most_rows = {"fast": 50_000, "default": HUGE, "best": 5 * HUGE}[self.preset]
        self.generates = self.outputs <= MANY_CLASSES and TINY <= self.rows < most_rows

    def validation(self) -> Settings:
        """Even numbers of folds keep two cores, or any even number, busy."""
        dear = {"fast": self.rows >= LARGE, "default": self.work > 500_000}
        few = self.in_time or self.rows >= HUGE or dear.get(self.preset)
        repeats = {"repeats": 3} if self.rows < TINY and not self.in_time else {}
        return self.found.validation | {"folds": 4 if few else 8 if self.best else 6} | repeats

    def blend(self) -> Settings:
        """A stack also calibrates, but needs more rows, and rows like the future's."""
        return {"method": "greedy" if self.rows < TINY or self.in_time else "stack"}

    def models(self) -> dict[str, Settings]:
        boosts = self.outputs <= MANY_CLASSES
        # Smooth models hold a dense basis for every row.
        smooths = self.rows < HUGE and self.rows * self.columns < 20_000_000
        if self.preset == "fast":
            return self.fast_models(boosts, smooths and self.columns < WIDE)
        models: dict[str, Settings] = {}
        if boosts or self.best or not smooths:
            models |= {"lightgbm": self.lightgbm(), "lightgbm_random": self.random_lightgbm()}
        if boosts and (self.best or self.columns < WIDE):
            models |= {"catboost": self.catboost(), "catboost_generated": self.generated_catboost()}
        if smooths:
            models |= {"splines": self.splines(), "kernel": self.kernel(), "mlp": self.mlp()}
        if smooths and (self.best or not boosts):
            models["extra_trees"] = self.extra_trees()
        if self.best:
            models |= {"xgboost": self.xgboost()} if boosts else {}
            models |= {"tabm": self.tabm()} if smooths else {}
        return models

    def fast_models(self, boosts: bool, smooths: bool) -> dict[str, Settings]:
        if smooths and not boosts:
            return {"splines": self.splines(), "kernel": self.kernel()}
        return {"lightgbm": self.lightgbm()} | ({"splines": self.splines()} if smooths else {})

    @property
    def richest(self) -> str:
        # The fast preset has one recipe, which generates.
        return "generated" if self.generates and self.preset != "fast" else "base"

    @property
    def pace(self) -> float:
        """A factor on learning rates: large steps where rounds are dear."""
        by_preset = {"fast": 1.5, "default": 1.0, "best": 0.6}[self.preset]
        return by_preset * (2 if self.work > 1_000_000 else 1.5 if self.work > 300_000 else 1)

    def booster(self, kind: str, recipe: str, rate: float, params: Settings) -> Settings:
        rate = round(rate * self.pace, 3)
        rounds = (300 if self.thorough else 100 if self.preset != "fast" else 60) / rate
        if self.outputs > MANY_CLASSES:
            rounds = 15 / rate
        size = "iterations" if kind == "catboost" else "n_estimators"
        patience = round((12 if self.thorough else 3) / rate / 10) * 10
        return {
            "kind": kind,
            "recipe": recipe,
            "params": {size: int(round(rounds, -2)), "learning_rate": rate} | params,
            # Only the folds stop early. The refit takes their rounds, and all of the rows.
            "early_stopping": {"patience": patience, "share": 0.15 if self.rows < SMALL else 0.1},
        } | self.seeds(kind)

    def seeds(self, kind: str) -> Settings:
        seeds = 1 + (self.thorough and kind == "lightgbm" and self.preset != "fast")
        seeds *= 2 if self.best and self.work < 100_000 else 1
        return {"seeds": seeds} if seeds > 1 else {}

    def on_logs(self, model: Settings, squared: Settings) -> Settings:
        """A long-tailed target is easier to learn as its logarithm, under the squared loss."""
        if not self.found.long_tailed or self.metric == "rmsle":
            return model
        return model | {"params": model["params"] | squared, "log_target": True}

    def lightgbm(self) -> Settings:
        params = {
            "num_leaves": 16 if self.rows < 5_000 else 31 if self.rows < HUGE else 63,
            "colsample_bytree": 0.5 if self.columns < WIDE else 0.1,
            "subsample": 0.8,
            "min_child_samples": 10 if self.rows < LARGE else 20,
            "reg_lambda": 2,
            "min_data_per_group": 20,
        } | ({} if self.columns < WIDE else {"max_bin": 63})
        model = self.booster("lightgbm", self.richest, 0.04, params)
        # Alone, it would lack the stack that undoes the logarithm's bias.
        lone = self.preset == "fast" and self.metric not in ("mae", "mape")
        return model if lone else self.on_logs(model, {"objective": "l2"})

    def random_lightgbm(self) -> Settings:
        params = {
            "extra_trees": True,
            "num_leaves": 16 if self.rows < 5_000 else 31,
            "colsample_bytree": 0.8 if self.columns < WIDE else 0.2,
            "min_child_samples": 8,
            "reg_lambda": 2,
            "min_data_per_group": 20,
        }
        return self.booster("lightgbm", "base", 0.06, params)

    def catboost(self) -> Settings:
        params = {"depth": 5 if self.rows < SMALL or self.outputs > 2 else 6}
        params |= (
            {"depth": 7, "l2_leaf_reg": 10} if self.rows >= LARGE and self.outputs == 1 else {}
        )
        params |= {"one_hot_max_size": 24, "max_ctr_complexity": 1 + self.has_large_categories}
        return self.on_logs(
            self.booster("catboost", "base", 0.06, params), {"loss_function": "RMSE"}
        )

    def generated_catboost(self) -> Settings:
        params = {"depth": 5, "rsm": 0.5, "one_hot_max_size": 64, "max_ctr_complexity": 1}
        squared = {"loss_function": "RMSE"} if self.metric == "mae" else {}
        return self.booster("catboost", self.richest, 0.08, params | squared)

    @property
    def has_large_categories(self) -> bool:
        """Crosses of categories are costly, and pay where those have many values."""
        return sum(levels > 100 for levels in self.found.levels.values()) > (0 if self.best else 2)

    def xgboost(self) -> Settings:
        params = {"max_depth": 6, "subsample": 0.8, "colsample_bynode": 0.4, "reg_lambda": 3}
        return self.booster("xgboost", "base", 0.05, params)

    def extra_trees(self) -> Settings:
        params = {
            "n_estimators": 200,
            "max_features": 0.5 if self.columns < 50 else "sqrt",
            # Bounds the size of the saved trees.
            "min_samples_leaf": max(self.rows * self.outputs // 10_000, 1)
            if self.rows > SMALL
            else 1,
        }
        return {"kind": "extra_trees", "recipe": self.richest, "params": params}

    def splines(self) -> Settings:
        return {"kind": "splines", "recipe": "base"}

    def kernel(self) -> Settings:
        model = {"kind": "kernel", "recipe": self.richest} | self.averaged("both")
        return model | ({"params": {"centres": 2000, "steps": 50}} if self.best else {})

    def mlp(self) -> Settings:
        small, large = self.rows < SMALL, self.rows >= LARGE
        params = {
            "epochs": 300 if small else 30 if large else 100,
            "pieces": 12 if self.columns < 100 else 3,
            "alpha": 0.05 if small or large else 0.3,
            "batch_size": 64 if small else 256 if large else 128,
        }
        patience = 30 if self.thorough else 5 if large else 10
        return {
            "kind": "mlp",
            "recipe": "base" if small else self.richest,
            "params": params,
            "early_stopping": {"patience": patience, "share": 0.15 if small else 0.1},
            "seeds": (3 if self.thorough else 1) * (1 + self.best),
        } | self.averaged("folds")

    def tabm(self) -> Settings:
        small, large = self.rows < SMALL, self.rows >= LARGE
        params = {
            "epochs": 150 if small else 12 if large else 40,
            "pieces": 16 if self.columns < 100 else 3,
        }
        return {
            "kind": "tabm",
            "recipe": self.richest,
            "params": params | {"batch_size": 64 if small else 256 if large else 128},
            "early_stopping": {"patience": 15 if small else 5},
        } | self.averaged("folds")

    def averaged(self, predict: str) -> Settings:
        """Averaging steadies a noisy learner, but folds in time lack the latest rows."""
        return {} if self.in_time else {"predict": predict}
