"""The interface of a model kind."""

import importlib
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from leadline.config.built_in_metrics import Objective
from leadline.config.models import Estimator, Range
from leadline.core.imports import import_extra
from leadline.metrics.scorer import Scorer
from leadline.models.class_weights import weights_by_code
from leadline.models.encoding import Encoder, Input
from leadline.validation.folds import Folds

Space = dict[str, list[Any] | Range]
USE_CUDA = "Remove it. To train on a GPU, write `device: cuda` beside `params`."
# What a kind trains on when it has no such loss. `Fit` then makes up the difference to a quantile.
NEAREST_OBJECTIVES: dict[Objective, Objective] = {"poisson": "squared", "quantile": "absolute"}


@dataclass(frozen=True)
class LearnerConfig:
    """What a learner is asked to do."""

    objective: Objective
    classes: int  # 0 in a regression. Labels run from 0, and every class has a training row.
    seed: int
    threads: int = 1
    quantile: float = 0.5
    seed_shift: int = 0  # Added to any seed among the params, so that a model's `seeds` differ.
    # What params may name, though a fold or a bag lacks some: the recipe's columns and the labels.
    columns: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()
    class_codes: tuple[int, ...] = ()  # Of the classes that are left, their places in class_names.

    @classmethod
    def of(cls, scorer: Scorer, seed: int = 0, threads: int = 1) -> "LearnerConfig":
        names = tuple(scorer.target.classes) if scorer.target.classifies else ()
        return cls(scorer.objective, len(names), seed, threads, scorer.quantile, class_names=names)

    @property
    def codes(self) -> tuple[int, ...]:
        return self.class_codes or tuple(range(self.classes))

    def with_classes(self, present: np.ndarray) -> "LearnerConfig":
        return replace(
            self, classes=len(present), class_codes=tuple(self.codes[i] for i in present)
        )

    @property
    def width(self) -> int:
        return self.classes if self.classes > 2 else 1


class Encoded(NamedTuple):
    x: Any
    y: np.ndarray
    weights: np.ndarray | None
    # (rows, width) log-odds of a base model to start from. It predicts without them.
    margins: np.ndarray | None = None
    folds: Folds | None = None


class Stop(NamedTuple):
    """Rows to stop early on, and how many rounds without a gain to bear."""

    held_out: Encoded
    patience: int


class Cost(NamedTuple):
    """Counted work, never measured time, so that it is the same on every machine.

    A unit is about a nanosecond on one core, within a factor of three.
    """

    fit: float
    row: float  # To predict one.

    @classmethod
    def total(cls, costs: list["Cost"], copies: int = 1) -> "Cost":
        return cls(copies * sum(c.fit for c in costs), copies * sum(c.row for c in costs))


class Learner:
    """A kind declares what it needs, and `Fit` provides it, so any kind runs on any recipe."""

    needs: Input = "flagged"
    dtype: ClassVar[type] = np.float64
    # Whether a regression's labels must be brought to mean 0 and deviation 1, or counts to mean 1.
    needs_standard_labels: bool = False
    # The argument that counts trees, rounds or epochs.
    size_argument: ClassVar[str | None] = None
    # Whether a fit can also predict exactly as a smaller one would.
    holds_smaller_fits: bool = False
    # Which of the Poisson and quantile objectives it can train on.
    extra_objectives: ClassVar[tuple[Objective, ...]] = ()
    # The rows times columns that repay a thread. Finite only if threads change no result.
    cells_per_thread: ClassVar[float] = math.inf
    # The memory of a fit, for each of its rows and encoded columns.
    bytes_per_cell: ClassVar[float] = 32
    # What a search tries when params.yaml gives it no space.
    space: ClassVar[Space] = {}
    # Arguments that leadline passes unless params.yaml does.
    defaults: ClassVar[dict[str, Any]] = {}
    # Other names for arguments.
    aliases: ClassVar[dict[str, str]] = {}

    def __init__(self, spec: Estimator, config: LearnerConfig) -> None:
        self.spec, self.config = spec, config
        self.params = self.defaults | {
            self.main_name(name): self.resolved(self.main_name(name), value)
            for name, value in spec.params.items()
            if value is not None or not is_seed(name)
        }
        self.best_size: int | None = None  # Set by a fit that stopped early.
        self.curves: dict[str, list[float]] = {}
        self.loss_name: str | None = None  # The library's name for what the curves measure.

    def main_name(self, argument: str) -> str:
        return self.aliases.get(argument, argument)

    def resolved(self, argument: str, value: Any) -> Any:
        """A value from params.yaml as this fit must take it."""
        if is_seed(argument) and isinstance(value, int):
            return value + self.config.seed_shift
        if argument == "class_weight" and isinstance(value, dict | list):
            weights = weights_by_code(value, self.config.class_names)
            return {i: weights.get(code, 1) for i, code in enumerate(self.config.codes)}
        return value

    def trains_on_objective(self) -> bool:
        """Asked only of the Poisson and quantile objectives."""
        return self.config.objective in self.extra_objectives

    def arguments(self) -> Collection[str]:
        """The names that `params` may hold."""
        return self.defaults

    def usual_arguments(self) -> Collection[str]:
        """Those to suggest for a misspelt one."""
        return self.arguments()

    @property
    def size(self) -> int:
        """The number of trees, rounds or epochs."""
        return self.params[str(self.size_argument)]

    def cost(self, rows: int, columns: int) -> Cost:
        """What the report may expect of another fit. This is a linear model's."""
        width = self.config.width
        return Cost(5e6 + rows * columns * (500 + 50 * width), columns * (15 + width / 3))

    def memory(self, rows: int, columns: int) -> float:
        """The bytes that a fit may take at its peak, within a factor of two."""
        return rows * (self.bytes_per_cell * columns + 64 * self.config.width)

    def check_device(self) -> None:
        """Raise UserError if `device: cuda` cannot be honoured."""

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        raise NotImplementedError

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        """(rows, width): probabilities, or values."""
        raise NotImplementedError

    def predict_left_out(self) -> np.ndarray | None:
        """Each training row as the others predict it, where a kind can tell without a new fit."""
        return None


def is_seed(argument: str) -> bool:
    return argument == "random_state" or argument.rpartition("_")[2] == "seed"


def make_learner(spec: Estimator, config: LearnerConfig) -> Learner:
    traits, needed_by = spec.traits, f"The model kind '{spec.kind}'"
    module = (
        import_extra(traits.module, traits.extra, needed_by)
        if traits.extra
        else importlib.import_module(traits.module)
    )
    kind = getattr(module, traits.learner.partition(".")[2])
    learner = kind(spec, config)
    if config.objective in NEAREST_OBJECTIVES and not learner.trains_on_objective():
        return kind(spec, replace(config, objective=NEAREST_OBJECTIVES[config.objective]))
    return learner


def cost_of(
    spec: Estimator, config: LearnerConfig, rows: int, columns: int, size: int | None = None
) -> Cost:
    learner = make_learner(spec, config)
    if size:
        learner.params[str(learner.size_argument)] = size
    base = [cost_of(spec.boost_from, config, rows, columns)] if spec.boost_from else []
    return Cost.total([learner.cost(rows, columns), *base])


def no_cuda(library: str) -> str:
    return (
        f"params.yaml sets device to cuda, but {library} finds no CUDA device here, or was built "
        "without CUDA. Remove `device`, or run on a machine with an NVIDIA GPU."
    )
