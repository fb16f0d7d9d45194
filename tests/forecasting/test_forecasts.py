"""Panels from `init` to the submission."""

import shutil

import numpy as np
import pandas as pd
import pytest
from forecasting.panels import download, panel
from workspaces import Workspace

from leadline.pipeline.predict import predict_file
from leadline.project.presets.params_file import compose_params
from leadline.project.survey.survey import survey


def initialised(folder, train, test, metric="mae", preset="fast", targets=("y",)):
    workspace = Workspace.titanic(folder / "workspace")
    shutil.rmtree(workspace.root / "data/raw")
    source = download(folder / "download", train, test, targets)
    found = survey(source, workspace.root, metric, target=list(targets))
    (workspace.root / "params.yaml").write_text(compose_params(found, metric, preset)[0], "utf-8")
    with workspace.params() as params:
        params["validation"]["folds"], params["compute"] = 2, {"workers": 1}
    return workspace


def relative_errors(workspace, test, target="y"):
    truth = test[target].to_numpy()
    return np.abs(workspace.submission[target].astype(float).to_numpy() / truth - 1)


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    train, test = panel(gap=1)
    workspace = initialised(tmp_path_factory.mktemp("panel"), train, test, preset="default")
    return workspace.run_stages(), test


def test_series_of_any_size_follow_their_trend_and_season(default):
    workspace, test = default

    # The noise is 2%, and last year's values are 10% too low.
    by_size = pd.Series(relative_errors(workspace, test)).groupby(test.shop.to_numpy()).mean()
    assert by_size.max() < 0.04


def test_every_forecaster_beats_seasonal_naive(default):
    scores = {name: model["score"] for name, model in default[0].summary["models"].items()}

    assert {"ets", "theta", "lightgbm_from_smoothed"} < set(scores)
    assert max(scores, key=scores.get) == "seasonal_naive"


def test_the_cv_score_foretells_tests(default):
    workspace, test = default

    error = np.abs(workspace.submission.y.astype(float).to_numpy() - test.y).mean()
    assert workspace.summary["score"] == pytest.approx(error, rel=0.5)


def test_the_baseline_does_not_spoil_the_score_of_intermittent_sales(tmp_path):
    random = np.random.default_rng(0)
    train, test = (rows.assign(y=random.poisson(0.5, len(rows))) for rows in panel())
    workspace = initialised(tmp_path, train, test)
    with workspace.params() as params:
        params["validation"]["folds"] = 1

    summary = workspace.run_stages().summary
    assert summary["score"] == summary["models"]["lightgbm_from_smoothed"]["score"]


def test_predict_carries_the_history(default, tmp_path):
    workspace, test = default
    some = test.drop(columns="y").iloc[[40, 3, 17]]
    some.to_csv(tmp_path / "some.csv", index=False)

    with workspace.entered():
        predict_file(tmp_path / "some.csv", tmp_path / "out.csv")
    expected = workspace.submission.y.astype(float).iloc[[40, 3, 17]]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv").y, expected)


@pytest.mark.parametrize("metric", ["rmse", "rmsle", "mase", "rmsse", "smape", "wape", "rmspe"])
def test_each_metric_beats_seasonal_naive(tmp_path, metric):
    train, test = panel()

    workspace = initialised(tmp_path, train, test, metric).run_stages()
    assert relative_errors(workspace, test).mean() < 0.04


def test_two_targets_each_get_their_own_history(tmp_path):
    train, test = (rows.assign(z=-5 * rows.y) for rows in panel())

    workspace = initialised(tmp_path, train, test, targets=("y", "z")).run_stages()
    assert relative_errors(workspace, test, "y").mean() < 0.04
    assert relative_errors(workspace, test, "z").mean() < 0.04


def test_ragged_gappy_dead_and_new_series(tmp_path):
    train, test = panel(series=14)
    train = train[np.random.default_rng(0).random(len(train)) > 0.1]
    train = train[(train.shop != "s0") & ((train.shop != "s1") | (train.date >= "2019-10"))]
    train.loc[train.shop == "s2", "y"] = 0

    workspace = initialised(tmp_path, train, test, preset="default").run_stages()
    made = workspace.submission.y.astype(float).groupby(test.shop.to_numpy())
    assert train.y.quantile(0.1) < made.mean()["s0"] < train.y.quantile(0.9)
    assert made.max()["s2"] < 0.5 and made.min().min() >= 0
    assert relative_errors(workspace, test)[~test.shop.isin(["s0", "s1", "s2"])].mean() < 0.05


def test_one_series(tmp_path):
    train, test = (rows.drop(columns="shop") for rows in panel(1, periods=120, horizon=12))

    workspace = initialised(tmp_path, train, test, preset="default").run_stages()
    assert relative_errors(workspace, test).mean() < 0.04


def test_a_known_promotion_is_used(tmp_path):
    def promoted(rows, seed):
        on = np.random.default_rng(seed).random(len(rows)) < 0.2
        return rows.assign(promotion=on.astype(int), y=rows.y * (1 + on))

    train, test = map(promoted, panel(series=40), (0, 1))

    workspace = initialised(tmp_path, train, test, "smape").run_stages()
    assert relative_errors(workspace, test).mean() < 0.12


def test_chronos_loads_from_a_folder_and_keeps_each_series_scale(tmp_path):
    bolt = pytest.importorskip("chronos.chronos_bolt")
    from transformers import T5Config, set_seed

    set_seed(0)
    config = T5Config(d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2, vocab_size=2)
    config.decoder_start_token_id, config.chronos_pipeline_class = 0, "ChronosBoltPipeline"
    config.chronos_config = {
        "context_length": 64,
        "prediction_length": 8,
        "input_patch_size": 8,
        "input_patch_stride": 8,
        "quantiles": [0.1, 0.5, 0.9],
    }
    train, test = panel(series=1)
    train, test = (pd.concat([r, r.assign(shop="large", y=r.y * 100)]) for r in (train, test))
    workspace = initialised(tmp_path, train, test)
    bolt.ChronosBoltModelForForecasting(config).save_pretrained(workspace.root / "data/raw/bolt")
    with workspace.params() as params:
        model = {"kind": "chronos", "recipe": "series", "params": {"model": "data/raw/bolt"}}
        params["models"] = {"chronos": model}
        params["recipes"] = {"series": params["recipes"]["series"]}

    small, large = workspace.run_stages().submission.y.astype(float).to_numpy().reshape(2, -1)
    np.testing.assert_allclose(large, 100 * small, rtol=1e-3)
    assert np.ptp(small)
