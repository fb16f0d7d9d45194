"""The examples' reports hold the write-ups' tables and plots, with the published figures."""

import pytest
from ruamel.yaml import YAML
from workspaces import CHECKOUT, Workspace


def test_digest_forest(tmp_path, explored):
    page = explored(Workspace.titanic(tmp_path / "w", "digest-forest"))

    pairs = page.section("Survived by pairs of columns").figures
    rates = [rate for rate, _ in pairs["Sex and Pclass"].bars.values()]
    assert rates == ["96.8%", "92.1%", "50.0%", "36.9%", "15.7%", "13.5%"]
    ages = page.section("Survived by each column").figures["Age"].bars
    assert list(ages)[:3] == ["≤ 5", "5 – 10", "10 – 15"]
    assert (ages["≤ 5"], ages["(missing)"]) == (["70.5%", "44"], ["29.4%", "177"])
    assert pairs["Sex and Age"].bars["Sex: male", "≤ 5"] == ["65.2%", "23"]
    assert pairs["Pclass and Age"].bars["Pclass: 2", "≤ 5"] == ["100.0%", "13"]

    women = page.figures["Numbers where Sex is female"].rows
    assert women[3][:4] == ["Age", "train", "261", "27.92"]
    assert women[4][:4] == ["", "test", "127", "30.27"]
    labels = [plot.attributes["aria-label"] for plot in page.figures["Pair plot"].plots]
    assert labels[:3] == ["density against Age", "Age against Pclass", "Age against Sex"]

    f_test = page.section("The features of predictors").figures["F test against Survived"].bars
    assert len(f_test) == 35
    assert (f_test["title=mr"], f_test["sex_code"]) == (["70.61"], ["68.85"])


def test_the_f_test_shows_what_selection_keeps(tmp_path, explored):
    workspace = Workspace.titanic(tmp_path / "w", "digest-forest")
    with workspace.params() as params:
        steps = [{"select": ["title=mr", "Fare", "Parch", "Pclass"]}, {"select_best": {"k": 2}}]
        params["recipes"]["best"] = {"extends": "predictors", "steps": steps, "columns": ["*"]}
        params["report"]["recipe"] = "best"

    figure = explored(workspace).section("The features of best").figures["F test against Survived"]

    colours = {next(row.all("th")).text: row.attributes["class"] for row in figure.all("tr")}
    assert colours == {"title=mr": "c0", "Pclass": "c0", "Fare": "grey", "Parch": "grey"}


def test_feature_ladder(tmp_path, explored):
    page = explored(Workspace.titanic(tmp_path / "w", "feature-ladder"))

    fare = next(row for row in page.figures["Numbers"].rows if row[0] == "Fare")
    assert fare[2:] == ["891", "32.2", "49.69", "0", "7.91", "14.45", "31", "512.3"]
    heat = page.section("Correlations").figures["Every pair's correlation"]
    _, survived, *rest = heat.all("tr")
    names = [next(row.all("bdi")).text for row in (survived, *rest)]
    with_target, with_age = (
        dict(zip(names, (cell.attributes["title"] for cell in row.all("td")), strict=True))
        for row in (survived, rest[1])
    )
    assert with_target == {
        "Survived": "1.000000",
        "Pclass": "−0.338481",
        "Age": "−0.077221",
        "SibSp": "−0.035322",
        "Parch": "0.081629",
        "Fare": "0.257307",
    }
    assert with_age["Pclass"] == "−0.369226"

    columns = page.section("Survived by each column").figures
    assert {"Sex", "Embarked", "Deck", "SexPclass", "Title"} < set(columns)
    counts = {title: rows for title, (_, rows) in columns["RawTitle"].bars.items()}
    assert list(counts.items())[:4] == [
        ("Mr", "517"),
        ("Miss", "182"),
        ("Mrs", "125"),
        ("Master", "40"),
    ]
    assert {"Age where Sex is female", "Age where Sex is male"} < set(page.figures)


def test_holdout_logistic(tmp_path, reported):
    page = reported(Workspace.titanic(tmp_path / "w", "holdout-logistic"))
    figures = page.figures

    assert ["Age", "number", "714", "88", "177 (19.9%)", "86 (20.6%)", "–"] in figures[
        "Types and counts"
    ].rows
    assert figures["Missing cells in train"].bars["Age"] == ["19.9%"]
    assert figures["Missing cells after the recipe five"].bars["Age"] == ["–"]
    columns = page.section("Survived by each column").figures
    assert columns["All rows"].bars["1"] == ["38.4%", "342"]
    assert columns["Age"].bars["(missing)"] == ["29.4%", "177"]
    header, *rows = figures["Train's means by Title"].rows
    assert {row[0]: (row[1], row[header.index("Age")]) for row in rows} == {
        "Mr": ("517", "32.37"),
        "Miss": ("182", "21.77"),
        "Mrs": ("125", "35.9"),
        "Master": ("40", "4.574"),
        "other": ("27", "42.38"),
    }
    assert figures["Class report"].rows[-1][-1] == "223"
    assert {"Confusion", "ROC"} < set(figures)
    assert "Means over 5 folds made for this figure" in figures["Learning curve"].text
    assert page.facts["Validation"] == "a holdout of 25%"


def test_binned_network(tmp_path, explored):
    page = explored(Workspace.titanic(tmp_path / "w", "binned-network"))

    gaps = {row[0]: row[4] for row in page.figures["Types and counts"].rows if row[4] != "–"}
    assert list(gaps.values())[1:] == ["177 (19.9%)", "687 (77.1%)", "2 (0.2%)"]
    heat = page.section("The features of flags").figures["Every pair's correlation"]
    _, survived, *inputs = heat.all("tr")
    assert len(inputs) == 25
    alone = list(survived.all("td"))[1].attributes["title"]
    assert float(alone.replace("−", "-")) == pytest.approx(-0.203367)


def test_the_manuals_settings_work(tmp_path, explored):
    manual = (CHECKOUT / "docs/report.md").read_text("utf-8")
    workspace = Workspace.titanic(tmp_path / "w")
    with workspace.params() as params:
        params.update(YAML().load(manual.split("```yaml")[1].split("```")[0]))

    columns = explored(workspace).section("Survived by each column").figures

    assert columns["title"].bars["Mr"] == ["15.7%", "517"]
    assert columns["deck"].bars["(missing)"] == ["30.0%", "687"]
