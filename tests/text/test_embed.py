import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from leadline.core import layout
from leadline.core.errors import UserError
from leadline.features.steps import embed
from leadline.features.steps.embed import Embed

MODEL = "data/raw/tiny"


@pytest.fixture
def rows(tiny_model, tmp_path, monkeypatch, reviews):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_model, MODEL)
    layout.PLAN.mkdir()
    texts = [text[: 10 + number] for number, text in enumerate(reviews(99)[0])]
    return pd.DataFrame({"body": [*texts, None], "title": texts[3], "stars": 1.0})


def test_each_row_gets_the_embedding_of_its_own_text(rows):
    from sentence_transformers import SentenceTransformer

    made = Embed(["body", "title"], MODEL).transform(rows)

    expected = SentenceTransformer(MODEL).encode(
        rows.body.fillna("").tolist(), normalize_embeddings=True
    )
    np.testing.assert_allclose(made.filter(like="body_embedding_"), expected, atol=1e-5)
    np.testing.assert_allclose(made.body_title_cosine, expected @ expected[3], atol=1e-5)
    assert list(Embed(["body", "title"], MODEL).for_dry_run().transform(rows)) == list(made)
    assert "stars" in made and "body" not in made


def test_cores_change_no_embedding(rows, monkeypatch):
    def encoded(cores):
        monkeypatch.setattr(embed, "available_cores", lambda: cores)
        return Embed("body", MODEL).encode(rows.body.dropna().tolist())

    np.testing.assert_array_equal(encoded(1), encoded(3))


def test_texts_are_embedded_again_only_when_something_has_changed(rows, monkeypatch):
    calls, encode = [], Embed.encode
    monkeypatch.setattr(Embed, "encode", lambda *given: calls.append(1) or encode(*given))

    first = Embed("body", MODEL).transform(rows)
    pd.testing.assert_frame_equal(Embed("body", MODEL).transform(rows[::-1]), first[::-1])
    assert len(calls) == 1

    assert not Embed("body", MODEL, max_tokens=4).transform(rows).equals(first)
    Embed("body", MODEL).transform(rows.assign(body=rows.body + " fine"))
    with Path(MODEL, "config.json").open("a") as file:
        file.write("\n")
    Embed("body", MODEL).transform(rows)
    assert len(calls) == 4


def test_mistakes_are_explained(rows, monkeypatch):
    Path("data/raw/empty").mkdir()
    with pytest.raises(UserError, match="cannot load the model 'data/raw/empty'"):
        Embed("body", "data/raw/empty").transform(rows)

    shutil.copytree(MODEL, "elsewhere")
    with pytest.raises(UserError, match="write data/raw/elsewhere"):
        Embed("body", "elsewhere")

    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UserError, match="pretrained"):
        Embed("body", MODEL).transform(rows)
