import pickle
from collections import Counter

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from leadline.features import ngrams
from leadline.features.steps.similarity import Similarity
from leadline.features.steps.text import Tfidf


def runs(symbols, longest):
    sizes = range(1, longest + 1)
    return Counter(tuple(symbols[i : i + n]) for n in sizes for i in range(len(symbols) - n + 1))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(texts=st.lists(st.text("aB 好😀", max_size=7), min_size=1, max_size=4))
def test_hashed_counts_match_those_made_one_by_one(texts):
    counts = ngrams.count_characters(texts, 5)

    expected = [runs(f" {text} ", 5) for text in texts]
    for i, first in enumerate(expected):
        for j, second in enumerate(expected):
            assert (counts[[i]] * counts[[j]]).sum() == sum(first[k] * second[k] for k in first)


def test_a_text_is_counted_alike_in_any_batch(monkeypatch):
    texts = ["a b", "", "c a b", "", "", "b"]
    whole = ngrams.count_words(texts, 3)

    monkeypatch.setattr(ngrams, "TEXTS_AT_ONCE", 1)

    assert (ngrams.count_words(texts, 3) != whole).nnz == 0
    assert whole.sum(axis=1).tolist() == [3, 0, 6, 0, 0, 1]


def test_words_are_found_in_any_script():
    found = ngrams.WORD_OR_SIGN.findall("très bien! 很好吃ok नमस्ते दुनिया")

    assert found == ["très", "bien", "!", "很", "好", "吃", "ok", "नमस्ते", "दुनिया"]


def test_topics_carry_over_to_new_chinese_sentences():
    step = Tfidf("text", 2).fit(pd.DataFrame({"text": ["这菜很好吃", "酒店房间太脏"]}))

    made = pickle.loads(pickle.dumps(step)).transform(
        pd.DataFrame({"text": ["好吃的菜", "房间脏"]})
    )

    assert np.linalg.matrix_rank(made.filter(like="topic"), tol=0.1) == 2


def test_similarity_is_the_share_that_the_other_text_has():
    rows = pd.DataFrame({"query": ["Red hat", "red hat", None], "title": ["a red hat", "cow", "x"]})

    made = Similarity(["query", "title"]).fit(rows).transform(rows)

    np.testing.assert_array_equal(made.query_words_in_title, [1, 0, np.nan])
    np.testing.assert_array_equal(made.title_words_in_query, [3 / 5, 0, 0])
    assert made.query_characters_in_title[0] == 1
    # Of six texts, three hold "red" and "hat", and one "a".
    rare_share = 2 * np.log(8 / 4) / (2 * np.log(8 / 4) + np.log(8 / 2))
    np.testing.assert_allclose(made.title_rare_words_in_query, [rare_share, 0, 0], rtol=1e-6)
