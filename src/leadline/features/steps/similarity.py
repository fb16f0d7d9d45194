"""How much two texts of one row have in common."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.core.names import Names
from leadline.data.columns import as_text, pick, with_columns
from leadline.features import ngrams
from leadline.features.step import Step


@dataclass
class Similarity(Step):
    """For each pair of columns, the share of either's n-grams that the other has too.

    It is missing for an empty text.
    """

    columns: Names

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        if len(names := pick(rows, self.columns)) < 2:
            raise UserError("similarity compares texts. Name two columns or more.")
        texts = {name: as_text(rows[name]).fillna("").str.lower().tolist() for name in names}
        units = {"words": (ngrams.count_words, 2), "characters": (ngrams.count_characters, 3)}
        new = {}
        for unit, (count, longest) in units.items():
            has = {name: count(texts[name], longest).astype(bool) for name in names}
            for pair in combinations(names, 2):
                shared = (has[pair[0]] * has[pair[1]]).sum(axis=1)
                for own, other in pair, pair[::-1]:
                    size = np.where(list(map(bool, texts[own])), has[own].sum(axis=1), np.nan)
                    new[f"{own}_{unit}_in_{other}"] = shared / np.maximum(size, 1)
        return with_columns(rows, new)
