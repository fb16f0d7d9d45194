"""Columns that are too short to pass for text, but are about a text in the same row."""

from itertools import product

import numpy as np
import pandas as pd

from leadline.features.ngrams import long_words

SAMPLED_ROWS = 1_000
MIN_DISTINCT = 30
# How much more of a query's words its own row's text must hold than another row's does.
MIN_EXCESS_OVERLAP = 0.2


def find_queries(train: pd.DataFrame, categories: list[str], texts: list[str]) -> dict[str, str]:
    """Such as a search term beside a product's title. Each comes with its reason.

    The title may be short too, if it repeats too seldom to be of use as a category.
    """
    rows = train.sample(min(len(train), SAMPLED_ROWS), random_state=0)
    words = {
        name: [set(long_words(cell.lower())) for cell in rows[name].astype("str").fillna("")]
        for name in categories + texts
        if name in texts or rows[name].nunique() >= MIN_DISTINCT
    }
    # Single words, such as tags or brands, are better taken as a category.
    phrases = [n for n in words if n not in texts and np.mean(list(map(len, words[n]))) >= 1.5]
    titles = texts + [name for name in phrases if train[name].nunique() > len(train) / 2]
    found = {}
    for query, title in product(phrases, titles):
        own, others = words[title], words[title][1:] + words[title][:1]
        excess = overlap(words[query], own) - overlap(words[query], others)
        if query != title and excess >= MIN_EXCESS_OVERLAP:
            found[query] = f"it shares words with {title}"
            found.setdefault(title, f"it shares words with {query}")
    return {name: reason for name, reason in found.items() if name not in texts}


def overlap(queries: list[set[str]], texts: list[set[str]]) -> float:
    pairs = zip(queries, texts, strict=True)
    return float(np.mean([len(query & text) / max(len(query), 1) for query, text in pairs]))
