"""Columns that are too short to pass for text, but are about a text in the same row."""

import numpy as np
import pandas as pd

from leadline.features.ngrams import long_words

SAMPLED_ROWS = 1_000
MIN_DISTINCT = 30
# How much more of a query's words its own row's text must hold than another row's does.
MIN_EXCESS_OVERLAP = 0.2


def find_queries(train: pd.DataFrame, categories: list[str], texts: list[str]) -> dict[str, str]:
    """Such as a search term beside a product's title. Each comes with its reason."""
    if not texts:
        return {}
    rows = train.sample(min(len(train), SAMPLED_ROWS), random_state=0)
    words = {
        name: [set(long_words(cell.lower())) for cell in rows[name].astype("str").fillna("")]
        for name in categories + texts
    }
    found = {}
    for name in categories:
        # Single words, such as tags or brands, are better taken as a category.
        if rows[name].nunique() < MIN_DISTINCT or np.mean(list(map(len, words[name]))) < 1.5:
            continue
        for text in texts:
            own, others = words[text], words[text][1:] + words[text][:1]
            if overlap(words[name], own) - overlap(words[name], others) >= MIN_EXCESS_OVERLAP:
                found[name] = f"its words recur in {text}"
    return found


def overlap(queries: list[set[str]], texts: list[set[str]]) -> float:
    pairs = zip(queries, texts, strict=True)
    return float(np.mean([len(query & text) / max(len(query), 1) for query, text in pairs]))
