"""All that leadline knows of a metric, in one record. Nothing else looks at a metric's name."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from leadline.config.data import TaskName

Takes = Literal["label", "probability", "ranking", "value"]
Objective = Literal["classes", "squared", "absolute", "poisson", "quantile"]

TASKS_BY_INPUT: dict[Takes, tuple[TaskName, ...]] = {
    "label": ("binary", "multiclass", "ordinal"),
    "probability": ("binary", "multiclass"),
    "ranking": ("binary", "multiclass"),
    "value": ("regression",),
}


@dataclass(frozen=True)
class Loss:
    """How models train on continuous values, so that they minimise what the metric measures."""

    objective: Objective = "squared"
    scale: Literal["log", "signed log"] | None = None
    # What each row's error is divided by: its true value, or its series' usual step.
    relative_to: Literal["truth", "series"] | None = None
    quantile: float | None = None


@dataclass(frozen=True)
class Metric:
    name: str
    formula: str  # An import path. A built-in one that takes labels is given the confusion matrix.
    aliases: str  # A pattern for its other names, in lower case and without spaces or signs.
    takes: Takes
    higher_is_better: bool
    tasks: tuple[TaskName, ...]  # Of those that fit the labels, `init` picks the first.
    loss: Loss = Loss()
    # The formula's keyword for the number after `@`, and that number.
    parameter: Literal["k", "beta", "alpha"] | None = None
    argument: float | None = None
    refuses: Literal["negative", "zero"] | None = None  # Labels that it cannot score.
    needs_weights: bool = False
    is_share: bool = False  # Whether it lies between 0 and 1.
    is_balanced: bool = False  # Whether each class counts alike, however rare.
    reads_order_only: bool = False
    tunes_thresholds: bool = False  # Otherwise the plain rule is best, and tuning adds noise.
    # Whether a blend minimises the squared error: the metric is that, or has no useful slope.
    blends_by_squares: bool = False
    # How the F-score of several binary targets is averaged, in scikit-learn's words.
    average: Literal["micro", "macro", "weighted", "samples"] | None = None
    is_risk: bool = False  # Whether a higher answer stands for a lower target.
    # The formula for rows that are ranked against each other in groups, if it is another.
    formula_for_queries: str | None = None
    reads_events: bool = False  # Whether `columns` may name the flag of uncensored rows.
    # These come from params.yaml.
    by: str | None = None
    columns: tuple[str, ...] = ()
    is_custom: bool = False

    @property
    def reads_series(self) -> bool:
        return self.loss.relative_to == "series"

    @property
    def reads_columns(self) -> bool:
        """Whether it needs more of train than the labels and their weights."""
        return bool(self.by or self.columns or self.reads_series)

    def task_for(self, classes: int) -> TaskName | None:
        """The task to assume for a target with so many different values, if it can score that."""
        if classes <= 2 and "binary" in self.tasks:
            return "binary"
        return next((task for task in self.tasks if task != "binary"), None)


def metric(name: str, formula: str, aliases: str = "", **traits: Any) -> Metric:
    path = formula if formula.startswith("sklearn.") else f"leadline.metrics.{formula}"
    traits.setdefault("tasks", TASKS_BY_INPUT[traits["takes"]])
    return Metric(name, path, aliases, **traits)


of_labels = partial(metric, takes="label", higher_is_better=True, blends_by_squares=True)
agreement = partial(of_labels, tunes_thresholds=True)
f_score = partial(agreement, is_share=True)
of_probabilities = partial(metric, takes="probability", higher_is_better=False)
of_order = partial(metric, higher_is_better=True, blends_by_squares=True)
of_scores = partial(of_order, takes="probability", reads_order_only=True)
top_k = partial(of_order, takes="ranking", parameter="k", is_share=True)
correlation = partial(of_order, takes="value")
concordance = partial(correlation, reads_order_only=True, reads_events=True, is_share=True)
error = partial(metric, takes="value", higher_is_better=False)
squared_error = partial(error, blends_by_squares=True)
log_error = partial(squared_error, loss=Loss(scale="log"), refuses="negative")
ABSOLUTE = Loss("absolute")


def averaged(average: str, formula: str, **traits: Any) -> list[Metric]:
    """F1 and F-beta under one of scikit-learn's averages. Kaggle's "mean" is over samples."""
    word = f"({average}|mean)" if average == "samples" else f"{average}(averaged?)?"
    f1, beta = (f"{word}{f}|{f}{word}" for f in ("f1?(score)?", "f(score)?beta(score)?"))
    return [
        f_score(f"f1_{average}", formula, f1, average=average, **traits),
        f_score(f"fbeta_{average}", formula, beta, average=average, parameter="beta", **traits),
    ]


# fmt: off
BUILT_IN = [
    of_labels("accuracy", "confusion.accuracy", "acc|(categorization|classification)accuracy",
              is_share=True),
    of_labels("balanced_accuracy", "confusion.balanced_accuracy", "recallmacro|macrorecall",
              is_share=True, is_balanced=True),
    f_score("f1", "confusion.f_beta", "f|fmeasure|f1binary", tasks=("binary",)),
    f_score("fbeta", "confusion.f_beta", tasks=("binary",), parameter="beta"),
    *averaged("micro", "confusion.f_micro", tunes_thresholds=False),
    *averaged("macro", "confusion.f_macro"),
    *averaged("weighted", "confusion.f_weighted"),
    *averaged("samples", "confusion.f_micro", tunes_thresholds=False),
    agreement("mcc", "confusion.mcc", "matthews(corr(elation)?(coef(ficient)?)?)?"),
    agreement("kappa", "confusion.kappa", "cohens?kappa"),
    agreement("qwk", "confusion.qwk", "quadratic(weighted)?(cohens?)?kappa|cohens?kappaquadratic",
              tasks=("binary", "ordinal", "multiclass")),

    of_scores("auc", "ordering.auc",
              "rocauc(ovr)?|aucroc|auroc|mcauc|meancolumnwise(roc)?auc"
              "|areaunder(the)?(roc|receiveroperatingcharacteristic)?curve", is_share=True),
    of_scores("gini", "ordering.gini", "(normali[sz]ed)?gini(coefficient|index)?",
              tasks=("binary", "regression")),
    of_scores("average_precision", "ordering.average_precision",
              "ap|prauc|aucpr|auprc|areaunder(the)?precisionrecallcurve", is_share=True),
    of_probabilities("logloss", "formulas.logloss",
                     "(multi(class)?|m|binary|meancolumnwise)?log(arithmic)?loss|multiclassloss"
                     "|(binary|categorical)?crossentropy"),
    of_probabilities("balanced_logloss", "formulas.balanced_logloss", "balancedlogarithmicloss",
                     is_balanced=True),
    of_probabilities("brier", "formulas.brier", "brierscoreloss|brierloss",
                     blends_by_squares=True),
    top_k("map", "ordering.map_of_labels", "meanaverageprecision(atk)?|mapk",
          formula_for_queries="leadline.metrics.ordering.map_of_query"),
    top_k("ndcg", "ordering.ndcg_of_labels", "normali[sz]eddiscountedcumulativegain",
          refuses="negative", formula_for_queries="leadline.metrics.ordering.ndcg_of_query"),

    squared_error("rmse", "formulas.rmse", "mcrmse|(meancolumnwise)?(rmse|rootmeansquared?error)"),
    squared_error("mse", "sklearn.metrics.mean_squared_error", "l2|(mean)?squared?(error)?"),
    squared_error("r2", "formulas.r2", "rsquared?|coefficientofdetermination",
                  higher_is_better=True),
    log_error("rmsle", "formulas.rmsle",
              "mcrmsle|(meancolumnwise)?rootmeansquared?log(arithmic)?error"),
    log_error("msle", "sklearn.metrics.mean_squared_log_error", "meansquared?log(arithmic)?error"),
    error("mae", "formulas.mae", "l1|mcmae|(mean)?absolute(error)?", loss=ABSOLUTE),
    error("wmae", "formulas.mae", "weighted(mae|meanabsoluteerror)",
          loss=ABSOLUTE, needs_weights=True),
    error("medae", "formulas.medae", "mdae|medianabsoluteerror",
          loss=ABSOLUTE),
    error("wape", "formulas.wape", "wmape|weighted(mean)?absolutepercent(age)?error",
          loss=ABSOLUTE),
    error("mape", "formulas.mape", "meanabsolutepercent(age)?error",
          loss=replace(ABSOLUTE, relative_to="truth"), refuses="zero"),
    error("smape", "formulas.smape", "symmetric(mape|meanabsolutepercent(age)?error)",
          loss=replace(ABSOLUTE, scale="signed log")),
    error("rmspe", "formulas.rmspe", "rootmeansquared?percent(age)?error",
          loss=Loss(relative_to="truth")),
    error("mase", "series.scaled_error", "meanabsolutescalederror",
          loss=replace(ABSOLUTE, relative_to="series")),
    squared_error("rmsse", "series.scaled_error", "rootmeansquared?scalederror",
                  loss=Loss(relative_to="series")),
    error("pinball", "sklearn.metrics.mean_pinball_loss", "(mean)?(pinball|quantile)(loss)?",
          loss=Loss("quantile"), parameter="alpha"),
    error("poisson_deviance", "sklearn.metrics.mean_poisson_deviance", "(mean)?poisson(deviance)?",
          loss=Loss("poisson"), refuses="negative"),
    correlation("pearson", "ordering.pearson",
                "(mean)?pearsons?(r|corr(elation)?(coef(ficient)?)?)?"),
    correlation("spearman", "ordering.spearman",
                "(mean(columnwise)?|mc)?spearmans?(r|rho|(rank)?corr(elation)?(coef(ficient)?)?)?",
                reads_order_only=True),
    concordance("c_index", "ordering.concordance", "(harrells?)?(c|concordance)(index)?"),
    concordance("c_index_risk", "ordering.concordance_of_risks", "concordanceindexcensored",
                is_risk=True),
]
# fmt: on
