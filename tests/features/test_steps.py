import pickle

import numpy as np
import pandas as pd
import pytest
from features.examples import EXAMPLES, table
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif, f_regression

from leadline.core.errors import UserError
from leadline.features.recipe import Pool
from leadline.features.registry import build_step
from leadline.features.steps.selection import f_test
from leadline.metrics.target import Target
from leadline.validation.folds import Folds

BINARY = Target("y", "binary", ["0", "1"])
NAN = np.nan


def fit(spec, rows, labels, target=BINARY):
    """The step, and the table that it makes. Rows past the labels are test's."""
    step, folds = build_step(spec), Folds(np.zeros((1, len(labels)), int))
    pool = Pool(rows, pd.DataFrame({"y": np.array(labels, float)}), [target], folds)
    return step, pool.fit(step, rows, None)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_saved_step_treats_new_rows_as_it_treated_test(name):
    rows = table()
    rows.loc[150:, ["code", "words"]] = "never seen"
    before = rows.copy()

    step, made = fit({name: EXAMPLES[name]}, rows, rows.a[:130] * rows.b[:130] > 0.3)

    pd.testing.assert_frame_equal(rows, before)
    assert all(dtype in ("float64", "str") or dtype.kind == "M" for dtype in made.dtypes)
    assert not np.isinf(made.select_dtypes("number")).any(axis=None)
    again = pickle.loads(pickle.dumps(step)).transform(rows[130:].reset_index(drop=True))
    pd.testing.assert_frame_equal(again, made[130:].reset_index(drop=True))


@pytest.mark.parametrize("name", ["target_encode", "group_outcome", "custom"])
@given(row=st.integers(0, 59), seed=st.integers(0, 3))
def test_a_row_is_never_shown_its_own_label(name, row, seed):
    rows, labels = table(70, seed), np.random.default_rng(seed).integers(2, size=60)
    flipped = np.where(np.arange(60) == row, 1 - labels, labels)

    _, first = fit({name: EXAMPLES[name]}, rows, labels)
    _, second = fit({name: EXAMPLES[name]}, rows, flipped)

    pd.testing.assert_series_equal(first.loc[row], second.loc[row], atol=1e-12)
    assert name == "group_outcome" or not first.equals(second)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x + 1", [2, 1, NAN]),
        ("1 / x", [1, NAN, NAN]),
        ("0 <= x < 1", [0, 1, 0]),
        ("not x", [0, 1, 1]),
        ("missing(x) or `the word` == 'a'", [1, 0, 1]),
        ("`the word` in ['b', 'c']", [0, 1, 0]),
        ("max(x, 0.5)", [1, 0.5, 0.5]),
        ("X == '1'", [1, 0, 0]),
        ("round(x / 3, 2)", [0.33, 0, NAN]),
        ("round(1234 * x, -2)", [1200, 0, NAN]),
        ("round(x / 1.6)", [1, 0, NAN]),
        ("log(1000 * x, 10)", [3, NAN, NAN]),
        ("log(exp(x))", [1, 0, NAN]),
        ("'low' if x < 1 else `the word`", ["a", "low", NAN]),
        ("`the word` + text(x)", ["a1", "b0", NAN]),
    ],
)
def test_formulas(formula, expected):
    rows = pd.DataFrame({"x": [1, 0, NAN], "the word": ["a", "b", None]})

    _, made = fit({"compute": {"into": "out", "formula": formula}}, rows, [0])
    pd.testing.assert_series_equal(made.out, pd.Series(expected, name="out"), check_dtype=False)


@pytest.mark.parametrize(
    "formula", ["__import__('os')", "x.real", "[x for x in x]", "x +", "x < 'a'"]
)
def test_a_formula_is_never_run_as_code(formula):
    with pytest.raises(UserError):
        fit({"compute": {"into": "out", "formula": formula}}, pd.DataFrame({"x": [1.0]}), [0])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("sqrt(x, x)", "'sqrt' does not take 2 arguments"),
        ("round(x, 1, 2)", "'round' does not take 3 arguments"),
        ("round(x, 0.5)", "whole number of decimal places"),
        (" + ".join(["x"] * 600), "too many terms"),
        (" + ".join(["x"] * 60_000), "too many terms"),
    ],
    ids=range(5),
)
def test_a_formula_that_cannot_be_calculated_says_why(formula, message):
    with pytest.raises(UserError, match=message):
        fit({"compute": {"into": "out", "formula": formula}}, pd.DataFrame({"x": [1.0]}), [0])


def test_a_formula_of_the_advised_length_works():
    spec = {"compute": {"into": "out", "formula": " + ".join(["x"] * 200)}}

    assert fit(spec, pd.DataFrame({"x": [1.0]}), [0])[1].out[0] == 200


@pytest.mark.parametrize(
    ("fit_on", "expected"),
    [
        ("train", [0, 1, 1, -1]),
        ("test", [-1, 0, 0, 1]),
        ("pooled", [0, 1, 1, 2]),
        ("both", [-1, 0, 0, -1]),
    ],
)
def test_vocabularies_come_from_train_test_either_or_both(fit_on, expected):
    rows = pd.DataFrame({"v": ["a", "b", "b", "c"]})

    _, made = fit({"index": {"columns": "v", "fit_on": fit_on}}, rows, [0, 1])
    assert made.v_index.tolist() == expected


def test_rows_are_linked_through_any_shared_key_but_not_a_missing_one():
    rows = pd.DataFrame(
        {
            "t": ["1", "1", "2", None, None, "2"],
            "n": ["a", "b", "b", "c", "d", "e"],
            "in": [1.0] * 5 + [0],
        }
    )

    _, made = fit({"link": {"keys": ["t", "n"], "into": "g", "where": "`in`"}}, rows, [0])
    assert pd.factorize(made.g)[0].tolist() == [0, 0, 0, 1, 2, -1]


def test_group_outcome_is_the_mean_of_the_other_labelled_mates():
    rows = pd.DataFrame({"g": ["a", "a", "a", "b", None, "a", None]})

    _, made = fit({"group_outcome": {"by": "g", "into": "m"}}, rows, [1, 1, 0, 1, 1])
    np.testing.assert_allclose(made.m, [0.5, 0.5, 1, NAN, NAN, 2 / 3, NAN])
    assert made.m_known.tolist() == [2, 2, 2, 0, 0, 3, 0]


def test_an_integer_target_is_encoded_as_a_regression():
    rows = pd.DataFrame({"g": ["a"] * 4 + ["b"] * 4 + ["a", "new"]})
    spec = {"target_encode": {"columns": "g", "smoothing": 4}}

    _, made = fit(spec, rows, [8] * 4 + [0] * 4, Target("y", "regression"))
    assert made.g_target[8:].tolist() == [6, 4]


def test_a_code_splits_into_text_and_numbers():
    rows = pd.DataFrame({"c": ["B/07/P", "F/12", None, "G/x/S/1"]})

    _, made = fit(
        {"split": {"column": "c", "separator": "/", "into": ["d", "n", "s"]}}, rows, [0] * 3
    )
    assert made[["d", "n", "s"]].astype(object).fillna("-").values.tolist() == [
        ["B", 7, "P"],
        ["F", 12, "-"],
        ["-", "-", "-"],
        ["G", "-", "S/1"],
    ]


def test_generate_finds_a_hidden_ratio():
    rows = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (1500, 4)), columns=list("pqrs"))

    step, _ = fit({"generate": {"most": 2}}, rows, rows.p / rows.q > 1.3)
    assert any("p / q" in name or "q / p" in name for name in step.kept_)


def test_generate_keeps_nothing_that_cannot_help():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"c": random.choice(list("aaabbc"), 600)})

    step, _ = fit({"generate": {}}, rows, (rows.c == "a") ^ (random.random(600) < 0.1))
    assert step.kept_ == []


@given(seed=st.integers(0, 1000))
def test_the_f_test_equals_scikit_learns(seed):
    values, truth = np.random.default_rng(seed).normal(size=(2, 30))
    classes = np.arange(30) % 3

    by_class = f_test(values, classes, Target("y", "multiclass", list("abc")))[0]
    by_value = f_test(values, truth, Target("y", "regression"))[0]
    assert by_class == pytest.approx(f_classif(values[:, None], classes)[0][0])
    assert by_value == pytest.approx(f_regression(values[:, None], truth)[0][0])


@pytest.mark.parametrize("name", ["count", "target_encode"])
def test_pairs_stands_for_every_pair(name):
    rows, labels = table(), np.arange(130) % 2
    spelled = [["code", "b"], ["code", "words"], ["b", "words"]]

    _, made = fit({name: {"columns": ["code", "b", "words"], "pairs": True}}, rows, labels)
    pd.testing.assert_frame_equal(made, fit({name: spelled}, rows, labels)[1])
