"""What the page says of the data and of the models must be so."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from workspaces import Workspace, made_up_tables

from leadline.ensemble.ensemble import Ensemble
from leadline.ensemble.evaluation import CvResult, Evaluation
from leadline.metrics.scorer import Scorer
from leadline.metrics.target import Target
from leadline.metrics.task import Task
from leadline.report.diagnostics.ranking import why_submitted

LINE = {"kind": "logistic", "recipe": "plain"}
RULE = {"kind": "group_majority", "recipe": "plain", "params": {"by": "c"}}
QUICK = {"validation": {"scheme": "plain", "folds": 3}, "report": {"learning_curve": False}}


def read(text):
    return float(text.replace(",", "").replace("−", "-").rstrip("%"))


def stored(workspace):
    evaluation = json.loads((workspace.root / "data/evaluation/evaluation.json").read_text())
    oof = pd.read_parquet(workspace.root / "data/evaluation/oof.parquet")
    return evaluation, oof.set_index(oof.id.astype(int))


@pytest.fixture(scope="module")
def survey(tmp_path_factory, explored):
    """A town's mean matters most, but not among the commonest towns."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1500, 14))).add_prefix("noise").round(3)
    towns = np.where(
        random.random(1500) < 0.6, random.integers(12, size=1500), random.integers(12, 40, 1500)
    )
    table = table.assign(
        id=range(1500), town=[f"t{town}" for town in towns], size=random.normal(size=1500)
    )
    table["answer"] = random.choice([1, 2, 3, 4, 5, np.nan], 1500)
    table["y"] = 3 * (towns >= 12) * (-1) ** towns + table["size"]
    given = {"data": {"task": "regression"}, "metric": "rmse", "validation": QUICK["validation"]}
    root, train, test = (
        tmp_path_factory.mktemp("survey"),
        table[:1000],
        table[1000:].drop(columns="y"),
    )
    report = {"pair_plot": ["answer", "size"]}
    return explored(Workspace.holding(root / "w", train, test, report=report, **given)), train


def test_a_category_is_ranked_by_all_of_its_values(survey):
    figures = survey[0].section("y by each column").figures

    assert list(figures)[1:3] == ["town", "size"]
    assert list(figures["town"].bars)[-1] == "(29 others)"


def test_a_missing_answer_has_no_place_on_its_scale(survey):
    page, train = survey
    counts, _, scatter, _ = page.figures["Pair plot"].plots

    assert list(scatter.ticks("x").values()) == list("12345")
    assert np.abs(scatter.dots[:, 0] - 3).max() < 2.3
    assert sum(bar[:, 1].max() for bar in counts.lines) == pytest.approx(
        train.answer.count(), abs=3
    )


def test_chance_is_not_called_a_difference(survey):
    section = survey[0].section("Columns that differ")

    assert "None of 17 columns differs" in section.text
    assert not list(section.all("table"))


def test_every_section_says_which_columns_it_leaves_out(survey):
    notes = {
        name: next(n for n in node.all("p") if "note" in n.classes).text
        for name, node in survey[0].sections.items()
    }

    assert "The 8 most predictive of 16 numeric columns" in notes["Summaries"]
    assert "The 11 most predictive of 18 columns" in notes["y by each column"]
    assert "The 3 most predictive of 18 columns, but for town" in notes["y by pairs of columns"]
    assert "For 5 of 18 columns" in notes["Distributions by y"]
    assert "of 16 numeric columns. Left out: 2 columns" in notes["Correlations"]
    assert "Left out as ids, free text or constants: id" in notes["Columns that differ"]


def test_a_shift_is_shown_with_the_verdict_of_adversarial_validation(tmp_path, reported):
    train, test = made_up_tables()

    page = reported(Workspace.holding(tmp_path / "w", train, test.assign(b=test.b + 3), **QUICK))

    section = page.section("Columns that differ")
    assert re.search(r"tells train from test \(AUC 0\.9\d\), mostly by 'b'", section.text)
    assert list(section.figures) == ["b"]
    [warning] = (item for item in page.all("li") if "Adversarial" in item.text)
    assert next(warning.all("a")).attributes["href"] == "#train-and-test"
    places = {f"#{node.attributes['id']}" for node in page.all() if "id" in node.attributes}
    assert {link.attributes["href"] for link in page.all("a")} <= places


def test_a_stack_under_rmsle(tmp_path, reported):
    train, test = made_up_tables(lambda signal: np.exp(signal / 4 + 11).round())
    models = {"line": LINE | {"params": {"alpha": 300}}, "rule": RULE}
    given = {"data": {"task": "regression"}, "metric": "rmsle", "models": models}
    given |= {"blend": {"method": "stack"}, "submit": {"model": "blend"}}
    workspace = Workspace.holding(tmp_path / "w", train, test, **given, **QUICK)

    page = reported(workspace)

    evaluation, oof = stored(workspace)
    weights = evaluation["ensemble"]["mixes"][0]["weights"]
    assert abs(sum(weights.values()) - 1) > 0.2
    assert page.facts["Submitted"].startswith(f"a stack of {weights['line']:.2f}")
    header, *rows = page.figures["Validation rmsle"].rows
    assert header[-1] == "Weight in stack"
    assert {r[0]: read(r[-1]) for r in rows if r[-1] != "–"} == pytest.approx(weights, abs=1e-3)

    errors = train.y - oof.y
    expected = [240, errors.mean(), errors.abs().mean(), (errors**2).mean() ** 0.5]
    *_, overall = page.figures["Errors in the units of y"].rows
    assert list(map(read, overall[1:5])) == pytest.approx(expected, rel=2e-3)
    assert read(overall[5]) == pytest.approx(100 * (errors / train.y).abs().median(), abs=0.06)
    assert page.facts["Mean abs. error"] == f"{overall[3]} in y"
    assert "100k" in page.figures["Actual against predicted"].ticks("x").values()
    verdict = page.section("Columns that differ").text
    assert re.search(r"finds no clear shift: .* has an AUC of 0\.[3-6]\d,", verdict)


def test_why_a_tied_model_was_submitted(tmp_path, reported):
    # Both give the same labels, but the first is far too unsure of them.
    models = {"timid": LINE | {"params": {"C": 0.01}}, "sure": LINE | {"params": {"C": 100}}}
    train, test = made_up_tables()
    train = train.assign(a=np.arange(240) % 2 * 2 - 1, y=np.arange(240) % 2, b=train.b / 9, c="red")
    workspace = Workspace.holding(tmp_path / "w", train, test, models=models, **QUICK)

    page = reported(workspace)

    pattern = r"timid and sure are tied .* sure was submitted for the lowest Brier score: (\S+),"
    said = re.search(pattern, page.section("What to look at").text)[1]
    assert read(said) == pytest.approx(((train.y - stored(workspace)[1].y) ** 2).mean(), rel=0.01)
    assert read(page.facts["Constant guess"]) < 0.55


@pytest.mark.parametrize(
    ("scores", "is_named", "why"),
    [
        ({"own": 1, "other": 2}, False, ""),
        ({"other": 1, "own": 2}, True, "own was submitted because submit.model names it."),
        ({"own": 1, "other": 1}, False, "own is tied with other, and was submitted as the first"),
        (
            {"blend": 1, "own": 1},
            False,
            "A blend is submitted only if it beats every single model.",
        ),
    ],
)
def test_other_reasons_for_a_choice(scores, is_named, why):
    ranking = [CvResult(name, "model", score, 0.1, [], []) for name, score in scores.items()]
    evaluation = Evaluation("rmse", False, ranking, ranking[0], Ensemble("own", [], []), is_named)

    said = why_submitted(evaluation, Task([Scorer(Target("y", "regression"), "rmse")], None))

    assert said.startswith(why) and bool(said) == bool(why)


def test_quantiles(tmp_path, reported):
    train, test = made_up_tables(lambda signal: signal.round(2))
    given = {"data": {"task": "regression", "quantiles": [0.1, 0.9]}, "metric": "pinball"}
    workspace = Workspace.holding(
        tmp_path / "w", train, test, models={"line": LINE}, **given, **QUICK
    )

    page = reported(workspace)

    predicted = stored(workspace)[1]["y_q0.9"].sort_index()
    score, covered = page.figures["Score by target"].bars["y_q0.9"]
    assert read(score) == pytest.approx(
        metrics.mean_pinball_loss(train.y, predicted, alpha=0.9), abs=1e-3
    )
    assert covered == f"{(train.y <= predicted).mean():.1%}"
    assert "their 0.9 quantile" in page.section("Where line errs on y_q0.9").text
    assert [name for name in page.sections if "by each column" in name] == ["y by each column"]
    assert "Quantile regression of y from" in page.text


def test_several_labels_in_a_cell(tmp_path, reported):
    train, test = made_up_tables()
    tags = ["any" + " up" * y + " side" * (b > 1) for y, b in zip(train.y, train.b, strict=True)]
    tags = [tag.removeprefix("any ") for tag in tags]
    given = {"data": {"label_separator": " "}, "metric": "f1_micro", "models": {"line": LINE}}
    workspace = Workspace.holding(tmp_path / "w", train.assign(y=tags), test, **given, **QUICK)

    page = reported(workspace)

    score, *_ = page.figures["Score by target"].bars["y=up"]
    f1 = page.section("Where line errs on y=up").figures["Class report"].rows[2][3]
    assert read(score) == pytest.approx(read(f1), abs=0.015)
    assert "Multi-label classification of y from" in page.text
    # To answer "none" for every row would score 0.
    assert read(page.facts["Constant guess"]) > 0.4


def test_a_metric_by_group_is_explained_on_whole_groups(tmp_path, reported, monkeypatch):
    monkeypatch.setattr("leadline.report.importance.importance.USUAL_ROWS", 12)
    monkeypatch.setattr("leadline.report.importance.importance.ROWS_OF_RAREST_CLASS", 1)
    train, test = (table.assign(query=table.id // 3) for table in made_up_tables(rows=900))
    given = {"metric": {"use": "ndcg@2", "by": "query"}, "models": {"line": LINE}, **QUICK}
    given["validation"] = {"scheme": "group", "column": "query", "folds": 3}

    page = reported(Workspace.holding(tmp_path / "w", train, test, **given))

    assert "CV score (ndcg@2 within each query)" in page.text
    name, (loss, *_) = next(iter(page.figures["Permutation importance"].bars.items()))
    assert (name, read(loss) > 0.03) == ("a", True)


def test_a_text_model_and_generated_features(tmp_path, reported):
    train, test = made_up_tables()
    train, test = (
        table.assign(
            note=[
                f"we found it {'fine' if a > 0 else 'awful'} on day {i}" for i, a in table.a.items()
            ]
        ).drop(columns="a")
        for table in (train, test)
    )
    steps = [{"count": "c"}, {"target_encode": "c"}, {"compute": {"into": "z", "formula": "b * 2"}}]
    given = {"data": {"columns": {"note": "text"}}, "recipes": {"plain": {"steps": steps}}}
    given["models"] = {"words": {"kind": "text", "recipe": "plain"}}

    page = reported(Workspace.holding(tmp_path / "w", train, test, **given, **QUICK))

    features = page.figures["Permutation importance"].bars
    assert next(iter(features)) == "note"
    assert features["c_count"][-1] == "the number of rows with the same c"
    columns = page.figures["Importance by original column"].bars
    assert (set(columns), columns["note"]) == ({"note", "b", "c"}, features["note"])
    assert page.figures["The rows most badly missed"].rows[1][4].startswith("we found it")
