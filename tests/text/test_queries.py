import numpy as np
import pandas as pd

from leadline.project.survey.queries import find_queries


def test_only_phrases_that_recur_in_their_own_rows_text_are_queries(reviews):
    titles = pd.Series(reviews(300)[0])
    queries = titles.str.split().str[:2].str.join(" ")
    train = pd.DataFrame(
        {
            "title": titles,
            "query": queries.mask(np.arange(300) % 10 == 0),
            "seller": np.roll(queries, 7),
            "tag": titles.str.split().str[0],
        }
    )

    assert find_queries(train, ["query", "seller", "tag"], ["title"]) == {
        "query": "it shares words with title"
    }
    short = train.assign(title=titles.str.split().str[1:3].str.join(" "))
    assert set(find_queries(short, list(short), [])) == {"query", "title"}
