"""Every target of a competition, with train's labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from leadline.config.built_in_metrics import Metric
from leadline.metrics.confusion import multilabel_f
from leadline.metrics.formulas import Weights
from leadline.metrics.scorer import Rule, Scorer, mean_over_groups
from leadline.metrics.series import Series
from leadline.metrics.truth import Truth


@dataclass
class Task:
    """Several targets are modelled one by one. A task's prediction holds theirs side by side."""

    scorers: list[Scorer]
    labels: np.ndarray  # (rows, targets)
    weights: Weights = None
    # What else the metric reads of each row.
    groups: np.ndarray | None = None
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    series: Series | None = None
    # False where only a recipe's extra rows have weights, which a user's metric need not take.
    weighs_scores: bool = True

    @property
    def metric(self) -> Metric:
        return self.scorers[0].metric

    @property
    def sign(self) -> int:
        return self.scorers[0].sign

    @property
    def metric_name(self) -> str:
        return self.metric.name

    @property
    def is_multilabel(self) -> bool:
        """Whether the score is an F-score over several binary targets together."""
        tasks = [scorer.target.task for scorer in self.scorers]
        return self.metric.average is not None and len(tasks) > 1 and set(tasks) == {"binary"}

    @property
    def tunes_thresholds(self) -> bool:
        return self.metric.tunes_thresholds or self.is_multilabel

    @property
    def prediction_columns(self) -> list[str]:
        return [column for scorer in self.scorers for column in scorer.target.prediction_columns]

    def spans(self) -> Iterator[tuple[Scorer, slice]]:
        """Each target's scorer, with its columns in the task's prediction."""
        start = 0
        for scorer in self.scorers:
            yield scorer, slice(start, start + scorer.target.width)
            start += scorer.target.width

    def weights_of(self, rows: np.ndarray) -> Weights:
        return None if self.weights is None else self.weights[rows]

    def truth(self, index: int, rows: np.ndarray, trained_on: np.ndarray) -> Truth:
        """One target's, for some rows. A series' scale comes from the training rows alone."""
        weights = self.weights if self.weighs_scores else None
        truth = Truth(self.labels[:, index], weights, self.groups, columns=self.columns)
        if self.series:
            truth.groups = self.series.codes if self.metric.reads_series else self.groups
            truth.scales = self.series.scales(truth.labels, trained_on, self.scorers[index].power)
        return truth.take(rows)

    def fitting_weights(self, index: int, rows: np.ndarray, trained_on: np.ndarray) -> Weights:
        """For one target, the weights of some of the rows that a model trains on."""
        truth = replace(self.truth(index, rows, trained_on), weights=self.weights_of(rows))
        return self.scorers[index].fitting_weights(truth)

    def score(self, truths: list[Truth], answers: list[np.ndarray]) -> float:
        """The mean of the targets' scores, unless the metric takes them together."""
        if not self.is_multilabel:
            each = zip(self.scorers, truths, answers, strict=True)
            return float(np.mean([scorer.score(truth, answer) for scorer, truth, answer in each]))
        average, beta = str(self.metric.average), self.metric.argument or 1
        return mean_over_groups(
            lambda truth, labels: multilabel_f(truth.labels, labels, truth.weights, average, beta),
            replace(truths[0], labels=np.column_stack([truth.labels for truth in truths])),
            np.column_stack(answers),
        )

    def answers(self, prediction: np.ndarray, rules: list[Rule]) -> list[np.ndarray]:
        return [
            scorer.answer(prediction[:, span], rule)
            for (scorer, span), rule in zip(self.spans(), rules, strict=True)
        ]

    def plain_rules(self, trained_on: np.ndarray) -> list[Rule]:
        return [
            scorer.plain_rule(Truth(labels[trained_on], self.weights_of(trained_on)))
            for scorer, labels in zip(self.scorers, self.labels.T, strict=True)
        ]

    def plain_score(
        self, rows: np.ndarray, prediction: np.ndarray, trained_on: np.ndarray | None = None
    ) -> float:
        return self.plain_scoring(rows, trained_on)(prediction)

    def plain_scoring(
        self, rows: np.ndarray, trained_on: np.ndarray | None = None
    ) -> Callable[[np.ndarray], float]:
        """Scores predictions of these rows with nothing tuned.

        The model was trained on all the other rows, unless `trained_on` says which.
        """
        if trained_on is None:
            trained_on = np.delete(np.arange(len(self.labels)), rows)
        rules = self.plain_rules(trained_on)
        truths = [self.truth(index, rows, trained_on) for index in range(len(rules))]
        return lambda prediction: self.score(truths, self.answers(prediction, rules))
