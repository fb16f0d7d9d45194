import contextlib
import copy
from functools import reduce
from operator import getitem
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leadline import UserError
from leadline.project import pin
from leadline.project.editing import as_plain, edit_params, read_params

PARAMS = """\
# Größe
data: {train: data/raw/a.csv, test: data/raw/b.csv, target: y, task: binary}
metric: auc  # As Kaggle has it.
validation: {scheme: stratified, folds: 3}
recipes:
  base:
    steps:
      # Why.
      - drop: a
models:
  one: &one
    kind: lightgbm
    recipe: base
    params: {num_leaves: 7}
  two: *one
  three:
    <<: *one
    seeds: 2
submit: {model: auto}
"""


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing")

    def edit(changes, removals=()):
        (folder / "params.yaml").write_bytes(PARAMS.encode())
        with contextlib.chdir(folder):
            try:
                edit_params(changes, removals)
            except UserError:
                assert Path("params.yaml").read_bytes() == PARAMS.encode()
                raise
            return read_params(), Path("params.yaml").read_text("utf-8")

    return edit


awkward = st.sampled_from(["no", "1e-3", "2024-01-01", "a: b", "#", "*one", "null", " x\n", "é"])


@given(st.sampled_from(["one", "two", "three"]), awkward | st.integers() | st.floats(0, 1))
def test_an_edit_changes_one_setting_and_keeps_the_comments(edited, model, value):
    expected = as_plain(copy.deepcopy(edited({})[0]))
    keys = ("models", model, "params", "a.b")
    reduce(getitem, keys[:-1], expected)[keys[-1]] = value

    params, text = edited({keys: value})

    assert params == expected
    assert all(comment in text for comment in ("# Größe", "# As Kaggle has it.", "# Why."))


def test_lists_new_sections_and_removals(edited):
    changes = {"recipes.base.steps.1.drop": "b", "training.seed": as_plain(np.int64(4))}
    params, _ = edited(changes, ["recipes.base.steps.0", "models.one", "models.three.params"])

    assert (params["recipes"]["base"]["steps"], params["training"]) == (
        [{"drop": "b"}],
        {"seed": 4},
    )
    assert params["models"] == {
        "two": {"kind": "lightgbm", "recipe": "base", "params": {"num_leaves": 7}},
        "three": {"kind": "lightgbm", "recipe": "base", "seeds": 2},
    }
    assert edited({})[1] == PARAMS


@pytest.mark.parametrize(
    ("changes", "removals", "message"),
    [
        ({"validation.fodls": 5}, [], "Nothing was changed.*Did you mean 'folds'"),
        ({"recipes.base.steps.5": {}}, [], "a position from 0 to 1"),
        ({"metric.use": "f"}, [], "would lie under 'auc'"),
        ({}, ["models.tow"], "Did you mean 'two'"),
    ],
)
def test_a_wrong_edit_changes_nothing(edited, changes, removals, message):
    with pytest.raises(UserError, match=message):
        edited(changes, removals)


def test_a_notebooks_function_is_refused_with_the_way_to_give_it():
    with pytest.raises(UserError, match="in a file in the workspace"):
        as_plain({"custom": lambda rows: rows})


def test_pinning_leaves_a_model_that_shares_the_anchor_as_it_was(tmp_path, monkeypatch):
    search = "    search: {method: grid, space: {num_leaves: [3, 7]}}\n"
    text = PARAMS.replace("    params: {num_leaves: 7}\n", search)
    (tmp_path / "params.yaml").write_bytes(text.encode())
    result = SimpleNamespace(candidates=[{"params": {"num_leaves": 3}}])
    monkeypatch.setattr(pin, "read_result", lambda name: result)
    monkeypatch.chdir(tmp_path)
    before = read_params()["models"]

    pin.pin_winner("one")

    pinned = {"kind": "lightgbm", "recipe": "base", "params": {"num_leaves": 3}}
    assert read_params()["models"] == before | {"one": pinned}


@pytest.mark.parametrize("in_one_call", [True, False])
def test_a_second_edit_also_leaves_what_shared_the_anchor(tmp_path, monkeypatch, in_one_call):
    (tmp_path / "params.yaml").write_bytes(PARAMS.encode())
    monkeypatch.chdir(tmp_path)
    before = read_params()["models"]
    first, second = {"models.one.seeds": 3}, {"models.one.params.num_leaves": 9}

    for changes in [first | second] if in_one_call else [first, second]:
        edit_params(changes, [])

    edited = before["one"] | {"seeds": 3, "params": {"num_leaves": 9}}
    assert read_params()["models"] == before | {"one": edited}


def test_positions_to_remove_are_those_before_any_removal(edited):
    steps = [{"drop": name} for name in "abcd"]
    removals = ["recipes.base.steps.0", "recipes.base.steps.1", "recipes.base.steps.1"]

    params, _ = edited({"recipes.base.steps": steps}, removals)

    assert params["recipes"]["base"]["steps"] == [{"drop": "c"}, {"drop": "d"}]
