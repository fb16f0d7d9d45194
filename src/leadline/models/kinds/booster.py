"""What XGBoost, LightGBM and CatBoost share: reading arguments as people paste them."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from leadline.config.models import Estimator
from leadline.core.errors import UserError
from leadline.core.names import find_column
from leadline.models.encoding import Encoder
from leadline.models.learner import Cost, Encoded, Learner, LearnerConfig, Stop

# Accepted and dropped: leadline decides these itself, and they change no prediction.
IDLE_ARGUMENTS = {"importance_type", "num_class", "silent", "verbose", "verbose_eval"}
# A share of the labels' usual deviation. With less, trees take many rounds to leave a tied value.
JITTER = 0.005


@dataclass(frozen=True)
class Objectives:
    """A library's names for its objectives. The last four are patterns for a user's own."""

    argument: str
    # By leadline's objective, with "binary" and "multiclass" for classes.
    usual: dict[str, str]
    log_loss: str  # In any guise, and for any number of classes.
    regression: str
    binary: str = ""
    multiclass: str = ""


class Booster(Learner):
    needs = "native"
    dtype = np.float32
    objectives: ClassVar[Objectives]

    def __init__(self, spec: Estimator, config: LearnerConfig) -> None:
        super().__init__(spec, config)
        # As in the libraries' own `get_params`, null asks for the default.
        self.params = self.defaults | {k: v for k, v in self.params.items() if v is not None}

    def cost(self, rows: int, columns: int) -> Cost:
        trees = self.size * self.config.width
        return Cost(trees * (80_000 + 20_000 * columns + 10 * rows * columns), trees * 40)

    def own_arguments(self) -> set[str]:
        return IDLE_ARGUMENTS | ({"class_weight"} if self.config.classes else set())

    def trains_on_objective(self) -> bool:
        own = self.params.get(self.objectives.argument)
        if self.config.objective == "poisson":
            return not self.spec.boost_from  # What the base misses may be negative.
        return "quantile" in str(own).lower() if own else not self.is_monotone

    @property
    def is_monotone(self) -> bool:
        return bool(self.params.get("monotone_constraints"))

    def objective(self) -> str:
        """The user's if it gives what the task needs, and otherwise the one for the metric."""
        names, classes = self.objectives, self.config.classes
        task = {0: "regression", 2: "binary"}.get(classes, "multiclass")
        own = str(self.params.get(names.argument) or "")
        if classes and (not own or re.fullmatch(names.log_loss, own)):
            return names.usual[task]
        if not own:
            # Under the absolute loss, leaves are fitted again with no regard for constraints.
            unfit = self.is_monotone and self.config.objective == "absolute"
            return names.usual["squared" if unfit else self.config.objective]
        if re.fullmatch(getattr(names, task), own):
            return own
        if classes == 2 and re.fullmatch(names.multiclass, own):
            return names.usual[task]  # One against the rest, as when a fold lacks a third class.
        wanted = f"the probabilities of {classes} classes" if classes else "the target's values"
        raise UserError(
            f"params.{names.argument} is '{own}', under which {self.spec.kind} does not predict "
            f"{wanted}. Remove it, and leadline picks the objective that suits the metric."
        )

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        own = self.own_arguments()
        params = {k: v for k, v in self.params.items() if k not in own}
        params[self.objectives.argument] = self.objective()
        if isinstance(signs := params.get("monotone_constraints"), dict):
            params["monotone_constraints"] = self.monotone_constraints(signs, encoder)
        if (weights := self.class_weights(rows)) is not None:
            rows = reweighted(rows, weights)
            stop = stop and stop._replace(held_out=reweighted(stop.held_out, weights))
        if self.config.objective == "quantile":
            rows = rows._replace(y=without_ties(rows.y, self.config.seed))
        self.boost(params, rows, encoder, stop)

    def boost(
        self, params: dict[str, Any], rows: Encoded, encoder: Encoder, stop: Stop | None
    ) -> None:
        raise NotImplementedError

    def column(self, name: str, argument: str, encoder: Encoder) -> str:
        columns = self.config.columns or encoder.names
        return find_column(name, columns, f"a column of {argument}", "the model's recipe")

    def monotone_constraints(self, signs: dict[str, Any], encoder: Encoder) -> list[int]:
        signs = {self.column(n, "monotone_constraints", encoder): s for n, s in signs.items()}
        for name, sign in signs.items():
            if sign not in (-1, 0, 1) or (sign and name in encoder.levels):
                raise UserError(
                    f"monotone_constraints gives {sign} for '{name}'. "
                    "Give 1 (rising) or -1 (falling), and only for columns of numbers."
                )
        return [int(signs.get(name, 0)) for name in encoder.names]

    def interaction_constraints(self, groups: list[list[Any]], encoder: Encoder) -> list[list[int]]:
        """Groups of names or positions, as positions."""
        columns = list(enumerate(encoder.names))

        def positions(group: list[Any]) -> list[int]:
            argument = "interaction_constraints"
            names = [self.column(c, argument, encoder) for c in group if isinstance(c, str)]
            return [i for i, name in columns if name in names or i in group]

        return list(map(positions, groups))

    def class_weights(self, rows: Encoded) -> np.ndarray | None:
        if (given := self.params.get("class_weight")) is None:
            return None
        if given == "balanced":
            totals = np.bincount(rows.y, rows.weights)
            return np.divide(totals.mean(), totals, out=np.ones(len(totals)), where=totals > 0)
        if not isinstance(given, dict):
            raise UserError(f"class_weight is {given!r}. Write `balanced`, or a weight by label.")
        return np.array([given.get(code, 1) for code in range(self.config.classes)], float)


def without_ties(labels: np.ndarray, seed: int) -> np.ndarray:
    """If the quantile is a capped target's cap, every row has one gradient and no tree splits."""
    deviations = np.abs(labels - np.median(labels))
    size = JITTER * np.median(deviations[deviations > 0]) if deviations.any() else 0
    return labels + size * np.random.default_rng(seed).uniform(-1, 1, len(labels))


def reweighted(rows: Encoded, by_class: np.ndarray) -> Encoded:
    return rows._replace(weights=by_class[rows.y] * (1 if rows.weights is None else rows.weights))
