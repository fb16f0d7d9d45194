"""How much two texts of one row have in common."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from leadline.core.errors import UserError
from leadline.core.names import Names
from leadline.data.columns import as_text, pick, with_columns
from leadline.features import ngrams
from leadline.features.step import FittedStep

MAX_FITTED_ROWS = 50_000


@dataclass
class Similarity(FittedStep):
    """For each pair of columns, the share of either's n-grams that the other has too.

    As `rare_words`, each word counts by its inverse document frequency. An empty text has no share.
    """

    columns: Names

    def texts(self, rows: pd.DataFrame) -> dict[str, list[str]]:
        if len(names := pick(rows, self.columns)) < 2:
            raise UserError("similarity compares texts. Name two columns or more.")
        return {name: as_text(rows[name]).fillna("").str.lower().tolist() for name in names}

    def fit(self, rows: pd.DataFrame) -> Self:
        sample = self.texts(rows.iloc[:: len(rows) // MAX_FITTED_ROWS + 1])
        counts = sparse.vstack([ngrams.count_words(each, 1) for each in sample.values()], "csr")
        self.rarest_ = np.log(counts.shape[0] + 2)
        self.idfs_ = self.rarest_ - np.log1p(pd.Series(counts.indices).value_counts())
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        texts, alike = self.texts(rows), np.ones(2**ngrams.HASH_BITS, np.float32)
        by_rarity = alike * np.float32(self.rarest_)
        by_rarity[self.idfs_.index] = self.idfs_
        units = {
            "words": (ngrams.count_words, 2, alike),
            "rare_words": (ngrams.count_words, 1, by_rarity),
            "characters": (ngrams.count_characters, 3, alike),
        }
        new = {}
        for unit, (count, longest, weights) in units.items():
            has = {name: count(each, longest).astype(bool) for name, each in texts.items()}
            for pair in combinations(texts, 2):
                shared = (has[pair[0]] * has[pair[1]]) @ weights
                for own, other in pair, pair[::-1]:
                    size = (has[own] @ weights).astype(float)
                    is_filled = np.array(list(map(bool, texts[own]))) & (size > 0)
                    new[f"{own}_{unit}_in_{other}"] = shared / np.where(is_filled, size, np.nan)
        return with_columns(rows, new)
