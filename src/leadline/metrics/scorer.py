"""One target under the competition's metric.

A *prediction* is what models give and blends mix: (rows, width) on the working scale. An *answer*
is what the metric takes and the submission holds: class codes, probabilities, ranked class codes
or values. A `Rule` turns the first into the second.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from leadline.config.built_in_metrics import Metric, Objective, Takes
from leadline.config.metric import MetricSetting, MetricSpec, metric_of
from leadline.core.imports import import_object
from leadline.metrics import formulas
from leadline.metrics.confusion import confusion_matrix
from leadline.metrics.custom import call_custom
from leadline.metrics.formulas import Weights
from leadline.metrics.losses import MIN_RATE
from leadline.metrics.target import Target, by_class, normalised
from leadline.metrics.truth import Truth

MAX_EXPONENT = 700


@dataclass
class Rule:
    class_weights: list[float] | None = None
    cuts: list[float] | None = None
    whole_numbers: bool = False


@dataclass
class Scorer:
    target: Target
    setting: MetricSetting

    @cached_property
    def metric(self) -> Metric:
        return metric_of(self.setting)

    @property
    def metric_name(self) -> str:
        return self.metric.name

    @property
    def takes(self) -> Takes:
        return "value" if self.target.task == "regression" else self.metric.takes

    @property
    def sign(self) -> int:
        """Multiply a score by this, and higher is better."""
        return 1 if self.metric.higher_is_better else -1

    @property
    def objective(self) -> Objective:
        return "classes" if self.target.classifies else self.metric.loss.objective

    @property
    def quantile(self) -> float:
        """What the quantile objective aims at."""
        return self.target.quantile or self.metric.loss.quantile or 0.5

    @property
    def is_smooth(self) -> bool:
        """Whether the metric moves with every small change of a prediction."""
        return self.takes in ("probability", "value")

    def to_working_scale(self, values: np.ndarray) -> np.ndarray:
        if self.metric.loss.scale == "signed log":
            return np.sign(values) * np.log1p(np.abs(values))
        return np.log1p(np.maximum(values, 0)) if self.metric.loss.scale else values

    def to_natural_scale(self, values: np.ndarray) -> np.ndarray:
        if self.metric.loss.scale == "signed log":
            return np.sign(values) * np.expm1(np.minimum(np.abs(values), MAX_EXPONENT))
        return np.expm1(np.clip(values, 0, MAX_EXPONENT)) if self.metric.loss.scale else values

    def fitting_weights(self, truth: Truth) -> Weights:
        """Row weights under which the objective is the metric."""
        if self.metric.loss.relative_to == "truth":
            sizes = np.where(truth.labels == 0, np.inf, np.abs(truth.labels))
        elif truth.scales is not None and not np.isnan(truth.scales).all():
            # A series with no scale yet is not scored, but still has something to teach.
            sizes = np.nan_to_num(truth.scales, nan=np.nanmedian(truth.scales))
        else:
            return truth.weights
        relative = (1 if truth.weights is None else truth.weights) / sizes**self.power
        return relative / relative.mean() if relative.any() else truth.weights

    @property
    def power(self) -> int:
        return 2 if self.objective == "squared" else 1

    def plain_rule(self, training: Truth) -> Rule:
        """The rule that is right for calibrated predictions of a model trained on these rows."""
        classes = len(self.target.classes)
        if self.target.task == "ordinal":
            return Rule(cuts=[code + 0.5 for code in range(classes - 1)])
        if not self.metric.is_balanced:
            return Rule()
        support = np.bincount(training.labels.astype(np.intp), training.weights, classes)
        support = np.maximum(support, support[support > 0].min() if support.any() else 1)
        return Rule(class_weights=(1 / support).tolist())

    def answer(self, prediction: np.ndarray, rule: Rule) -> np.ndarray:
        if rule.cuts is not None:
            return np.searchsorted(rule.cuts, prediction[:, 0])
        if self.takes == "value":
            values = self.to_natural_scale(prediction[:, 0])
            values = np.rint(values) if rule.whole_numbers else values
            values = np.maximum(values, MIN_RATE) if self.objective == "poisson" else values
            return -values if self.metric.is_risk else values
        if rule.class_weights is not None:
            prediction = normalised(by_class(prediction) * rule.class_weights)
        if self.takes == "probability":
            return prediction
        if self.takes == "label":
            return by_class(prediction).argmax(axis=1)
        top = int(min(self.metric.argument or 1, len(self.target.classes)))
        return np.argsort(-by_class(prediction), axis=1, kind="stable")[:, :top]

    def score(self, truth: Truth, answer: np.ndarray) -> float:
        if self.metric.reads_series:
            return self.formula(truth, answer, self.power)
        return mean_over_groups(self.score_together, truth, answer)

    def score_together(self, truth: Truth, answer: np.ndarray) -> float:
        labels, weights = truth.labels, truth.weights
        if self.metric.is_custom:
            return call_custom(self.metric, self.target, truth, answer)
        if self.takes == "label":
            return self.formula(confusion_matrix(labels, answer, weights, len(self.target.classes)))
        if self.metric.formula.startswith("sklearn."):
            return float(self.formula(labels, answer, sample_weight=weights))
        return self.formula(labels, answer, weights, *truth.columns.values())

    @property
    def formula(self) -> Callable[..., float]:
        name = self.metric.parameter
        argument = self.quantile if name == "alpha" else self.metric.argument
        return partial(import_object(self.metric.formula), **{name: argument} if name else {})

    def loss(self, truth: Truth, prediction: np.ndarray, rule: Rule) -> float:
        """What a blend minimises, where that is not the squared error."""
        if isinstance(self.setting, MetricSpec) and self.setting.by:
            # A blend tries thousands of mixes, which is too many to score group by group.
            like = (self.setting.loss or "logloss") if self.metric.is_custom else self.setting.use
            return Scorer(self.target, like).loss(
                Truth(truth.labels, truth.weights), prediction, rule
            )
        return -self.sign * self.score(truth, self.answer(prediction, rule))

    def smooth_loss(self, truth: Truth, prediction: np.ndarray) -> float:
        """The stand-in for a metric of labels, which moves only when a label does."""
        if truth.weights is not None and not truth.weights.any():
            return 0.0
        if self.target.classifies:
            return formulas.brier(truth.labels, prediction, truth.weights)
        return formulas.rmse(truth.labels, prediction[:, 0], truth.weights)


def mean_over_groups(
    score: Callable[[Truth, np.ndarray], float], truth: Truth, answer: np.ndarray
) -> float:
    """Groups count alike, or by their rows' mean weight. Those with no score are left out."""
    if not len(truth) or (truth.weights is not None and not truth.weights.any()):
        return np.nan
    if truth.groups is None:
        return score(truth, answer)
    total = mass = 0.0
    for rows in truth.each_group():
        weight = 1.0 if truth.weights is None else truth.weights[rows].mean()
        if weight and not np.isnan(found := score(truth.take(rows), answer[rows])):
            total, mass = total + weight * found, mass + weight
    return float(total / mass) if mass else np.nan
