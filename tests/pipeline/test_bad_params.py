"""A mistake in params.yaml gets one message with the place and the fix, before anything trains."""

import sys

import pytest
from workspaces import Workspace, made_up_tables

from leadline.config.load import load_params
from leadline.core.errors import UserError


def model(kind, **more):
    return {"models": {"m": {"kind": kind, "recipe": "plain"} | more}}


def step(**spec):
    return {"recipes": {"plain": {"steps": [spec]}}}


MISTAKES = [
    ({"validaton": {}}, "unknown key 'validaton'. Did you mean 'validation'?"),
    ({"metric": "acuracy"}, "Did you mean 'accuracy'?"),
    ({"metric": "rmse"}, "scores regression tasks, but data.task is binary"),
    ({"validation": {"scheme": "stratifed"}}, "validation.scheme: 'stratifed' is not a choice"),
    ({"validation": {"scheme": "plain", "folds": 1}}, "validation: folds is 1, which leaves"),
    ({"validation": {"scheme": "holdout", "folds": 3}}, "'folds' does nothing under the holdout"),
    ({"validation": {"scheme": "group", "column": "cc"}}, "validation.column to 'cc'"),
    ({"data": {"target": "yy"}}, "data.target to 'yy'"),
    ({"data": {"test": "test.csv"}}, "write data/raw/test.csv"),
    ({"submit": {"model": "rulle"}}, "there is no model 'rulle'. Did you mean 'rule'?"),
    ({"submit": {"whole_numbers": True}}, "submit.whole_numbers does not apply"),
    ({"models": {"a.b": {"kind": "svc", "recipe": "plain"}}}, "'a.b' cannot be a name"),
    ({"models": {7: {"kind": "svc", "recipe": "plain"}}}, "'7' cannot be a name"),
    ({"models": {"m": {"kind": "svc"}}}, "models.m: the key 'recipe' is missing"),
    ({"recipes": {"plain": {"extends": "plain"}}}, "extending itself"),
    (model("svc", recipe="plan"), "Did you mean 'plain'?"),
    (model("xgbost"), "Did you mean 'xgboost'?"),
    (model("svc", early_stopping=True), "svc cannot stop early"),
    (
        model("logistic", params={"c": 1}),
        "models.m: logistic has no argument 'c'. Did you mean 'C'?",
    ),
    (model("lightgbm", params={"num_leafs": 9}), "Did you mean 'num_leaves'?"),
    (model("xgboost", params={"max_dept": 2}), "Did you mean 'max_depth'?"),
    (model("catboost", params={"dept": 2}), "Did you mean 'depth'?"),
    (model("bagging", params={"estimator": {"kind": "svc", "params": {"gama": 1}}}), "'gamma'?"),
    (model("svc", search={"method": "grid", "space": {"gama": [1]}}), "Did you mean 'gamma'?"),
    (model("group_majority", params={"by": "colour"}), "models.m.params.by to 'colour'"),
    (model("sklearn.svm.SVCC"), "Did you mean 'SVC'?"),
    (model("nowhere.Model"), "nowhere cannot be imported"),
    (step(one_hott="c"), "step 1: there is no step 'one_hott'. Did you mean 'one_hot'?"),
    (step(one_hot="cc"), "recipes.plain, step 1: there is no column 'cc'"),
    (step(bins={"column": "a", "edge": [1]}), "Did you mean 'edges'?"),
    (step(bins={"column": "c", "edges": [1]}), "'c' does not hold numbers"),
    (step(extract={"column": "c", "into": "d"}), "the key 'pattern' is missing"),
    (step(extract={"column": "c", "pattern": "(", "into": "d"}), "no regular expression"),
    (step(target_encode={"columns": "c", "smoothing": "ten"}), "smoothing: 'ten' should be"),
    (step(join={"path": "data/raw/tests.csv", "by": "c"}), "Did you mean 'data/raw/test.csv'?"),
    (step(map={"column": "c", "values": {"Red": 1, "green": 2, "blue": 3}}), "holds 'red'"),
    (step(drop=["a", "b", "c"]), "leaves no column"),
]


@pytest.fixture
def make(tmp_path):
    return lambda **params: Workspace.holding(tmp_path / "w", *made_up_tables(rows=30), **params)


@pytest.mark.parametrize(("params", "message"), MISTAKES, ids=[text for _, text in MISTAKES])
def test_a_mistake_is_named_before_anything_trains(make, params, message):
    workspace = make(**params)

    with pytest.raises(UserError) as raised:
        workspace.run_stages()
    assert message in str(raised.value)
    assert not (workspace.root / "data/features").exists()


def test_a_refused_value_names_its_model(make):
    with pytest.raises(UserError, match=r"models\.m: logistic cannot fit .* 'C' parameter"):
        make(**model("logistic", params={"C": -1})).run_stages()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("rows.sort_values('a', ignore_index=True)", "reorders the rows"),
        ("rows[rows.a > 0]", "with the rows that it was given"),
        ("rows['nothing']", "failed with KeyError: 'nothing'"),
    ],
)
def test_a_faulty_step_of_the_users(make, body, message):
    workspace = make(**step(custom="faulty.change"))
    (workspace.root / "faulty.py").write_text(f"def change(rows):\n    return {body}\n")

    with pytest.raises(UserError, match=message):
        workspace.run_stages()


def test_a_rare_values_column_is_no_mistake_though_the_dry_run_skips_its_row(tmp_path, monkeypatch):
    monkeypatch.setattr("leadline.pipeline.checking.recipes.DRY_RUN_CELLS", 100)
    train, test = made_up_tables()
    train.loc[1, "c"] = "rare"
    recipe = {"steps": [{"one_hot": "c"}], "columns": ["a", "c=rare"]}
    settings = {"recipes": {"plain": recipe}} | model("linear")

    assert (
        Workspace.holding(tmp_path / "w", train, test, **settings).run_stages().summary["score"]
        > 0.7
    )


def test_infinity_is_a_value(make):
    assert make(**model("logistic", params={"C": float("inf")})).run_stages().summary["score"] > 0.7


def test_a_missing_extra_says_how_to_get_it(make, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for module in ("network", "torch_learner"):  # An earlier test may have imported them.
        monkeypatch.delitem(sys.modules, f"leadline.models.kinds.{module}", raising=False)

    with pytest.raises(UserError, match=r"'network' needs torch.*pip install"):
        make(**model("network")).run_stages()


@pytest.mark.parametrize("kind", ["xgboost", "catboost", "network"])
def test_cuda_without_a_device_is_an_error_and_no_silent_fallback(make, kind):
    workspace = make(**model(kind, device="cuda"))

    output = workspace.run("dvc", "repro", "check", fails=True, env={"CUDA_VISIBLE_DEVICES": ""})
    assert "finds no CUDA device" in output


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: [1", "not valid YAML"), ("a: 1\na: 2", "duplicate key"), ("a: 2020-01-01", "Quote it")],
)
def test_broken_yaml(tmp_path, text, message):
    (tmp_path / "params.yaml").write_text(text)

    with pytest.raises(UserError, match=message):
        load_params(tmp_path / "params.yaml")


def test_leadline_run_explains_a_name_that_dvc_cannot_parse(make):
    workspace = make(models={"a@b": {"kind": "svc", "recipe": "plain"}})

    assert "'a@b' cannot be a name" in workspace.run("leadline", "run", fails=True)
