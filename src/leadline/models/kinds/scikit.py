"""Estimators that follow scikit-learn's protocol: its own, and any named by import path."""

import inspect
import math
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from leadline.config.models import Estimator, Range
from leadline.core.errors import UserError
from leadline.core.imports import import_object
from leadline.metrics.target import normalised, softmax
from leadline.models.encoding import Encoder
from leadline.models.learner import Cost, Encoded, Learner, LearnerConfig, Space, Stop, is_seed


class Scikit(Learner):
    classifier: str
    regressor: str

    def estimator_class(self) -> Any:
        return import_object(self.classifier if self.config.classes else self.regressor)

    def arguments(self) -> Collection[str]:
        """Constructors that take `**kwargs` hand them to a parent, so the parents' count too."""
        names: list[str] = []
        for parent in self.estimator_class().__mro__:
            own = list(inspect.signature(parent.__init__).parameters.values())[1:]
            names += [p.name for p in own if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
            if not any(p.kind is p.VAR_KEYWORD for p in own):
                break
        return names

    def estimator_params(self) -> dict[str, Any]:
        seeded = any(map(is_seed, self.params))
        known, ours = self.arguments(), {} if seeded else {"random_state": self.config.seed}
        given = ours | self.params
        return {k: v for k, v in given.items() if k in known or k in self.spec.params}

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        self.estimator = self.estimator_class()(**self.estimator_params())
        weighs = has_fit_parameter(self.estimator, "sample_weight")
        extra = {"sample_weight": rows.weights} if weighs and rows.weights is not None else {}
        self.estimator.fit(rows.x, rows.y, **extra)

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        """Without probabilities, margins go through a softmax, which keeps their order."""
        if not self.config.classes:
            return self.estimator.predict(x)
        if hasattr(self.estimator, "predict_proba"):
            shares = np.asarray(self.estimator.predict_proba(x), float)
            if shares.min() < 0:
                raise UserError(
                    f"{self.spec.kind} predicts a probability of {shares.min():.3g}. "
                    "Remove the objective from its params, or name one that gives probabilities."
                )
            return normalised(shares)
        if hasattr(self.estimator, "decision_function"):
            return softmax(self.estimator.decision_function(x).reshape(len(x), -1))
        labels = np.ravel(self.estimator.predict(x))
        if not np.isin(labels, range(self.config.classes)).all():
            raise UserError(f"{self.spec.kind} predicts values, not classes. Name a classifier.")
        return normalised(np.eye(self.config.classes)[labels.astype(np.intp)])


class Imported(Scikit):
    def __init__(self, spec: Estimator, config: LearnerConfig) -> None:
        super().__init__(spec, config)
        self.classifier = self.regressor = spec.kind
        self.needs = spec.input or "one_hot"
        if not all(hasattr(self.estimator_class(), method) for method in ("fit", "predict")):
            raise UserError(f"{spec.kind} is no estimator. Name a class with `fit` and `predict`.")

    def cost(self, rows: int, columns: int) -> Cost:
        """Nothing is known of a user's estimator, so it is not fitted again unasked."""
        return Cost(math.inf, 1e4 * self.config.width)


class Logistic(Scikit):
    """Logistic regression, and ridge regression for values."""

    classifier = "sklearn.linear_model.LogisticRegression"
    regressor = "sklearn.linear_model.Ridge"
    defaults: ClassVar[dict[str, Any]] = {"max_iter": 1000}
    space: ClassVar[Space] = {
        "C": Range(low=0.001, high=100.0, log=True),
        "alpha": Range(low=0.01, high=1000.0, log=True),
    }

    def cost(self, rows: int, columns: int) -> Cost:
        linear = super().cost(rows, columns)
        return Cost(linear.fit * min(self.config.width, 5), linear.row)


class Linear(Scikit):
    """Least squares. On classes it fits their indicators, and of two it cuts at `threshold`."""

    classifier = regressor = "sklearn.linear_model.LinearRegression"
    space: ClassVar[Space] = {"fit_intercept": [True, False]}

    def arguments(self) -> Collection[str]:
        return [*super().arguments(), *(["threshold"] if self.config.classes == 2 else [])]

    def estimator_params(self) -> dict[str, Any]:
        return {name: value for name, value in self.params.items() if name != "threshold"}

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        indicators = np.eye(self.config.classes)[rows.y] if self.config.classes > 2 else rows.y
        super().fit(rows._replace(y=indicators), encoder, stop)

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        values = self.estimator.predict(x)
        if self.config.classes == 2:
            return np.clip(values + 0.5 - self.params.get("threshold", 0.5), 1e-3, 1 - 1e-3)
        return np.maximum(values, 1e-3) if self.config.classes else values


class Sgd(Scikit):
    classifier = "sklearn.linear_model.SGDClassifier"
    regressor = "sklearn.linear_model.SGDRegressor"
    needs_standard_labels = True
    space: ClassVar[Space] = {
        "alpha": Range(low=1e-6, high=1.0, log=True),
        "penalty": ["l2", "l1", "elasticnet"],
    }


class NaiveBayes(Scikit):
    """Gaussian naive Bayes, and Bayesian ridge regression for values."""

    classifier = "sklearn.naive_bayes.GaussianNB"
    regressor = "sklearn.linear_model.BayesianRidge"
    space: ClassVar[Space] = {
        "var_smoothing": Range(low=1e-10, high=1.0, log=True),
        "lambda_1": Range(low=1e-6, high=10.0, log=True),
    }


class NearestNeighbours(Scikit):
    classifier = "sklearn.neighbors.KNeighborsClassifier"
    regressor = "sklearn.neighbors.KNeighborsRegressor"
    space: ClassVar[Space] = {
        "n_neighbors": Range(low=1, high=40, log=True),
        "weights": ["uniform", "distance"],
    }

    def cost(self, rows: int, columns: int) -> Cost:
        row = rows * (3 + columns / 10)
        return Cost(5e6 + rows * row, row)


class SupportVectors(Scikit):
    classifier = "sklearn.svm.SVC"
    regressor = "sklearn.svm.SVR"
    needs_standard_labels = True
    space: ClassVar[Space] = {
        "C": Range(low=0.03, high=100.0, log=True),
        "gamma": Range(low=1e-4, high=1.0, log=True),
    }

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(2e6 + rows**2 * (10 + columns / 2), rows * (10 + columns))
