import pandas as pd

from leadline.features.steps.items import Items


def test_common_items_get_a_column_and_others_only_count():
    train = pd.DataFrame({"tags": ["['a', 'b']", "['b']", "['a', 'b', 'rare']", "[]"]})
    new = pd.DataFrame({"tags": ["b, new", None]}, index=[7, 3])

    assert Items("tags").fit(train).transform(new).to_dict("index") == {
        7: {"tags_items": 2, "tags=a": 0, "tags=b": 1},
        3: {"tags_items": 0, "tags=a": 0, "tags=b": 0},
    }
    assert list(Items("tags", most=1).fit(train).transform(new)) == ["tags_items", "tags=b"]
