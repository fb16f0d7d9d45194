"""The sections on time, against the same figures worked out from the stored predictions."""

import numpy as np
import pandas as pd
import pytest
from workspaces import Workspace, made_up_tables

HORIZON = 6


def test_the_target_and_its_forecasts_are_drawn_at_their_dates(forecast):
    plot = forecast.page.figures["Actual and forecast"]
    actual, oof, test = plot.lines

    means = forecast.rows.groupby("week")[[forecast.target, "predicted"]].mean()
    assert actual[:, 1] == pytest.approx(means[forecast.target].dropna()[-len(actual) :], rel=0.01)
    assert np.vstack([oof, test])[:, 1] == pytest.approx(means.predicted.dropna(), rel=0.01)
    assert (len(oof), len(test)) == (2 * HORIZON, HORIZON)
    assert oof[:, 0] == pytest.approx(actual[-len(oof) :, 0])
    assert test[0, 0] > actual[-1, 0]
    assert list(plot.ticks("x").values())[-2:] == ["2021-01", "2021-04"]


def test_the_folds_are_drawn_beside_test(forecast):
    figure = forecast.page.figures["The folds beside test"]

    assert figure.bars == {
        "fold 1": ["24 rows, 2020-12-07 to 2021-01-11"],
        "fold 2": ["24 rows, 2021-01-18 to 2021-02-22"],
        "test": ["24 rows, 2021-03-01 to 2021-04-05"],
    }
    weeks = [round(66 * float(piece.attributes["width"])) for piece in figure.all("rect")]
    assert weeks == [48, 6, 54, 6, 60, 6]


def test_errors_by_horizon_and_by_series(forecast):
    scored = forecast.rows.dropna()
    errors = (scored[forecast.target] - scored.predicted).abs()
    ahead = (scored.week - scored.week.min()).dt.days // 7 % HORIZON + 1

    figure = forecast.page.figures["Error by horizon"]
    baseline, submitted = figure.lines
    assert "weeks ahead" in figure.text
    assert submitted[:, 0] == pytest.approx(range(1, HORIZON + 1), abs=0.02)
    assert submitted[:, 1] == pytest.approx(errors.groupby(ahead).mean(), rel=0.02)
    assert baseline[:, 1] != pytest.approx(submitted[:, 1], rel=0.02)

    shares = (errors.groupby(scored.shop).sum() / errors.sum()).sort_values(ascending=False)
    bars = forecast.page.figures["Error by series"].bars
    assert {label: texts[0] for label, texts in bars.items()} == {
        f"shop {name}": f"{share:.1%}" for name, share in shares.items()
    }
    assert f"The worst: shop {shares.index[0]}" in forecast.page.figures


def test_the_model_with_features_is_explained_not_the_baseline(forecast):
    page, target = forecast.page, forecast.target

    figure = page.figures["Permutation importance"]
    assert "by place in a season of 4" in figure.text
    assert f"{target}_offset" not in figure.bars
    assert f"builds on {target}_offset and {target}_unit" in figure.text
    assert target in page.figures["Importance by original column"].bars
    assert "scored there with equal weights" in page.section("What to look at").text


def test_a_forecaster_alone_has_no_features_to_shuffle(forecast, reported, tmp_path):
    workspace = forecast.workspace.copy(tmp_path / "w")
    with workspace.params() as params:
        params["models"] = {"naive": params["models"]["naive"]}
        params["metric"], params["submit"]["model"] = "mase", "auto"
        params["data"]["id"] = ["id", "shop"]
        del params["blend"]

    page = reported(workspace)

    assert "forecasts each series from its own past" in page.section("Importance").text
    assert "has no column to go by" in page.section("Columns that differ").text
    *_, submitted = page.figures["Error by horizon"].lines
    assert submitted[:, 1].mean() == pytest.approx(workspace.summary["score"], rel=0.02)


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_a_dated_table_whose_groups_end_at_different_times(tmp_path, reported, task):
    label = {"binary": lambda s: (s > 0) * 1, "multiclass": lambda s: pd.qcut(s, 3, list("xyz"))}
    train, test = (
        table.assign(step=table.id // 4 + 1000 * (table.c == "red"))
        for table in made_up_tables(label[task])
    )
    validation = {"scheme": "time", "column": "step", "within": "c", "folds": 2, "frequency": 1}
    given = {"data": {"task": task}, "validation": validation, "report": {"learning_curve": False}}

    page = reported(Workspace.holding(tmp_path / "w", train, test, **given))

    assert "Train's ends are lined up" in page.figures["The folds beside test"].text
    if task == "binary":
        *_, test_line = (plot := page.figures["Actual and forecast"]).lines
        assert "periods since the end of train" in plot.text
        assert test_line[0, 0] == pytest.approx(1, abs=0.2)
