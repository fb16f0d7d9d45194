"""Steps that take text apart."""

import re
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, MinLen

from leadline.core.errors import UserError
from leadline.core.patterns import first_group
from leadline.data.columns import as_text, column_of, with_columns
from leadline.features.step import FittedStep, Step

MAX_FITTED_TEXTS = 50_000


@dataclass
class Extract(Step):
    """The pattern's first group, or its whole match. Missing where it does not match."""

    column: str
    pattern: str
    into: str
    lower: bool = False
    number: bool = False

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        texts = as_text(column_of(rows, self.column))
        try:
            found = first_group(texts, self.pattern)
        except UserError as error:
            raise UserError(f"extract into '{self.into}': {error}") from error
        if self.number:
            found = pd.to_numeric(found, errors="coerce")
        elif self.lower:
            found = found.str.lower()
        return with_columns(rows, {self.into: found})


@dataclass
class SplitText(FittedStep):
    """A column for each part of a code. Parts that are always digits become numbers."""

    column: str
    separator: Annotated[str, MinLen(1)]
    into: Annotated[list[str], MinLen(1)]

    def parts(self, rows: pd.DataFrame) -> dict[str, pd.Series]:
        rest, parts = as_text(column_of(rows, self.column)), {}
        for name in self.into[:-1]:
            cut = f"(?s)^(.*?){re.escape(self.separator)}(.*)$"
            parts[name] = rest.str.replace(cut, r"\1", regex=True)
            rest = rest.str.replace(cut, r"\2", regex=True).where(rest != parts[name])
        return parts | {self.into[-1]: rest}

    def fit(self, rows: pd.DataFrame) -> Self:
        self.numeric_ = [
            name
            for name, part in self.parts(rows).items()
            if part.dropna().str.fullmatch("[0-9]{1,15}").all()
        ]
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        parts = self.parts(rows)
        for name in self.numeric_:
            parts[name] = parts[name].where(parts[name].str.fullmatch("[0-9]+")).astype(float)
        return with_columns(rows, parts)


@dataclass
class Tfidf(FittedStep):
    """Replace free text by its length and the main directions of its words' TF-IDF.

    Missing text counts as empty, and unseen words are ignored.
    """

    column: str
    components: Annotated[int, Ge(1)] = 32
    characters: bool = False

    def for_dry_run(self) -> Step:
        return TfidfOfFewTexts(**vars(self))

    def fit(self, rows: pd.DataFrame) -> Self:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.utils.extmath import randomized_svd

        from leadline.features.ngrams import long_words

        texts = as_text(column_of(rows, self.column)).dropna()
        texts = texts.sample(min(len(texts), MAX_FITTED_TEXTS), random_state=0)
        self.vectorizer_ = TfidfVectorizer(
            analyzer="char_wb" if self.characters else "word",
            tokenizer=None if self.characters else long_words,
            token_pattern=None,
            ngram_range=(2, 4) if self.characters else (1, 2),
            max_features=50_000,
            sublinear_tf=True,
            dtype=np.float32,
        )
        self.directions_ = None
        if any(map(self.vectorizer_.build_analyzer(), texts)):
            weights = self.vectorizer_.fit_transform(texts)
            count = min(self.components, *weights.shape)
            self.directions_ = randomized_svd(weights, count, n_iter=3, random_state=0)[2].T
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        column = column_of(rows, self.column)
        codes, texts = pd.factorize(as_text(column).fillna(""))
        new = {f"{column.name}_length": texts.str.len().to_numpy()[codes]}
        if self.directions_ is not None:
            topics = self.vectorizer_.transform(texts.tolist()) @ self.directions_
            new |= {
                f"{column.name}_topic_{i + 1}": topic[codes] for i, topic in enumerate(topics.T)
            }
        return with_columns(rows.drop(columns=column.name), new)


class TfidfOfFewTexts(Tfidf):
    """Gives the same columns, without reading every text."""

    def fit(self, rows: pd.DataFrame) -> Self:
        texts = column_of(rows, self.column).dropna().drop_duplicates()
        return super().fit(texts.head(10 * self.components).to_frame())

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        column = column_of(rows, self.column)
        return super().transform(with_columns(rows, {str(column.name): as_text(column).str[:20]}))
