"""The `models` and `training` sections."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from leadline.config.section import Count, Section, Seed, Share
from leadline.core.errors import suggest


class Kind(NamedTuple):
    """What can be known of a model kind without importing it."""

    learner: str
    stops_early: bool = False
    runs_on_cuda: bool = False
    takes_base: bool = False  # It can start from another model's predictions.
    is_forecaster: bool = False  # It reads each series' past, not a row's features.
    extra: str | None = None  # The optional extra that brings its libraries.

    @property
    def module(self) -> str:
        return f"leadline.models.kinds.{self.learner.partition('.')[0]}"


KINDS = {
    "group_majority": Kind("rule.GroupMajority"),
    "logistic": Kind("scikit.Logistic"),
    "linear": Kind("scikit.Linear"),
    "sgd": Kind("scikit.Sgd"),
    "naive_bayes": Kind("scikit.NaiveBayes"),
    "knn": Kind("scikit.NearestNeighbours"),
    "svc": Kind("scikit.SupportVectors"),
    "random_forest": Kind("forests.RandomForest"),
    "extra_trees": Kind("forests.ExtraTrees"),
    "splines": Kind("splines.Splines"),
    "kernel": Kind("kernel.Kernel"),
    "local_kernel": Kind("local_kernel.LocalKernel", takes_base=True),
    "discriminant": Kind("discriminant.Discriminant"),
    "text": Kind("text.Text"),
    "mlp": Kind("mlp.Mlp", stops_early=True),
    "xgboost": Kind("xgboost.XGBoost", stops_early=True, runs_on_cuda=True, takes_base=True),
    "lightgbm": Kind("lightgbm.LightGbm", stops_early=True, takes_base=True),
    "catboost": Kind("catboost.CatBoost", stops_early=True, runs_on_cuda=True, takes_base=True),
    "network": Kind("network.Network", runs_on_cuda=True, extra="torch"),
    "tabm": Kind("tabm.TabM", stops_early=True, runs_on_cuda=True, extra="torch"),
    "realmlp": Kind("realmlp.RealMlp", runs_on_cuda=True, extra="torch"),
    "tabicl": Kind("tabicl.TabIcl", runs_on_cuda=True, extra="pretrained"),
    "seasonal_naive": Kind("forecasters.SeasonalNaive", is_forecaster=True),
    "ets": Kind("forecast_smoothing.Ets", is_forecaster=True),
    "theta": Kind("forecast_smoothing.Theta", is_forecaster=True),
    "chronos": Kind("forecast_chronos.Chronos", is_forecaster=True),
    "bagging": Kind("ensembles.Bagging"),
    "voting": Kind("ensembles.Voting"),
}
IMPORTED = Kind("scikit.Imported")
Device = Literal["cpu", "cuda"]
MEMBERS_KEY = {"bagging": "estimator", "voting": "estimators"}
Predict = Literal["refit", "folds", "both"]


class Estimator(Section):
    kind: str
    params: dict[str, Any] = {}
    input: Literal["one_hot", "codes", "native", "table"] | None = None
    device: Device = "cpu"
    boost_from: "Estimator | None" = None

    @field_validator("params", mode="before")
    @classmethod
    def accept_empty_params(cls, params: Any) -> Any:
        return {} if params is None else params

    @model_validator(mode="after")
    def check_kind(self) -> Self:
        if self.kind not in KINDS and "." not in self.kind:
            raise ValueError(f"there is no kind '{self.kind}'. {suggest(self.kind, KINDS)}")
        if self.device == "cuda" and not self.traits.runs_on_cuda:
            raise ValueError(f"{self.kind} cannot run on CUDA. Remove `device`.")
        if self.input and self.kind in KINDS:
            raise ValueError(f"{self.kind} chooses its own input. Remove `input`.")
        if self.boost_from and not self.traits.takes_base:
            raise ValueError(f"{self.kind} cannot start from another model. Remove `boost_from`.")
        self.members()
        return self

    @property
    def traits(self) -> Kind:
        return KINDS.get(self.kind, IMPORTED)

    def members(self) -> list["Estimator"]:
        """The estimators that a bag or a vote is made of."""
        if (key := MEMBERS_KEY.get(self.kind)) is None:
            return []
        if not (given := self.params.get(key)):
            raise ValueError(f"{self.kind} needs params.{key}, with a `kind` and its `params`.")
        return [
            Estimator.model_validate(m) for m in (given if isinstance(given, list) else [given])
        ]

    def on_cuda(self) -> Self:
        """With `device: cuda` wherever a kind can take it and names no device of its own."""
        given = self.given()
        if self.traits.runs_on_cuda:
            given.setdefault("device", "cuda")
        if self.boost_from:
            given["boost_from"] = self.boost_from.on_cuda().given()
        if members := [member.on_cuda().given() for member in self.members()]:
            given["params"][MEMBERS_KEY[self.kind]] = members
        return self.model_validate(given)

    def walk(self) -> Iterator["Estimator"]:
        yield self
        for member in filter(None, [*self.members(), self.boost_from]):
            yield from member.walk()


class Range(Section):
    """A span to draw from: whole numbers if both ends are."""

    low: int | float
    high: int | float
    log: bool = False

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @model_validator(mode="after")
    def check_ends(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("`low` must be under `high`, and above 0 on a log scale.")
        return self


class Search(Section):
    method: Literal["grid", "random", "optuna"]
    space: dict[str, Annotated[list[Any], Field(min_length=1)] | Range] = {}
    trials: Count = 20
    folds: Count = 3

    @model_validator(mode="after")
    def check_grid(self) -> Self:
        if self.method == "grid":
            self.refuse_idle_keys(["method", "space", "folds"], "in a grid")
            if not self.space or any(isinstance(span, Range) for span in self.space.values()):
                raise ValueError("a grid needs a `space` with a list of values for each argument.")
        return self


class EarlyStopping(Section):
    share: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    patience: Count = 50
    refit: bool = False


class Model(Estimator):
    recipe: str
    search: Search | None = None
    early_stopping: EarlyStopping | None = None
    seeds: Count = 1
    predict: Predict | None = None
    log_target: bool = False
    offset: str | None = None
    unit: str | None = None
    unit_power: Annotated[float, Field(ge=0, le=4)] | None = None
    pseudo_labels: Share | None = None

    @field_validator("early_stopping", mode="before")
    @classmethod
    def accept_a_switch(cls, stopping: Any) -> Any:
        return ({} if stopping else None) if isinstance(stopping, bool) else stopping

    @model_validator(mode="after")
    def check_options(self) -> Self:
        if self.early_stopping and not self.traits.stops_early:
            raise ValueError(f"{self.kind} cannot stop early. Remove `early_stopping`.")
        if self.unit_power is not None and self.unit is None:
            raise ValueError("'unit_power' does nothing without a `unit`. Remove it.")
        for name in self.search.space if self.search else ():
            if name in self.params:
                raise ValueError(f"'{name}' is in both params and search.space. Remove one.")
        return self


class Training(Section):
    seed: Seed = 0
    predict: Predict = "refit"
    save_models: bool = True
    device: Device = "cpu"


class ComputeSettings(Section):
    workers: Count | None = None
    scheduler: str | None = None
