"""Counting the n-grams of texts in any script.

N-grams are hashed, so nothing is learned and each text can be counted once for all folds. Hashing
whole arrays is about ten times as fast as scikit-learn's HashingVectorizer.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd
import regex
from scipy import sparse

HASH_BITS = 22
TEXTS_AT_ONCE = 2_000
# These scripts put no spaces between words, so each character counts as one.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD_OR_SIGN = regex.compile(rf"[^\W{UNSPACED}]+|\S")
LONG_WORD = regex.compile(rf"[^\W{UNSPACED}]{{2,}}|[{UNSPACED}]")


def long_words(text: str) -> list[str]:
    return LONG_WORD.findall(text)


def count_words(texts: Sequence[str], longest: int) -> sparse.csr_array:
    """Runs of up to `longest` words and signs, in lower case."""
    return count_tokens((WORD_OR_SIGN.findall(text.lower()) for text in texts), longest)


def count_items(texts: Sequence[str]) -> sparse.csr_array:
    """Whatever stands between spaces."""
    return count_tokens((text.split() for text in texts), 1)


def count_tokens(tokens: Iterator[list[str]], longest: int) -> sparse.csr_array:
    counts = []
    while batch := list(islice(tokens, TEXTS_AT_ONCE)):
        symbols = pd.util.hash_array(np.array(list(chain.from_iterable(batch)), object))
        counts.append(count_runs(symbols, list(map(len, batch)), longest))
    return sparse.vstack(counts, "csr")


def count_characters(
    texts: Sequence[str], longest: int, first: int | None = None
) -> sparse.csr_array:
    """Runs of up to `longest` characters, among each text's `first`. Case is kept."""
    counts = []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        batch = [f" {text[:first]} " for text in texts[start : start + TEXTS_AT_ONCE]]
        symbols = np.frombuffer("".join(batch).encode("utf-32-le"), "<u4").astype(np.uint64)
        counts.append(count_runs(symbols, list(map(len, batch)), longest))
    return sparse.vstack(counts, "csr")


def count_runs(symbols: np.ndarray, lengths: list[int], longest: int) -> sparse.csr_array:
    """(texts, hashes) from the texts' symbols, laid end to end."""
    texts = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    hashes, rows, columns = np.zeros(len(symbols), np.uint64), [], []
    for size in range(1, longest + 1):
        # Each run's hash mixes its last symbol into that of the run before it.
        last = symbols[size - 1 :]
        hashes = (hashes[: len(last)] + last + np.uint64(size)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
        starts = np.flatnonzero(texts[: len(last)] == texts[size - 1 :])
        rows.append(texts[starts])
        columns.append((hashes[starts] >> np.uint64(64 - HASH_BITS)).astype(np.int32))
    cells = np.concatenate(rows), np.concatenate(columns)
    ones = np.ones(len(cells[0]), np.float32)
    counts = sparse.csr_array((ones, cells), shape=(len(lengths), 2**HASH_BITS))
    counts.data = np.minimum(counts.data, 255).astype(np.uint8)
    return counts.copy()  # Frees the room that repeats took.
