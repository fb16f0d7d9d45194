import math
from dataclasses import replace

import numpy as np
import pytest
from experiments.driving import results_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.verdicts import DESIGNS, NOISE, simulate
from leadline.experiments.significance import paired_test

SCORES = st.integers(0, 200).map(lambda right: right / 200)


def test_runs_that_stored_only_fold_scores_get_the_corrected_t_test():
    old, new = [0.80, 0.82, 0.79, 0.85, 0.81], [0.83, 0.83, 0.83, 0.86, 0.81]
    plain = stats.ttest_rel(new, old).statistic
    corrected = plain * math.sqrt((1 / 5) / (1 / 5 + 200 / 800))

    finding = paired_test(results_of(old), results_of(new))

    assert stats.ttest_rel(new, old).pvalue < finding.p_value
    assert finding.p_value == pytest.approx(2 * stats.t.sf(corrected, 4))
    assert finding.high == pytest.approx(0.018 * (1 + stats.t.ppf(0.975, 4) / corrected))
    assert (finding.wins, finding.ties, finding.losses) == (4, 1, 0)


@given(st.lists(st.tuples(SCORES, SCORES), min_size=1, max_size=12))
def test_the_verdict_follows_the_interval_and_the_metrics_direction(pairs):
    old, new = zip(*pairs, strict=True)
    finding = paired_test(results_of(old), results_of(new))
    expected = "better" if finding.low > 0 else "worse" if finding.high < 0 else "within noise"
    assert finding.verdict == expected
    as_losses = (results_of(scores, higher_is_better=False) for scores in (new, old))
    assert paired_test(*as_losses).verdict == expected


def test_one_more_row_in_each_of_three_folds_is_no_proof_but_a_hundred_are():
    old = results_of([0.5, 0.6, 0.7], rows=3000)
    assert paired_test(old, results_of([0.501, 0.601, 0.701], rows=3000)).verdict == "within noise"
    assert paired_test(old, results_of([0.6, 0.7, 0.8], rows=3000)).verdict == "better"


def test_a_fold_without_a_score_is_left_out():
    finding = paired_test(results_of([0.5, None, 0.7, 0.6]), results_of([0.6, 0.9, 0.9, None]))
    assert finding.difference == pytest.approx(0.15)


def test_rows_are_paired_where_both_runs_stored_the_same_blocks():
    blocks = {"unit": "rows", "fingerprint": "b", "rows": 1000, "overlap": 0.8}
    old, new = np.random.default_rng(0).normal([[0.8], [0.81]], 0.03, (2, 100))
    before, after = (
        results_of(s.reshape(5, -1).mean(1), blocks=blocks, influences=list((s - s.mean()) / 100))
        for s in (old, new)
    )
    corrected = stats.ttest_rel(new, old).statistic / math.sqrt(1.8)

    assert paired_test(before, after).p_value == pytest.approx(2 * stats.t.sf(abs(corrected), 99))
    for other in (replace(before, blocks=None), replace(before, blocks=blocks | {"rows": 9})):
        assert paired_test(other, after) == paired_test(
            *(results_of(r.scores) for r in (other, after))
        )


def test_a_difference_in_the_last_stored_place_is_no_proof():
    blocks = {"unit": "rows", "fingerprint": "b", "rows": 10**6, "overlap": 0.8}
    old = results_of([250.0] * 5, blocks=blocks, influences=[0.1, -0.1] * 50)
    new = replace(old, scores=[250.01] * 5, influences=[0.10001, -0.10001] * 50)

    assert paired_test(old, new).verdict == "within noise"


def test_what_makes_scores_incomparable():
    results = results_of([0.5, 0.6])
    for key, obstacle in (("labels", "labels differ"), ("folds", "folds differ")):
        assert obstacle in results.obstacle(results_of([0.5, 0.6], basis=results.basis | {key: ""}))
    assert "accuracy and auc" in results.obstacle(results_of([0.5, 0.6], metric="auc"))
    assert not results.obstacle(results_of([0.5, 0.6], basis=results.basis | {"test rows": ""}))
    plain, weighted = (replace(results, scoring=each) for each in ({}, {"row weights": "w"}))
    assert plain.obstacle(weighted) == "the row weights differ"


@pytest.mark.parametrize(
    "name",
    ["5 folds, nearest neighbour", "5 folds of groups", "5 folds in time, RMSE", "1 holdout"],
)
def test_equal_models_are_seldom_called_different_and_a_gain_is_found(name):
    equal = simulate(DESIGNS[name], NOISE, trials=400)
    assert equal["better"] + equal["worse"] <= 0.055
    assert equal["beyond chance"] <= 0.09
    assert simulate(DESIGNS[name], 0.1, trials=100)["better"] >= 0.5


def test_five_folds_find_a_gain_of_five_points_more_often_than_not():
    found = simulate(DESIGNS["5 folds"], 0.5, trials=400)

    assert found["gain"] == pytest.approx(0.05, abs=0.005)
    assert found["better"] >= 0.55
