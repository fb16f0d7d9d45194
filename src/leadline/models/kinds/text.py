"""Sparse models on word and character n-grams, with the other columns beside them."""

import weakref
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from leadline.config.models import Estimator, Range
from leadline.core.errors import UserError
from leadline.core.names import as_list, find_column
from leadline.features import ngrams
from leadline.metrics.losses import indicators
from leadline.metrics.target import log_odds
from leadline.models.encoding import Encoder
from leadline.models.fit import Fit
from leadline.models.inner_stack import InnerStack, inner_splits
from leadline.models.kinds.text_scores import NgramModels
from leadline.models.learner import Cost, Encoded, Learner, Space, Stop
from leadline.models.matrix import Column, Matrix, Sample

# A category with more values than this is read as text, or as a bag.
MANY_VALUES = 48
CHARACTER_NGRAMS = 5
INNER_FOLDS = 5
PULL = 3.0

# The counts of a column's distinct texts, for as long as the column lives. Folds share them.
counted: dict[tuple[int, str, int], sparse.csr_array] = {}


def counts_of(features: Matrix, name: str, unit: str, limit: int) -> sparse.csr_array:
    levels = features.columns[name].levels
    assert levels is not None
    if (key := (id(levels), unit, limit)) not in counted:
        texts = [*levels.tolist(), ""]  # The last stands for a missing one.
        if unit == "characters":
            counted[key] = ngrams.count_characters([t[:limit] for t in texts], CHARACTER_NGRAMS)
        else:
            counted[key] = ngrams.count_words(texts, limit) if limit else ngrams.count_items(texts)
        weakref.finalize(levels, counted.pop, key)
    return counted[key][positions(features.values(name))]


def positions(codes: np.ndarray) -> np.ndarray:
    return np.nan_to_num(codes, nan=-1).astype(np.intp)


class Text(Learner):
    """Stacks naive Bayes and ridge regression on n-grams with splines on the other columns.

    Ridge regression learns what the splines leave. `words` is the longest run of words, and
    `characters` is how much of each text is also read in runs of characters.
    """

    needs = "matrix"
    needs_standard_labels = True
    defaults: ClassVar[dict[str, Any]] = {
        "columns": None,
        "bags": [],
        "words": 2,
        "characters": 1000,
    }
    space: ClassVar[Space] = {"words": Range(low=1, high=3), "characters": [0, 1000]}

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(5e8 + 1e5 * rows * (self.config.width + 1), 3e4)

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        self.choose_columns(rows.x, encoder)
        splits, count = inner_splits(rows, self.config, INNER_FOLDS), len(rows.y)
        weights = np.ones(count) if rows.weights is None else rows.weights / rows.weights.mean()
        others = Sample(self.other_columns(rows.x), rows.y, rows.weights)
        # A fit for each inner split, and a last one on every row.
        mass, scored_by = np.zeros((count, len(splits) + 1), np.float32), np.full(count, -1)
        starts = np.zeros((*mass.shape, self.config.width), np.float32)
        config = self.config if self.config.classes else replace(self.config, objective="squared")
        for fit, (fit_on, held_out) in enumerate([*splits, (np.arange(count), np.arange(0))]):
            mass[fit_on, fit], scored_by[held_out] = weights[fit_on], fit
            self.splines = Fit(Estimator(kind="splines"), config, others.take(fit_on))
            starts[:, fit] = self.splines.predict(others.features)
        ideal = indicators(rows.y, self.config.width).astype(np.float32)[:, None]
        residuals = ideal - starts
        # For values, naive Bayes tells the high ones from the low.
        classes = indicators(rows.y if config.classes else rows.y > 0, config.classes or 2)

        held = np.flatnonzero(scored_by >= 0)
        self.models, scores = [], [self.as_score(starts[held, scored_by[held]])]
        for blocks in self.views(rows.x):
            models, own = NgramModels.fit_score(blocks, mass, classes.astype(np.float32), residuals)
            self.models.append(models)
            scores.append(own[held, :, scored_by[held]])
        self.stack = InnerStack.fit(np.hstack(scores), rows, held, self.config, PULL)

    def choose_columns(self, features: Matrix, encoder: Encoder) -> None:
        def named(key: str) -> list[str]:
            given = as_list(self.params[key])
            names = [find_column(n, encoder.names, f"params.{key}", "its recipe") for n in given]
            if numbers := [name for name in names if name not in encoder.levels]:
                raise UserError(
                    f"params.{key} names '{numbers[0]}', which holds no text. Remove it."
                )
            return names

        for key, least in ("words", 1), ("characters", 0):
            if not isinstance(self.params[key], int) or self.params[key] < least:
                raise UserError(
                    f"params.{key} is {self.params[key]}. Give a whole number from {least} up."
                )
        bags = named("bags")
        varied = [
            n for n, known in encoder.levels.items() if len(known) > MANY_VALUES and n not in bags
        ]
        self.texts = varied if self.params["columns"] is None else named("columns")
        self.bags = bags + [name for name in varied if name not in self.texts]

    def views(self, features: Matrix) -> Iterator[list[sparse.csr_array]]:
        """The counts of each column's words, and then of their characters."""
        bags = [counts_of(features, name, "words", 0) for name in self.bags]
        if self.texts or bags:
            yield bags + [counts_of(features, n, "words", self.params["words"]) for n in self.texts]
        if self.texts and (limit := self.params["characters"]):
            yield [counts_of(features, name, "characters", limit) for name in self.texts]

    def other_columns(self, features: Matrix) -> Matrix:
        """With each text's length in its place."""
        columns = dict(features.columns)
        for name in self.texts + self.bags:
            codes, texts = columns[name].values, pd.Index(columns[name].levels, dtype="str")
            lengths = np.append(texts.str.len(), 0.0)
            columns[name] = Column(lengths[positions(codes)])
        return Matrix(columns, features.rows)

    def as_score(self, prediction: np.ndarray) -> np.ndarray:
        return (log_odds(prediction.astype(float)) if self.config.classes else prediction)[:, None]

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        scores = [self.as_score(self.splines.predict(self.other_columns(x)))]
        for models, blocks in zip(self.models, self.views(x), strict=True):
            scores.append(models.scores(blocks)[:, :, 0])
        return self.stack.predict(np.hstack(scores))
