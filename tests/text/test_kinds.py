import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss, roc_auc_score

from leadline.config.models import Estimator
from leadline.core.errors import UserError
from leadline.features import ngrams
from leadline.models.fit import Fit
from leadline.models.kinds import text_scores
from leadline.models.learner import LearnerConfig
from leadline.models.matrix import Matrix, Sample
from leadline.validation.folds import Folds


def fit(table, labels, classes, kind="text", weights=None, folds=None, **params):
    """Fitted to the first rows, as many as there are labels."""
    features = table if isinstance(table, Matrix) else Matrix.of(table)
    sample = Sample(features.take(slice(len(labels))), np.asarray(labels, float), weights, folds)
    config = LearnerConfig("classes" if classes else "squared", classes, seed=0)
    return Fit(Estimator(kind=kind, params=params), config, sample)


def predict(fitted, table):
    """As for new rows: by a saved model, on a table of their own."""
    return pickle.loads(pickle.dumps(fitted)).predict(Matrix.of(table))


def test_text_and_other_columns_add_up(reviews):
    texts, praise = reviews(400)
    table = pd.DataFrame({"text": texts, "size": np.random.default_rng(1).normal(size=400)})
    values = 100 + 4 * praise + 2 * table["size"]

    prediction = predict(fit(table, values[:300], 0), table[300:])

    # Either column alone would leave an error of 2.
    assert np.std(prediction[:, 0] - values[300:]) < 1
    assert prediction.mean() == pytest.approx(values[300:].mean(), abs=0.3)


@pytest.mark.parametrize("characters", [0, 1000])
def test_classes_are_learned_from_chinese(characters):
    random = np.random.default_rng(0)
    labels, filler = random.integers(3, size=400), [chr(0x4E00 + n) for n in range(60)]
    phrases = np.array(["好吃", "吃好", "难喝"])[labels]  # Two differ only in their order.
    texts = ["".join([*random.choice(filler, 4), p, *random.choice(filler, 4)]) for p in phrases]
    table = pd.DataFrame({"text": texts})

    prediction = predict(fit(table, labels[:300], 3, characters=characters), table[300:])

    assert log_loss(labels[300:], prediction) < 0.1


def test_a_bag_keeps_its_items_whole():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=300)
    bags = [f"{['c++', 'C++'][y]} item{random.integers(10, 99)}" for y in labels]
    table = pd.DataFrame({"tags": bags})

    prediction = predict(fit(table, labels[:200], 2, bags=["tags"]), table[200:])

    assert roc_auc_score(labels[200:], prediction) == 1


def test_noise_gets_modest_probabilities(reviews):
    table = pd.DataFrame({"text": reviews(600)[0]})
    labels = np.random.default_rng(5).integers(2, size=600)

    prediction = predict(fit(table, labels[:400], 2), table[400:])

    assert log_loss(labels[400:], prediction) < 0.72


def test_inner_folds_keep_groups_whole(reviews):
    # Each text comes five times with one label, which says nothing about the next text.
    groups = np.repeat(np.arange(140), 5)
    table = pd.DataFrame({"text": np.array(reviews(140)[0])[groups]})
    labels = np.random.default_rng(5).integers(2, size=140)[groups]

    def loss(folds):
        fitted = fit(table, labels[:400], 2, folds=folds)
        return log_loss(labels[400:], predict(fitted, table[400:]))

    assert loss(Folds(np.zeros((1, 400)), groups[:400])) < 0.8 < loss(None)


def test_rows_without_weight_teach_nothing(reviews):
    texts, labels = reviews(500)
    table, is_wrong = pd.DataFrame({"text": texts}), np.arange(400) < 250
    given = np.where(is_wrong, 1 - labels[:400], labels[:400])

    prediction = predict(fit(table, given, 2, weights=1.0 - is_wrong), table[400:])

    assert roc_auc_score(labels[400:], prediction) > 0.95


@pytest.mark.parametrize("kind", ["text", "discriminant"])
@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("texts", [["a b", "c"], [None, None, None, None], ["", " ", "x", None]])
def test_next_to_no_text_still_gives_a_prediction(kind, classes, texts):
    table = pd.DataFrame({"text": [*texts, "never seen"]})
    params = {"columns": "text"} if kind == "text" else {}

    fitted = fit(table, np.arange(len(texts)) % 2, classes, kind, **params)

    assert np.isfinite(predict(fitted, table)).all()


def test_texts_are_counted_once_for_all_folds(reviews, monkeypatch):
    calls, count = [], ngrams.count_words
    monkeypatch.setattr(ngrams, "count_words", lambda *given: calls.append(1) or count(*given))
    texts, labels = reviews(100)
    features = Matrix.of(pd.DataFrame({"text": texts}))

    for rows in 60, 80:
        fit(features, labels[:rows], 2).predict(features)

    assert len(calls) == 1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"columns": ["txet"]}, "Did you mean 'text'"),
        ({"bags": "size"}, "'size', which holds no text"),
        ({"words": 0}, "params.words is 0"),
    ],
)
def test_mistakes_are_explained(params, message):
    with pytest.raises(UserError, match=message):
        fit(pd.DataFrame({"text": ["a", "b"], "size": 1.0}), [0, 1], 2, **params)


def test_ridge_solves_each_fold_as_scikit_learn_would():
    random = np.random.default_rng(0)
    x = sparse.random_array((30, 50), density=0.1, rng=0, format="csr")
    mass, wanted = random.integers(3, size=(30, 2)), random.normal(size=(30, 2, 3))

    found = text_scores.solve_ridge(x / 2, mass, wanted, np.ones((50, 2, 3)))

    for variant, penalty in enumerate(text_scores.PENALTIES):
        for fold in range(2):
            ridge = Ridge(penalty, fit_intercept=False)
            ridge.fit(x.toarray() / 2, wanted[:, fold], mass[:, fold])
            np.testing.assert_allclose(found[:, variant, fold], ridge.coef_.T, atol=1e-3)


def test_discriminant_analysis_learns_many_classes_from_five_rows_each():
    random = np.random.default_rng(0)
    labels = np.tile(np.arange(40), 7)
    # Noise that all columns share hides the classes from plain distances.
    noise = random.normal(size=(280, 1)) * 3 + random.normal(size=(280, 20)) * 0.5
    table = pd.DataFrame(random.normal(size=(40, 20))[labels] + noise).add_prefix("x")

    prediction = predict(fit(table, labels[:200], 40, "discriminant"), table[200:])

    assert log_loss(labels[200:], prediction) < 0.25  # Chance is 3.7.


def test_too_many_classes_are_refused_at_once():
    with pytest.raises(UserError, match="10,000 rows times 5,000 classes"):
        fit(pd.DataFrame({"text": ["a"] * 10_000}), np.arange(10_000) // 2, 5_000)
