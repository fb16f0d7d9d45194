"""Sparse models on word and character n-grams, with the other columns beside them."""

import math
import weakref
from collections.abc import Callable, Iterator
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
from leadline.models.kinds.text_scores import MAX_SCORES, NgramModels
from leadline.models.learner import Cost, Encoded, Learner, Space, Stop
from leadline.models.matrix import Column, Matrix, Sample

# A category with more values than this is read as text, or as a bag.
MANY_VALUES = 48
CHARACTER_NGRAMS = 5
INNER_FOLDS = 5
# Held-out rows times classes that are enough to weigh nine scores. Further folds are skipped.
ENOUGH_SCORES = 30_000
PULL = 3.0

# The counts of a column's distinct texts, for as long as the column lives. Folds share them.
counts_cache: dict[tuple[object, ...], sparse.csr_array] = {}


def counts_of(
    features: Matrix, name: str, count: Callable[..., sparse.csr_array], *arguments: int
) -> sparse.csr_array:
    levels = features.columns[name].levels
    assert levels is not None
    if (key := (id(levels), count, *arguments)) not in counts_cache:
        # The last stands for a missing text.
        counts_cache[key] = count([*levels.tolist(), ""], *arguments)
        weakref.finalize(levels, counts_cache.pop, key)
    return counts_cache[key][positions(features.values(name))]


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
        self.check_settings(rows)
        self.choose_columns(encoder)
        count, width = len(rows.y), self.config.width
        splits = inner_splits(rows, self.config, INNER_FOLDS)
        splits = splits[: math.ceil(ENOUGH_SCORES / width / len(splits[0][1]))]
        weights = np.ones(count) if rows.weights is None else rows.weights / rows.weights.mean()
        others = Sample(self.other_columns(rows.x), rows.y, rows.weights)
        config = self.config if self.config.classes else replace(self.config, objective="squared")

        # A fit for each inner split, and a last one on every row.
        mass, scored_by = np.zeros((count, len(splits) + 1), np.float32), np.full(count, -1)
        starts = np.zeros((*mass.shape, width), np.float32)
        for fit, (fit_on, held_out) in enumerate([*splits, (np.arange(count), np.arange(0))]):
            mass[fit_on, fit], scored_by[held_out] = weights[fit_on], fit
            self.splines = Fit(Estimator(kind="splines"), config, others.take(fit_on))
            starts[:, fit] = self.splines.predict(others.features)
        residuals = indicators(rows.y, width).astype(np.float32)[:, None] - starts
        # For values, naive Bayes tells those above the mean from those below.
        classes = indicators(rows.y if config.classes else rows.y > 0, config.classes or 2)

        held = np.flatnonzero(scored_by >= 0)
        self.models, scores = [], [self.as_score(starts[held, scored_by[held]])]
        for blocks in self.views(rows.x):
            models, own = NgramModels.fit_score(blocks, mass, classes.astype(np.float32), residuals)
            self.models.append(models)
            scores.append(own[held, :, scored_by[held]])
        self.stack = InnerStack.fit(np.hstack(scores), rows, held, self.config, PULL)

    def check_settings(self, rows: Encoded) -> None:
        for key, least in ("words", 1), ("characters", 0):
            if not isinstance(given := self.params[key], int) or given < least:
                raise UserError(f"params.{key} is {given}. Give a whole number from {least} up.")
        if len(rows.y) * self.config.width > MAX_SCORES:
            raise UserError(
                f"{len(rows.y):,} rows times {self.config.width:,} classes is past the text "
                f"model's limit of {MAX_SCORES:,}. Remove it, or merge the rare classes."
            )

    def choose_columns(self, encoder: Encoder) -> None:
        def named(key: str) -> list[str]:
            given = as_list(self.params[key])
            names = [find_column(n, encoder.names, f"params.{key}", "its recipe") for n in given]
            if other := [name for name in names if name not in encoder.levels]:
                raise UserError(f"params.{key} names '{other[0]}', which holds no text. Remove it.")
            return names

        bags = named("bags")
        many = [n for n, known in encoder.levels.items() if len(known) > MANY_VALUES]
        unnamed = [name for name in many if name not in bags]
        self.texts = unnamed if self.params["columns"] is None else named("columns")
        self.bags = bags + [name for name in unnamed if name not in self.texts]

    def views(self, features: Matrix) -> Iterator[list[sparse.csr_array]]:
        """The counts of each column's words, and then of their characters."""
        longest, characters = self.params["words"], self.params["characters"]
        if self.texts or self.bags:
            yield [
                *(counts_of(features, name, ngrams.count_items) for name in self.bags),
                *(counts_of(features, name, ngrams.count_words, longest) for name in self.texts),
            ]
        if self.texts and characters:
            count = ngrams.count_characters
            yield [counts_of(features, n, count, CHARACTER_NGRAMS, characters) for n in self.texts]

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
