"""Bagging and voting, over members of any kind."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from leadline.config.models import Range
from leadline.core.errors import UserError
from leadline.metrics.target import by_class, normalised
from leadline.models.encoding import Encoder
from leadline.models.fit import Fit
from leadline.models.learner import Cost, Encoded, Learner, Space, Stop, cost_of, make_learner
from leadline.models.matrix import Sample


class OfMembers(Learner):
    needs = "matrix"

    def trains_on_objective(self) -> bool:
        learners = [make_learner(member, self.config) for member in self.spec.members()]
        return all(learner.config.objective == self.config.objective for learner in learners)

    def cost(self, rows: int, columns: int) -> Cost:
        costs = [cost_of(member, self.config, rows, columns) for member in self.spec.members()]
        return Cost.total(costs, self.size if self.size_argument else 1)


class Bagging(OfMembers):
    """The mean of one estimator's fits to rows drawn with replacement."""

    size_argument = "n_estimators"
    holds_smaller_fits = True
    defaults: ClassVar[dict[str, Any]] = {
        "estimator": None,
        "n_estimators": 10,
        "max_samples": 1.0,
        "max_features": 1.0,
    }
    space: ClassVar[Space] = {
        "max_samples": Range(low=0.3, high=1.0),
        "max_features": Range(low=0.3, high=1.0),
    }

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        [member], random = self.spec.members(), np.random.default_rng(self.config.seed)
        self.fits = []
        for _ in range(self.size):
            drawn = random.integers(len(rows.y), size=self.amount("max_samples", len(rows.y)))
            names = list(rows.x.columns)
            kept = np.sort(
                random.permutation(len(names))[: self.amount("max_features", len(names))]
            )
            features = rows.x.select([names[i] for i in kept])
            config = replace(self.config, seed=int(random.integers(2**30)))
            self.fits.append(
                Fit(member, config, Sample(features, rows.y, rows.weights, rows.folds).take(drawn))
            )

    def amount(self, argument: str, total: int) -> int:
        """A whole number counts, and a fraction is a share, as in scikit-learn."""
        asked = self.params[argument]
        return asked if isinstance(asked, int) else max(round(asked * total), 1)

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        fits = self.fits[:size]
        return sum((fit.predict(x) for fit in fits[1:]), fits[0].predict(x)) / len(fits)


class Voting(OfMembers):
    """A soft vote is the mean prediction. A hard one gives each class its share of the votes."""

    defaults: ClassVar[dict[str, Any]] = {"estimators": None, "voting": "soft", "weights": None}
    space: ClassVar[Space] = {"voting": ["soft", "hard"]}

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        members, weights = self.spec.members(), self.params["weights"]
        if self.params["voting"] not in ("soft", "hard"):
            raise UserError(f"voting is '{self.params['voting']}'. Choose from: soft, hard.")
        if weights is not None and len(weights) != len(members):
            raise UserError(f"there are {len(members)} estimators. Give as many weights.")
        sample = Sample(rows.x, rows.y, rows.weights, rows.folds)
        self.fits = [Fit(member, self.config, sample) for member in members]

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        votes = [fit.predict(x) for fit in self.fits]
        if self.params["voting"] == "hard" and self.config.classes:
            ballots = np.eye(self.config.classes)
            votes = [normalised(ballots[by_class(vote).argmax(axis=1)]) for vote in votes]
        return np.average(votes, axis=0, weights=self.params["weights"])
