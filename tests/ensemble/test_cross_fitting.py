"""What a block's answers may depend on, and how sure the CV score is."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score, roc_auc_score

from leadline.config.metric import MetricSpec
from leadline.config.submit import Blend, Submit
from leadline.ensemble.candidates import CrossFitter
from leadline.ensemble.ensemble import BLEND
from leadline.ensemble.model_selection import BlockScores, ModelSelection
from leadline.metrics.scorer import Scorer
from leadline.metrics.series import Series
from leadline.metrics.target import Target, softmax
from leadline.metrics.task import Task
from leadline.validation.folds import NEVER_SCORED, Folds

BINARY, VALUE = Target("y", "binary", ["0", "1"]), Target("y", "regression")
GRADE = Target("y", "ordinal", ["0", "1"])


def selection_of(scorers, labels, folds, members, blend=None, **given):
    task = Task(scorers, np.reshape(labels, (len(labels), -1)).astype(float), **given)
    oof = {n: np.reshape(p, (len(labels), -1))[folds.oof_rows] for n, p in members.items()}
    fitter = CrossFitter(task, folds, oof, Submit(), Blend(**blend or {}))
    return ModelSelection(fitter, [*oof, BLEND] if len(oof) > 1 else list(oof))


def in_folds(rows, count=5):
    return Folds((np.arange(rows) % count)[None])


@pytest.mark.parametrize(
    ("target", "metric", "blend"),
    [
        (BINARY, "f1", {"calibrate": True}),
        (BINARY, "balanced_accuracy", {}),
        (BINARY, "balanced_logloss", {"method": "stack"}),
        (BINARY, "auc", {"method": "rank"}),
        (GRADE, "qwk", {}),
        (VALUE, "mae", {"rounds": 5}),
        (VALUE, "poisson_deviance", {"method": "stack"}),
    ],
)
@settings(max_examples=5)
@given(seed=st.integers(0, 999), fold=st.integers(0, 2), gap=st.sampled_from([0, 3]))
def test_in_time_no_label_that_a_fold_cannot_know_moves_its_answers(
    target, metric, blend, seed, fold, gap
):
    random, times = np.random.default_rng(seed), np.arange(320) // 10
    folds = Folds((times // 8 - 1)[None], times=times, gap=gap)
    signal = random.normal(size=320)
    labels = signal + random.normal(size=320) > 0.5
    members = {n: softmax((signal + random.normal(size=320))[:, None]) for n in "abc"}
    unknown = times >= (fold + 1) * 8 - gap
    other = np.where(unknown, random.uniform(size=320) < 0.7, labels)

    found = []
    for each in (labels, other):
        selection = selection_of([Scorer(target, metric)], each, folds, members, blend)
        selection.run()
        blended = selection.fitter.cross_fit(BLEND).answers[0]
        found.append((blended[folds.oof_splits <= fold].tolist(), selection.winners[: fold + 1]))
    assert found[0] == found[1]


def test_a_lone_fold_in_time_is_blended_equally_but_test_gets_fitted_weights():
    random, times = np.random.default_rng(0), np.arange(200)
    labels, folds = random.normal(size=200), Folds((times // 100 - 1)[None], times=times)
    members = {"good": labels + random.normal(size=200) / 9, "bad": random.normal(size=200)}
    fitter = selection_of([Scorer(VALUE, "rmse")], labels, folds, members).fitter

    equal = (members["good"] + members["bad"])[100:] / 2
    assert fitter.cross_fit(BLEND).answers[0] == pytest.approx(equal)
    assert fitter.ensemble(BLEND).shares["good"] > 0.9


def test_a_poor_model_in_the_first_folds_equal_blend_does_not_sink_the_blend():
    random, times = np.random.default_rng(0), np.arange(800)
    labels, folds = random.normal(size=800), Folds((times // 200 - 1)[None], times=times)
    members = {n: labels + random.normal(size=800) * s for n, s in {"a": 1, "b": 1, "c": 9}.items()}

    assert selection_of([Scorer(VALUE, "rmse")], labels, folds, members).run()[2].name == BLEND


def test_a_lead_within_noise_yields_to_the_smooth_loss_and_a_clear_one_does_not():
    members = {"plain": np.zeros(8), "lucky": np.zeros(8)}
    selection = selection_of([Scorer(BINARY, "accuracy")], np.zeros(8), in_folds(8, 4), members)

    def chosen(*scores):
        by_block = zip(selection.fitter.blocks, *scores, strict=True)
        return selection.choose(
            [
                BlockScores(block, block.positions, own, [0.1, 0.12, 0.01])
                for block, *own in by_block
            ]
        )[0]

    assert chosen([0.8] * 4, [0.83, 0.77, 0.82, 0.79], [0.8] * 4) == "plain"
    assert chosen([0.8] * 4, [0.83, 0.82, 0.83, 0.82], [0.8] * 4) == "lucky"
    assert chosen([0.8] * 4, [0.79] * 4, [0.81] * 4) == "blend"


def test_by_series_one_large_series_does_not_choose_the_weights_for_all():
    random, (times, codes) = np.random.default_rng(0), np.divmod(np.arange(600), 10)
    size, folds = np.where(codes, 1, 100), Folds((times // 20 - 1)[None], times=times)
    labels, noise = random.normal(size=(2, 600)) * size
    members = {"most": labels + noise * (codes == 0), "large": labels + noise * (codes > 0)}

    for series, heaviest in ((None, "large"), (Series.of(codes, times, 1), "most")):
        fitter = selection_of([Scorer(VALUE, "mae")], labels, folds, members, series=series).fitter
        assert fitter.ensemble(BLEND).shares == {heaviest: 1}
        found = fitter.score(fitter.cross_fit("most").answers, np.arange(400))
        assert found == pytest.approx(np.abs(labels - members["most"])[200:].mean())


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_multi_label_thresholds_are_tuned_for_the_positives(average):
    random = np.random.default_rng(0)
    chances = softmax(random.normal(-2.5, 1, size=(9000, 1))).reshape(-1, 3)
    labels = random.uniform(size=chances.shape) < chances
    scorers = [Scorer(BINARY, f"f1_{average}")] * 3
    _, result, chosen = selection_of(scorers, labels, in_folds(3000), {"a": chances}).run()

    answers = np.empty_like(labels)
    answers[in_folds(3000).oof_rows] = np.column_stack(chosen.answers)
    assert result.score == pytest.approx(f1_score(labels, answers, average=average), abs=0.005)
    assert result.score > f1_score(labels, chances > 0.5, average=average) + 0.15


@pytest.mark.parametrize("assignment", ["folds", "repeats", "holdout"])
def test_the_error_is_that_of_resampling_the_rows(assignment):
    random, rows = np.random.default_rng(0), np.arange(2000)
    labels = random.uniform(size=2000) < 0.2
    chances = softmax((labels + random.normal(size=2000))[:, None])
    folds = {
        "folds": in_folds(2000, 3),
        "repeats": Folds(np.array([rows % 3, rows // 3 % 3])),
        "holdout": Folds(np.where(rows % 4, NEVER_SCORED, 0)[None]),
    }[assignment]
    scored = np.unique(folds.oof_rows)
    draws = (random.choice(scored, len(scored)) for _ in range(150))
    bootstrap = np.std([roc_auc_score(labels[drawn], chances[drawn]) for drawn in draws])

    result = selection_of([Scorer(BINARY, "auc")], labels, folds, {"a": chances}).run()[1]
    assert result.error == pytest.approx(bootstrap, rel=0.2)


@pytest.mark.parametrize("tie", ["groups", "times", "scored groups"])
def test_rows_that_share_their_luck_count_once(tie):
    units = np.arange(80).repeat([45, 55] * 40 if tie == "scored groups" else 50)
    luck = np.random.default_rng(0).uniform(size=80)
    folds = Folds((units // 16)[None], **{tie: units} if tie != "scored groups" else {})
    by = {"by": "unit"} if tie == "scored groups" else {}
    scorer = Scorer(VALUE, MetricSpec(use="mae", **by))
    groups = units if by else None

    result = selection_of([scorer], 0 * units, folds, {"a": luck[units]}, groups=groups).run()[1]
    assert result.error == pytest.approx(luck.std() / 80**0.5, rel=0.3 if tie == "times" else 0.02)
