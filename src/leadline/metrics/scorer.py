"""One target under the competition's metric.

A *prediction* is what models give and blends mix: (rows, width) on the working scale. An *answer*
is what the metric takes and the submission holds: class codes, probabilities, ranked class codes
or values. A `Rule` turns the first into the second.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from leadline.config.metric import CustomMetric, Takes, traits_of
from leadline.core.errors import UserError
from leadline.core.imports import import_object
from leadline.metrics import formulas
from leadline.metrics.formulas import Weights
from leadline.metrics.target import Target, by_class, normalised

Objective = Literal["classes", "squared", "absolute"]
SQUARED = ("auc", "average_precision", "rmse", "rmsle", "r2")


@dataclass
class Rule:
    class_weights: list[float] | None = None
    cuts: list[float] | None = None
    whole_numbers: bool = False


@dataclass
class Scorer:
    target: Target
    metric: str | CustomMetric

    @property
    def metric_name(self) -> str:
        return self.metric if isinstance(self.metric, str) else self.metric.use

    @property
    def takes(self) -> Takes:
        return traits_of(self.metric).takes

    @property
    def sign(self) -> int:
        """Multiply a score by this, and higher is better."""
        return 1 if traits_of(self.metric).higher_is_better else -1

    @property
    def objective(self) -> Objective:
        if self.target.classifies:
            return "classes"
        return "absolute" if self.metric in ("mae", "mape") else "squared"

    @property
    def is_smooth(self) -> bool:
        """Whether the metric moves with every small change of a prediction."""
        return self.takes in ("probability", "value")

    @property
    def loss_is_squared(self) -> bool:
        """Whether `loss` orders predictions as their squared error does."""
        return not self.is_smooth or self.metric in SQUARED

    def to_working_scale(self, values: np.ndarray) -> np.ndarray:
        return np.log1p(np.maximum(values, 0)) if self.metric == "rmsle" else values

    def to_natural_scale(self, values: np.ndarray) -> np.ndarray:
        return np.expm1(np.clip(values, 0, 700)) if self.metric == "rmsle" else values

    def fitting_weights(self, truth: np.ndarray, weights: Weights) -> Weights:
        """Row weights under which the objective is the metric."""
        if self.metric != "mape":
            return weights
        relative = (1 if weights is None else weights) / np.abs(truth)
        return relative / relative.mean()

    def plain_rule(self, truth: np.ndarray, weights: Weights) -> Rule:
        """The rule that is right for calibrated predictions, with nothing tuned."""
        classes = len(self.target.classes)
        if self.target.task == "ordinal":
            return Rule(cuts=[code + 0.5 for code in range(classes - 1)])
        if self.metric in ("balanced_accuracy", "balanced_logloss"):
            support = np.bincount(truth.astype(np.intp), weights, classes)
            support += not support.any()
            return Rule(
                class_weights=(1 / np.maximum(support, support[support > 0].min())).tolist()
            )
        return Rule()

    def answer(self, prediction: np.ndarray, rule: Rule) -> np.ndarray:
        if rule.cuts is not None:
            return np.searchsorted(rule.cuts, prediction[:, 0])
        if self.takes == "value":
            values = self.to_natural_scale(prediction[:, 0])
            return np.rint(values) if rule.whole_numbers else values
        if rule.class_weights is not None:
            prediction = normalised(by_class(prediction) * rule.class_weights)
        if self.takes == "probability":
            return prediction
        if self.takes == "label":
            return by_class(prediction).argmax(axis=1)
        top = int(self.metric_name.partition("@")[2])
        return np.argsort(-by_class(prediction), axis=1, kind="stable")[:, :top]

    def score(self, truth: np.ndarray, answer: np.ndarray, weights: Weights) -> float:
        if weights is not None and not weights.any():
            return np.nan
        if isinstance(self.metric, CustomMetric):
            return self.own_score(self.metric.use, truth, answer, weights)
        if formula := formulas.FROM_CONFUSION.get(self.metric):
            return formula(formulas.confusion(truth, answer, weights, len(self.target.classes)))
        return formulas.FROM_ROWS[self.metric.partition("@")[0]](truth, answer, weights)

    def plain_score(self, truth: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        return self.score(truth, self.answer(prediction, self.plain_rule(truth, weights)), weights)

    def loss(self, truth: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        """What to minimise when mixing predictions: the metric, or a smooth stand-in for it."""
        if weights is not None and not weights.any():
            return 0.0
        if self.target.task == "ordinal":
            return formulas.rmse(truth, prediction[:, 0], weights)
        if self.target.classifies and self.loss_is_squared:
            return formulas.brier(truth, prediction, weights)
        return -self.sign * self.plain_score(truth, prediction, weights)

    def own_score(
        self, path: str, truth: np.ndarray, answer: np.ndarray, weights: Weights
    ) -> float:
        if self.target.classes:
            truth = self.as_labels(truth)
        if self.takes == "label":
            answer = self.as_labels(answer)
        elif answer.ndim == 2 and answer.shape[1] == 1:
            answer = answer[:, 0]
        function = import_object(path)
        try:
            extra = {} if weights is None else {"sample_weight": weights}
            return float(function(truth, answer, **extra))
        except (TypeError, ValueError) as error:
            raise UserError(
                f"The metric {path} failed: {error}. It is called with the truth and a "
                f"{self.takes} for each row, and `sample_weight` if data.weight is set."
            ) from error

    def as_labels(self, codes: np.ndarray) -> np.ndarray:
        """Classes as a user's function expects them: whole numbers where train has those."""
        classes = self.target.classes
        whole = all(name.removeprefix("-").isdecimal() for name in classes)
        return np.array([int(name) for name in classes] if whole else classes)[codes.astype(int)]
